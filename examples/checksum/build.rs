fn main() {
    gpu_rt_build::Build::new("kernels").gpus(["sm_70", "gfx942", "gfx1100"]).run();
}

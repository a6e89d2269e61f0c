//! Tells the code whether it is being built for a GPU.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(device, gpu_rt_test, gpu_rt_without_macros)");
    if matches!(std::env::var("CARGO_CFG_TARGET_ARCH").as_deref(), Ok("nvptx64" | "amdgpu")) {
        println!("cargo::rustc-cfg=device");
    }
}

#[gpu_rt::ctor]
fn upper() {
    gpu_rt::println!("z_first, upper");
}

#[gpu_rt::ctor]
fn lower() {
    gpu_rt::println!("z_first, lower");
}

#[gpu_rt::ctor]
fn upper() {
    gpu_rt::println!("a_second, upper");
}

#[gpu_rt::ctor]
fn lower() {
    gpu_rt::println!("a_second, lower");
}

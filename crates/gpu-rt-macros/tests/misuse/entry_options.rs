#[gpu_rt::entry(threads = 64)]
fn start() {}

fn main() {}

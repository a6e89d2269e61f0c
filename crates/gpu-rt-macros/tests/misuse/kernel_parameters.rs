#[repr(C)]
struct Pair(u32, u32);

#[gpu_rt::kernel]
fn work(_slice: &[u32], _flag: bool, _pair: Pair, _wide: *mut [u32]) {}

fn main() {}

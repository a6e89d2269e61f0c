#[gpu_rt::kernel]
static ON_A_STATIC: u32 = 0;

#[gpu_rt::kernel]
async fn asynchronous() {}

#[gpu_rt::kernel]
fn with_a_result() -> u32 {
    0
}

#[gpu_rt::kernel]
fn größe() {}

#[gpu_rt::kernel]
fn no_instances<T>(out: *mut T) {}

#[gpu_rt::kernel(pair = <u8, u8>)]
fn too_many_arguments<T>(out: *mut T) {}

#[gpu_rt::kernel(f32, u32)]
fn unnamed_instances<T>(out: *mut T) {}

#[gpu_rt::kernel(same = <f32>, same = <u32>)]
fn one_name_twice<T>(out: *mut T) {}

#[gpu_rt::kernel]
fn borrows<'a>(out: &'a u32) {}

#[gpu_rt::kernel]
fn anonymous_generic(value: impl Copy) {}

#[gpu_rt::kernel]
fn _start() {}

struct Type;

impl Type {
    #[gpu_rt::kernel]
    fn method(&self) {}
}

fn main() {}

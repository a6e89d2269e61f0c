#[gpu_rt::entry]
static ON_A_STATIC: u32 = 0;

#[gpu_rt::entry]
struct OnAStruct;

#[gpu_rt::entry]
async fn asynchronous() {}

#[gpu_rt::entry]
unsafe fn not_safe() {}

#[gpu_rt::entry]
fn generic<T>() {}

#[gpu_rt::entry]
fn with_parameters(argc: i32) {}

struct Type;

impl Type {
    #[gpu_rt::entry]
    fn method(&self) {}
}

fn main() {}

#[gpu_rt::ctor]
static ON_A_STATIC: u32 = 0;

#[gpu_rt::ctor]
struct OnAStruct;

#[gpu_rt::ctor]
async fn asynchronous() {}

#[gpu_rt::ctor]
unsafe fn not_safe() {}

#[gpu_rt::ctor]
fn generic<T>() {}

#[gpu_rt::ctor]
fn with_parameters(argc: i32) {}

struct Type;

impl Type {
    #[gpu_rt::ctor]
    fn method(&self) {}
}

fn main() {}

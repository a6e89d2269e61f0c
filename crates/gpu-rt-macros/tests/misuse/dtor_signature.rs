#[gpu_rt::dtor]
static ON_A_STATIC: u32 = 0;

#[gpu_rt::dtor]
struct OnAStruct;

#[gpu_rt::dtor]
async fn asynchronous() {}

#[gpu_rt::dtor]
unsafe fn not_safe() {}

#[gpu_rt::dtor]
fn generic<T>() {}

#[gpu_rt::dtor]
fn with_parameters(argc: i32) {}

struct Type;

impl Type {
    #[gpu_rt::dtor]
    fn method(&self) {}
}

fn main() {}

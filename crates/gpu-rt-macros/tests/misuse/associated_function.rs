struct Type;

impl Type {
    #[gpu_rt::entry]
    fn start() {}

    #[gpu_rt::ctor]
    fn set_up() {}

    #[gpu_rt::dtor]
    fn tear_down() {}

    #[gpu_rt::kernel]
    fn work() {}
}

fn main() {}

#[gpu_rt::tests]
fn not_a_module() {}

#[gpu_rt::tests(timeout = 10)]
mod with_options {}

#[gpu_rt::tests]
mod without_test {
    #[grid(threads = 2)]
    fn forgotten() {}
}

#[gpu_rt::tests]
mod signatures {
    #[test]
    static NOT_A_FUNCTION: u8 = 0;

    #[test(threads = 2)]
    fn with_options() {}

    #[test]
    fn with_a_parameter(_: u8) {}

    #[test]
    fn generic<T>() {}

    #[test]
    async fn asynchronous() {}

    #[test]
    unsafe fn with_a_contract() {}

    #[test]
    #[should_panic]
    fn panics_or_returns() -> Result<(), ()> {
        Ok(())
    }
}

fn main() {}

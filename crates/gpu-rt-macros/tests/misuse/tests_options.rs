#[gpu_rt::tests]
mod tests {
    #[test]
    #[ignore("slow")]
    fn reason_in_brackets() {}

    #[test]
    #[should_panic(message = "text")]
    fn unknown_option() {}

    #[test]
    #[timeout("10s")]
    fn timeout_as_text() {}

    #[test]
    #[timeout(0)]
    fn no_time() {}

    #[test]
    #[timeout(1)]
    #[timeout(2)]
    fn attribute_twice() {}

    #[test]
    #[grid(4, 128)]
    fn bare_numbers() {}

    #[test]
    #[grid(threads = 1, threads = 2)]
    fn option_twice() {}

    #[test]
    #[grid(threads = [1, 2, 3, 4])]
    fn four_sides() {}

    #[test]
    #[grid(after = "check")]
    fn function_as_text() {}

    #[test]
    #[grid(blocks = 0)]
    fn empty_grid() {}
}

fn main() {}

#[gpu_rt::tests]
mod tests {
    #[test]
    fn returns_a_truth() -> bool {
        true
    }

    #[test]
    #[grid(after = returns_a_truth)]
    fn check_returns_a_truth() {}
}

fn main() {}

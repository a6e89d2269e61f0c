fn by_value() -> u32 {
    0
}

#[gpu_rt::object(init = by_value)]
static WRONG_FUNCTION: u32;

#[gpu_rt::object(constant)]
static NOT_CONSTANT: u32 = by_value();

fn main() {}

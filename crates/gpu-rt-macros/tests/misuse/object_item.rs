#[gpu_rt::object]
fn on_a_function() {}

#[gpu_rt::object]
const ON_A_CONSTANT: u32 = 0;

#[gpu_rt::object]
static mut MUTABLE: u32 = 0;

#[gpu_rt::object]
static NO_TYPE = 0;

#[gpu_rt::object]
static NO_VALUE: u32;

#[gpu_rt::object(init = fill)]
static TWO_VALUES: u32 = 0;

#[gpu_rt::object(constant, init = fill)]
static BUILT_CONSTANT: u32;

fn main() {}

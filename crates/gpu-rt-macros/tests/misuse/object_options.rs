#[gpu_rt::object(local)]
static UNKNOWN: u32 = 0;

#[gpu_rt::object("shared")]
static TEXT: u32 = 0;

#[gpu_rt::object(shared = true)]
static SPACE_WITH_A_VALUE: u32 = 0;

#[gpu_rt::object(constant, shared)]
static TWO_SPACES: u32 = 0;

#[gpu_rt::object(init)]
static NO_FUNCTION: u32;

#[gpu_rt::object(init = fill, init = fill)]
static TWO_FUNCTIONS: u32;

#[gpu_rt::object(priority = 65536)]
static TOO_LATE: u32 = 0;

fn main() {}

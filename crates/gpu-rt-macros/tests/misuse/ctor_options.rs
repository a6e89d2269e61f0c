#[gpu_rt::ctor(200)]
fn bare_number() {}

#[gpu_rt::ctor(order = 200)]
fn unknown_option() {}

#[gpu_rt::ctor(priority)]
fn no_value() {}

#[gpu_rt::ctor(priority = 65536)]
fn too_large() {}

#[gpu_rt::ctor(priority = -1)]
fn negative() {}

#[gpu_rt::ctor(priority = "200")]
fn text() {}

#[gpu_rt::ctor(priority = 100 + 1)]
fn expression() {}

#[gpu_rt::ctor(priority = 1, priority = 2)]
fn twice() {}

#[gpu_rt::ctor]
fn with_a_result() -> i32 {
    0
}

fn main() {}

#[gpu_rt::dtor(200)]
fn bare_number() {}

#[gpu_rt::dtor(order = 200)]
fn unknown_option() {}

#[gpu_rt::dtor(priority)]
fn no_value() {}

#[gpu_rt::dtor(priority = 65536)]
fn too_large() {}

#[gpu_rt::dtor(priority = -1)]
fn negative() {}

#[gpu_rt::dtor(priority = "200")]
fn text() {}

#[gpu_rt::dtor(priority = 100 + 1)]
fn expression() {}

#[gpu_rt::dtor(priority = 1, priority = 2)]
fn twice() {}

#[gpu_rt::dtor]
fn with_a_result() -> i32 {
    0
}

fn main() {}

#[gpu_rt::entry]
fn text() -> &'static str {
    "done"
}

struct NotDebug;

#[gpu_rt::entry]
fn silent_error() -> Result<(), NotDebug> {
    Ok(())
}

fn main() {}

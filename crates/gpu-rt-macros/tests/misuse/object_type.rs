struct NotSync(*const u8);

#[gpu_rt::object]
static GLOBAL: NotSync = NotSync(core::ptr::null());

#[gpu_rt::object(shared)]
static SHARED: NotSync = NotSync(core::ptr::null());

#[gpu_rt::object(constant)]
static CONSTANT: NotSync = NotSync(core::ptr::null());

fn main() {}

struct NotSend(*const u8);

unsafe impl Sync for NotSend {}

impl Drop for NotSend {
    fn drop(&mut self) {}
}

#[gpu_rt::object]
static DROPPED: NotSend = NotSend(core::ptr::null());

fn main() {}

#![no_std]

unsafe extern "C" {
    pub safe fn register_from_c();
}

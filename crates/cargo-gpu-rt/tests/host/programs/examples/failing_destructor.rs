#![no_std]

#[gpu_rt::dtor]
fn destruct() {
    panic!("cannot destruct");
}

#[gpu_rt::kernel]
fn idle() {}

//! A kernel library that uses each part of the runtime. Every parameter has 64 bits.

#![no_std]

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gpu_rt::sync::Mutex;
use gpu_rt::{eprintln, println, thread};

#[unsafe(no_mangle)]
static CONSTRUCTED: AtomicU64 = AtomicU64::new(0);

struct Squares([u64; 64]);

impl Drop for Squares {
    fn drop(&mut self) {
        println!("dropped {}", self.0[63]);
    }
}

#[gpu_rt::object]
static SQUARES: Squares = Squares(core::array::from_fn(|i| (i * i) as u64));

#[gpu_rt::ctor]
fn construct() {
    CONSTRUCTED.fetch_add(1, Relaxed);
    println!("constructed");
}

#[gpu_rt::dtor]
fn destruct() {
    println!("destructed");
}

#[gpu_rt::kernel]
unsafe fn squares(out: *mut u64) {
    let me = thread::index() as usize;
    let square = SQUARES.with(|squares| squares.0[me % 64]);
    // SAFETY: the host gives a word for each thread.
    unsafe { out.add(me).write(square) };
}

#[gpu_rt::kernel]
fn fail_from(first: u64) {
    let me = thread::index();
    assert!(me < first, "{me} is too far");
}

/// Each line has 200 bytes.
#[gpu_rt::kernel]
fn lines(count: u64) {
    for line in 0..count {
        println!("{:>99} {line:>99}", thread::index());
    }
}

#[gpu_rt::kernel]
fn complain() {
    eprintln!("complaint");
}

#[gpu_rt::kernel]
fn leave(status: i64) {
    gpu_rt::exit(status as i32);
}

#[gpu_rt::kernel]
fn give_up() {
    gpu_rt::abort();
}

#[gpu_rt::kernel]
fn register() {
    gpu_rt::at_exit(|| println!("handled")).unwrap();
}

#[gpu_rt::kernel]
fn under_lock(fail: u64) {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock(|()| assert!(fail == 0, "failed under the lock"));
}

/// The compiler can see that the winner never returns.
#[gpu_rt::kernel]
fn leave_in_once() {
    static ONCE: gpu_rt::sync::Once = gpu_rt::sync::Once::new();
    ONCE.call_once(|| gpu_rt::exit(5));
}

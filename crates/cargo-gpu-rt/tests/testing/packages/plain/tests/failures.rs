//! Every way to fail, and a last test that must still pass.

use std::hint::black_box;

#[test]
fn a_assertion() {
    println!("captured");
    assert_eq!(plain::double(2), 5);
}

#[test]
fn b_error() -> Result<(), String> {
    Err("no luck".into())
}

#[test]
#[should_panic]
fn c_no_panic() {}

#[test]
#[should_panic(expected = "failures.rs")]
fn d_other_panic() {
    panic!("only the place has it");
}

#[test]
#[should_panic]
fn e_exit_is_no_panic() {
    std::process::exit(101);
}

#[test]
fn f_fault() {
    print!("before the fault");
    // SAFETY: none. The device must fault.
    unsafe { black_box(8 as *mut u64).write_volatile(1) };
}

#[test]
fn g_hang() {
    let mut rounds = 0_u64;
    while black_box(rounds) != u64::MAX {
        rounds += 1;
    }
}

#[test]
#[should_panic]
fn h_out_of_memory() {
    black_box(Vec::<u8>::with_capacity(1 << 30));
}

#[test]
#[should_panic]
fn i_thread() {
    std::thread::spawn(|| ()).join().unwrap();
}

#[test]
fn j_catch() {
    assert!(std::panic::catch_unwind(|| panic!()).is_err());
}

#[test]
fn z_passes() {
    println!("not shown");
}

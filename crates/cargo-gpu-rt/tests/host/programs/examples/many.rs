//! 50 kernels, defined in no order. Each stores the number that ends its name.

#![no_std]

use gpu_rt::{ctor, kernel, println};

macro_rules! plain {
    ($($name:ident = $number:literal,)*) => {$(
        #[kernel]
        unsafe fn $name(to: *mut u64) {
            // SAFETY: the host gives a word.
            unsafe { to.write($number) };
        }
    )*};
}

plain! {
    plain_17 = 17, plain_19 = 19, plain_10 = 10, plain_14 = 14, plain_5 = 5,
    plain_18 = 18, plain_16 = 16, plain_11 = 11, plain_4 = 4, plain_8 = 8,
    plain_6 = 6, plain_0 = 0, plain_13 = 13, plain_1 = 1, plain_2 = 2,
    plain_15 = 15, plain_12 = 12, plain_3 = 3, plain_9 = 9, plain_7 = 7,
}

#[kernel(
    constant_42 = <42>, constant_22 = <22>, constant_45 = <45>, constant_27 = <27>,
    constant_39 = <39>, constant_34 = <34>, constant_24 = <24>, constant_38 = <38>,
    constant_32 = <32>, constant_35 = <35>, constant_21 = <21>, constant_37 = <37>,
    constant_31 = <31>, constant_33 = <33>, constant_30 = <30>, constant_36 = <36>,
    constant_29 = <29>, constant_25 = <25>, constant_43 = <43>, constant_41 = <41>,
    constant_44 = <44>, constant_40 = <40>, constant_20 = <20>, constant_26 = <26>,
    constant_28 = <28>, constant_23 = <23>,
)]
unsafe fn constant<const N: u64>(to: *mut u64) {
    // SAFETY: the host gives a word.
    unsafe { to.write(N) };
}

/// The last two have the same code, which must not make them one kernel.
#[kernel(typed_47 = <u16>, typed_46 = <u8>, unsigned_49 = <u32>, signed_49 = <i32>)]
unsafe fn typed<T>(to: *mut u64) {
    // SAFETY: the host gives a word.
    unsafe { to.write(45 + size_of::<T>() as u64) };
}

#[ctor]
fn zeta() {
    println!("2");
}

mod inner {
    #[gpu_rt::ctor]
    fn alpha() {
        gpu_rt::println!("3");
    }
}

#[ctor(priority = 9)]
fn omega() {
    println!("1");
}

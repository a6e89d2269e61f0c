//! What a kernel may take.

/// A type that both vendors' drivers pass as its plain bytes.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "take a raw pointer, an integer or a float",
    note = "pass a slice as a pointer and a length, and a struct by pointer"
)]
pub trait Parameter {}

#[diagnostic::do_not_recommend]
impl<T> Parameter for *const T {}
#[diagnostic::do_not_recommend]
impl<T> Parameter for *mut T {}

macro_rules! parameters {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Parameter for $type {}
    )*};
}

parameters!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

/// Compiles only for a type that a kernel may take.
pub const fn is_kernel_parameter<T: Parameter>() {}

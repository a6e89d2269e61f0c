//! The attributes of `gpu-rt`. Use them through that crate.

mod array;
mod function;
mod kernel;
mod object;
mod precedence;
mod signature;
mod test_options;
mod tests;

use proc_macro::TokenStream;

/// Makes a function the program's `main`, which runs on every thread of the grid.
///
/// It takes no parameters, and returns `()`, `i32`, `!`, or a `Result` whose error is `Debug`. The
/// program's status is that of the lowest-numbered thread that fails.
///
/// ```
/// #![no_std]
/// #![no_main]
///
/// #[gpu_rt::entry]
/// fn main() -> Result<(), core::num::ParseIntError> {
///     let limit: u32 = gpu_rt::env::var("LIMIT").unwrap_or("10").parse()?;
///     gpu_rt::println!("up to {limit}");
///     Ok(())
/// }
/// ```
#[proc_macro_attribute]
pub fn entry(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(function::entry, options, item)
}

/// Runs a function once, on one thread, before any thread enters `main`.
///
/// Constructors run in ascending `priority` (0 to 65535), and those without one last. Ties go in
/// source order, a crate after its dependencies.
///
/// ```
/// #[gpu_rt::ctor(priority = 200)]
/// fn banner() {
///     gpu_rt::println!("starting");
/// }
/// ```
#[proc_macro_attribute]
pub fn ctor(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(function::ctor, options, item)
}

/// Runs a function once, on one thread, after the exit handlers and the drops of objects.
///
/// Destructors run in the reverse of the order that constructors would. None runs after a panic
/// or `abort`.
///
/// ```
/// #[gpu_rt::dtor]
/// fn farewell() {
///     gpu_rt::println!("done");
/// }
/// ```
#[proc_macro_attribute]
pub fn dtor(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(function::dtor, options, item)
}

/// Gives a static a run-time initialiser and a drop.
///
/// | Written | The static's type | Built | Dropped |
/// |---|---|---|---|
/// | `object` | `Object<T>` | among the constructors | among the exit handlers |
/// | `object(constant)` | `Constant<T>` | at compile time | among the exit handlers |
/// | `object(shared)` | `Shared<T>` | for each block | by the block's last thread |
///
/// `priority` orders an object as it does a constructor. `init = f` builds it in place, without a
/// copy on the stack. The type must be `Sync`, and `Send` if it is dropped. On the host, objects are
/// built and never dropped.
///
/// ```
/// use core::mem::MaybeUninit;
///
/// #[gpu_rt::object]
/// static ARGUMENTS: usize = gpu_rt::env::args().len();
///
/// #[gpu_rt::object(init = fill)]
/// static LARGE: [u32; 100_000];
///
/// fn fill(place: &mut MaybeUninit<[u32; 100_000]>) -> &mut [u32; 100_000] {
///     // SAFETY: the loop writes every element.
///     unsafe {
///         for i in 0..100_000 {
///             place.as_mut_ptr().cast::<u32>().add(i).write(i as u32);
///         }
///         place.assume_init_mut()
///     }
/// }
///
/// assert_eq!(LARGE.get()[99_999], 99_999);
/// ```
#[proc_macro_attribute]
pub fn object(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(object::object, options, item)
}

/// Exports a function of a `cdylib` as a kernel of the same name. It can still be called.
///
/// Its parameters are raw pointers, integers and floats, and it returns nothing. A generic function
/// lists its instances.
///
/// ```
/// #[gpu_rt::kernel(double_f32 = <f32>, double_u32 = <u32>)]
/// unsafe fn double<T: Copy + core::ops::Add<Output = T>>(values: *mut T, count: u64) {
///     let me = gpu_rt::thread::index();
///     if me < count {
///         // SAFETY: the host passes `count` values.
///         unsafe { *values.add(me as usize) = *values.add(me as usize) + *values.add(me as usize) }
///     }
/// }
/// ```
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(kernel::kernel, options, item)
}

/// Lets the `#[test]` functions of a module have a grid and a timeout.
///
/// `cargo gpu-rt test` runs each with fresh globals, constructors and destructors. The module may
/// stand beside ordinary tests, or in a `#![no_main]` target with `harness = false`.
///
/// | Beside `#[test]` | Meaning |
/// |---|---|
/// | `#[grid(blocks = 4, threads = [16, 8])]` | every thread of this grid runs the test |
/// | `#[grid(.., after = check)]` | `check` runs once, after the last thread has returned |
/// | `#[timeout(10)]` | the test fails after this many seconds |
/// | `#[should_panic]`, `#[ignore]` | as for any test |
///
/// ```
/// #[gpu_rt::tests]
/// mod tests {
///     use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
///
///     static COUNT: AtomicU32 = AtomicU32::new(0);
///
///     #[test]
///     #[grid(blocks = 4, threads = 128, after = check)]
///     fn every_thread_counts() {
///         COUNT.fetch_add(1, Relaxed);
///     }
///
///     fn check() {
///         assert_eq!(COUNT.load(Relaxed), 512);
///     }
/// }
/// # fn main() {}
/// ```
#[proc_macro_attribute]
#[allow(clippy::test_attr_in_doctest, reason = "the attribute takes them")]
pub fn tests(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(tests::tests, options, item)
}

/// What `#[test]` means under [`macro@tests`].
#[doc(hidden)]
#[proc_macro_attribute]
pub fn __test_function(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(tests::test, options, item)
}

type Tokens = proc_macro2::TokenStream;

fn expand(
    attribute: fn(Tokens, Tokens) -> syn::Result<Tokens>,
    options: TokenStream,
    item: TokenStream,
) -> TokenStream {
    let [options, item] = [options, item].map(|tokens| precedence::keep(tokens.into()));
    attribute(options, item).unwrap_or_else(syn::Error::into_compile_error).into()
}

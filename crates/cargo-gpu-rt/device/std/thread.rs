//! A GPU thread cannot start another. A test that tries fails, and its neighbours still build.

use crate::boxed::Box;
use crate::runtime;
use core::any::Any;
use core::cell::{Cell, LazyCell, RefCell};
use core::convert::Infallible;
use core::marker::PhantomData;

pub type Result<T> = core::result::Result<T, Box<dyn Any + Send>>;

pub struct JoinHandle<T>(Infallible, PhantomData<T>);

impl<T> JoinHandle<T> {
    pub fn join(self) -> Result<T> {
        match self.0 {}
    }
}

pub struct Scope<'scope, 'env: 'scope>(PhantomData<(&'scope (), &'env ())>);

impl<'scope> Scope<'scope, '_> {
    pub fn spawn<F: FnOnce() -> T + Send + 'scope, T>(&self, work: F) -> JoinHandle<T> {
        spawn(work)
    }
}

pub fn spawn<F: FnOnce() -> T + Send, T>(_work: F) -> JoinHandle<T> {
    unsupported("a GPU cannot spawn a thread; give the test a `#[grid]` under `#[gpu_rt::tests]`")
}

pub fn scope<'env, F, T>(work: F) -> T
where
    F: for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T,
{
    work(&Scope(PhantomData))
}

pub fn yield_now() {}

/// No code runs after a panic.
pub fn panicking() -> bool {
    false
}

/// Not a panic, which `#[should_panic]` would take for success.
pub(crate) fn unsupported(why: &str) -> ! {
    crate::eprintln!("{why}");
    crate::process::abort()
}

pub(crate) fn require_one_thread(why: &str) {
    if runtime::__gpu_rt_std_thread_count() != 1 {
        unsupported(why);
    }
}

pub struct LocalKey<T>(LazyCell<T>);

// SAFETY: `with` lets only a grid's one thread reach the value.
unsafe impl<T> Sync for LocalKey<T> {}

impl<T> LocalKey<T> {
    #[doc(hidden)]
    pub const fn __new(build: fn() -> T) -> Self {
        Self(LazyCell::new(build))
    }

    pub fn with<F: FnOnce(&T) -> R, R>(&'static self, work: F) -> R {
        require_one_thread("`thread_local!` works only in a test of one thread");
        work(&self.0)
    }
}

impl<T> LocalKey<Cell<T>> {
    pub fn get(&'static self) -> T
    where
        T: Copy,
    {
        self.with(Cell::get)
    }

    pub fn set(&'static self, value: T) {
        self.with(|cell| cell.set(value));
    }
}

impl<T> LocalKey<RefCell<T>> {
    pub fn with_borrow<F: FnOnce(&T) -> R, R>(&'static self, work: F) -> R {
        self.with(|cell| work(&cell.borrow()))
    }

    pub fn with_borrow_mut<F: FnOnce(&mut T) -> R, R>(&'static self, work: F) -> R {
        self.with(|cell| work(&mut cell.borrow_mut()))
    }
}

use super::Slot;

/// A static in global memory, built before `main` and dropped after it. See
/// [`object`](macro@crate::object).
///
/// ```
/// #[gpu_rt::object]
/// static CUBES: [u32; 10] = core::array::from_fn(|i| i.pow(3) as u32);
///
/// assert_eq!(CUBES.with(|cubes| cubes[3]), 27);
/// assert_eq!(CUBES.get()[4], 64);
/// ```
#[repr(transparent)]
pub struct Object<T>(Slot<T>);

impl<T> Object<T> {
    #[doc(hidden)]
    pub const fn __new() -> Self {
        Self(Slot::new())
    }

    #[doc(hidden)]
    #[inline]
    pub fn __slot(&self) -> &Slot<T> {
        &self.0
    }

    /// Calls `work` with the object.
    ///
    /// # Panics
    ///
    /// Before the object is built, and after it is dropped.
    #[inline]
    #[track_caller]
    pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        work(self.0.get())
    }

    /// The object, if its type needs no drop. For any other type this does not compile.
    ///
    /// # Panics
    ///
    /// Before the object is built.
    #[inline]
    #[track_caller]
    pub fn get(&'static self) -> &'static T {
        const {
            assert!(
                !core::mem::needs_drop::<T>(),
                "this object is dropped at exit, so a reference could outlive it; use `with`"
            );
        }
        self.0.get()
    }
}

use super::Stage;
use crate::sys::ReadOnly;
use core::mem::needs_drop;

/// A static in the constant address space, built at compile time. A copy of it is dropped after
/// `main`. See [`object`](macro@crate::object).
///
/// ```
/// #[gpu_rt::object(constant)]
/// static WEIGHTS: [f32; 3] = [0.25, 0.5, 0.25];
///
/// assert_eq!(WEIGHTS.with(|weights| weights.iter().sum::<f32>()), 1.0);
/// ```
pub struct Constant<T: 'static> {
    value: &'static T,
    stage: &'static Stage,
}

impl<T> Constant<T> {
    #[doc(hidden)]
    pub const fn __new(value: &'static T, stage: &'static Stage) -> Self
    where
        T: ReadOnly,
    {
        Self { value, stage }
    }

    /// # Safety
    ///
    /// It must be called once, while no other thread can reach the object.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn __destroy(&self) {
        self.stage.set_dropped();
        // SAFETY: a static is never dropped otherwise, and `with` now refuses the original.
        drop(unsafe { core::ptr::read(self.value) });
    }

    /// Calls `work` with the object.
    ///
    /// # Panics
    ///
    /// After the object is dropped.
    #[inline]
    #[track_caller]
    pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        if needs_drop::<T>() {
            self.stage.expect_live();
        }
        work(self.value)
    }
}

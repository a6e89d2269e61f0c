//! The types that `#[object]` gives a static, one for each address space.

mod constant;
mod global;
mod shared;
mod slot;

pub use constant::Constant;
pub use global::Object;
pub use shared::{Shared, SharedStep};
pub use slot::{Slot, Stage};

use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// What builds an object in its place.
pub type Init<T> = fn(&mut MaybeUninit<T>) -> &mut T;

/// `IsSend::<T>::YES` is this constant where `T` is `Send`, and [`NotSend`]'s elsewhere.
pub struct IsSend<T>(PhantomData<T>);

impl<T: Send> IsSend<T> {
    /// It is.
    pub const YES: bool = true;
}

/// The fallback for [`IsSend`].
pub trait NotSend {
    /// It is not.
    const YES: bool = false;
}

impl<T> NotSend for IsSend<T> {}

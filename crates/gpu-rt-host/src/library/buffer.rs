//! Device memory, and the values that kernels take.

use std::marker::PhantomData;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};

use bytemuck::Pod;

use super::Library;
use crate::{Error, Output, Result};

/// An array in device memory, which a kernel takes as a pointer.
///
/// It belongs to the [`Library`] that made it. Dropping it frees the memory at that library's next
/// wait, so it may be dropped while a kernel still uses it.
#[derive(Debug)]
pub struct Buffer<T> {
    address: u64,
    len: usize,
    /// Identifies the library, and takes the address back.
    owner: Weak<Sender<u64>>,
    /// Whether it is an allocation, rather than a variable of the image or empty.
    allocated: bool,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// The device address of the first element.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Some(owner) = self.owner.upgrade().filter(|_| self.allocated) {
            // A library that is being dropped frees everything anyway.
            let _ = owner.send(self.address);
        }
    }
}

/// A value for a kernel's parameter: plain data, or a [`Buffer`] for a pointer.
pub trait Argument {
    /// The parameter's bytes.
    fn bytes(&self) -> &[u8];
}

impl<T: Pod> Argument for T {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

impl<T> Argument for Buffer<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }
}

/// Each of these first [waits](Self::wait) for the kernels that are queued, and returns their error.
impl<O: Output> Library<O> {
    /// Allocates `len` elements, all zero.
    pub fn alloc<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.alloc_uncleared(len)?;
        if buffer.allocated {
            self.device.zero(buffer.address, len * size_of::<T>())?;
        }
        Ok(buffer)
    }

    /// Allocates a copy of `values`.
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.alloc_uncleared(values.len())?;
        self.write(&buffer, values)?;
        Ok(buffer)
    }

    /// A variable that the image exports, as an array that fills it.
    pub fn global<T: Pod>(&mut self, name: &str) -> Result<Buffer<T>> {
        self.settle()?;
        let missing = || Error::Image(format!("the image exports no variable `{name}`"));
        let global = self.device.global(name)?.ok_or_else(missing)?;
        let (bytes, size) = (global.bytes as usize, size_of::<T>());
        if bytes.checked_rem(size) != Some(0) {
            let cause = format!("`{name}` has {bytes} bytes, which elements of {size} do not fill");
            return Err(Error::Invalid(cause));
        }
        Ok(self.buffer(global.start, bytes / size, false))
    }

    /// Copies `values` over a buffer of the same length.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer<T>, values: &[T]) -> Result<()> {
        if self.prepare_copy(buffer, values)? {
            self.device.write(buffer.address, bytemuck::cast_slice(values))?;
            // If the caller has pinned `values`, the driver is still reading them.
            self.wait()?;
        }
        Ok(())
    }

    /// Copies a buffer over a slice of the same length.
    pub fn read_into<T: Pod>(&mut self, buffer: &Buffer<T>, values: &mut [T]) -> Result<()> {
        if self.prepare_copy(buffer, values)? {
            self.device.read(buffer.address, bytemuck::cast_slice_mut(values))?;
        }
        Ok(())
    }

    /// Copies a buffer to the host.
    pub fn read<T: Pod>(&mut self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); buffer.len];
        self.read_into(buffer, &mut values)?;
        Ok(values)
    }

    fn alloc_uncleared<T>(&mut self, len: usize) -> Result<Buffer<T>> {
        self.settle()?;
        let too_many = || Error::Invalid(format!("{len} elements do not fit in any memory"));
        match len.checked_mul(size_of::<T>()).ok_or_else(too_many)? {
            // Drivers refuse an empty allocation, and an empty Rust slice needs an aligned pointer.
            0 => Ok(self.buffer(align_of::<T>() as u64, len, false)),
            bytes => {
                let address = self.device.alloc(bytes as u64)?;
                Ok(self.buffer(address, len, true))
            }
        }
    }

    fn buffer<T>(&self, address: u64, len: usize, allocated: bool) -> Buffer<T> {
        let owner = Arc::downgrade(&self.returns.0);
        Buffer { address, len, owner, allocated, element: PhantomData }
    }

    /// Returns whether there is anything to copy.
    fn prepare_copy<T>(&mut self, buffer: &Buffer<T>, values: &[T]) -> Result<bool> {
        if buffer.owner.as_ptr() != Arc::as_ptr(&self.returns.0) {
            return Err(Error::Invalid("the buffer belongs to another library".into()));
        }
        if buffer.len != values.len() {
            let (buffer, slice) = (buffer.len, values.len());
            return Err(Error::Invalid(format!(
                "the buffer has {buffer} elements, and the slice {slice}"
            )));
        }
        self.settle()?;
        Ok(size_of_val(values) != 0)
    }
}

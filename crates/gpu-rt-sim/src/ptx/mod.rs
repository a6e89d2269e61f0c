//! The PTX instruction set.

use crate::isa::Image;
use crate::memory::Memory;
use crate::{Error, Result};

pub fn load(_image: &[u8], _memory: &mut Memory) -> Result<Box<dyn Image>> {
    Err(Error::Image("the simulator does not run PTX yet".into()))
}

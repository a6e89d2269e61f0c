//! Executes instructions, once they have been lowered to [`op::Op`]s.

pub mod access;
pub mod atomic;
pub mod code;
pub mod control;
pub mod cross_lane;
pub mod lanewise;
mod lower;
mod masks;
pub mod op;
pub mod registers;
mod rows;
mod stack;
pub mod value;
pub mod wave;

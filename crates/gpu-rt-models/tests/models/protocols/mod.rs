//! The models. Their `Cell`s are plain memory: loom fails a test in which two accesses to one are
//! not ordered.

mod finish;
mod once;
mod registry;
mod ring;

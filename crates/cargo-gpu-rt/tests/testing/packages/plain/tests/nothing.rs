//! Without its attributes and items, a crate still has a harness.

#![cfg(any())]

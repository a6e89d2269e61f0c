//! `alloc`'s collections, and hashbrown's.

pub use alloc_crate::collections::*;
pub use hash_map::HashMap;
pub use hash_set::HashSet;

pub mod hash_map {
    pub use foldhash::fast::{DefaultHasher, RandomState};
    pub use hashbrown::hash_map::*;

    pub type HashMap<K, V, S = RandomState> = hashbrown::HashMap<K, V, S>;
}

pub mod hash_set {
    pub use hashbrown::hash_set::*;

    pub type HashSet<T, S = super::hash_map::RandomState> = hashbrown::HashSet<T, S>;
}

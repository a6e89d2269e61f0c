//! What an image needs from its host.

bitflags::bitflags! {
    /// The parts of the runtime that an image really contains. The host prepares for these alone.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "tools", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
    pub struct Features: u32 {
        /// It prints: the [ring](crate::output) follows the [`Host`](crate::Host).
        const OUTPUT = 1;
        /// It allocates, from [`Host::heap`](crate::Host::heap).
        const HEAP = 1 << 1;
        /// It registers handlers at run time, into [`Host::handlers`](crate::Host::handlers).
        const HANDLERS = 1 << 2;
    }
}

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

/// The part of a kernel library's manifest that a host can read from the loaded module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Needs {
    /// The layout [`VERSION`](crate::VERSION).
    pub version: u32,
    /// The bits of its [`Features`].
    pub features: u32,
    /// 1 if the host must choose the stack size, else 0.
    pub dynamic_stack: u32,
}

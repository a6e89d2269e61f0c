//! How threads coordinate. These files hold no static and know no GPU, so they can be model-checked.

pub mod arrivals;
pub mod lock;
pub mod registry;
pub mod ring;

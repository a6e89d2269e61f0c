//! The host side from end to end: `exec` and `gpu-rt-host`, on the simulator and on the doubles of
//! both drivers.

mod doubles;
mod errors;
mod examples;
mod heap;
mod images;
mod interruptions;
mod library;
mod limits;
mod orderings;
mod other_hosts;
mod running;
mod stock;
mod stored_images;
mod support;

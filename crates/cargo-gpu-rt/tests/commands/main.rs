//! `new`, `doctor` and `inspect`, a package's settings, the examples, and what a build refuses.

mod doctor;
mod examples;
mod features;
mod inspect;
mod misuse;
mod new;
mod project;
mod settings;
#[allow(dead_code)]
#[path = "../host/support.rs"]
mod support;

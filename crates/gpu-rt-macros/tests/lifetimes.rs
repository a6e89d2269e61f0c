//! An object's type may leave out lifetimes, as any static's may.

use std::str::Chars;

#[gpu_rt::object]
static GLOBAL: Chars = "global".chars();

#[gpu_rt::object(shared)]
static SHARED: Vec<&str> = "in shared memory".split(' ').collect();

#[gpu_rt::object(constant)]
static CONSTANT: &str = "constant";

#[gpu_rt::object(init = |place| place.write("in place"))]
static IN_PLACE: &str;

#[test]
fn they_are_static() {
    let texts: [&'static str; 4] =
        [GLOBAL.get().as_str(), SHARED.with(|it| it[1]), CONSTANT.with(|it| *it), IN_PLACE.get()];
    assert_eq!(texts, ["global", "shared", "constant", "in place"]);
}

//! Each misuse of an attribute, with its message. `TRYBUILD=overwrite` records new ones.

#[test]
fn each_message_says_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}

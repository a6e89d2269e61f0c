fn main() {
    cc::Build::new().cpp(true).file("src/object.cpp").compile("object");
    println!("cargo::rerun-if-changed=src");
}

fn main() {
    cc::Build::new().file("src/handler.c").compile("handler");
    cc::Build::new().file("src/unnamed.c").link_lib_modifier("+whole-archive").compile("unnamed");
    println!("cargo::rerun-if-changed=src");
}

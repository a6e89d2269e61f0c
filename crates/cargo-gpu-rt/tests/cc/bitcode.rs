//! Bitcode that `cc` did not make.

use crate::support::{Folder, GPUS, in_project};

const OPENCL: &str = "-O0 -cl-std=clc++2021 -Xclang -cl-ext=+__opencl_c_program_scope_global_variables,+__opencl_c_generic_address_space";

fn case(name: &str) -> String {
    shlex::try_quote(in_project("device-tests/c").join(name).to_str().unwrap()).unwrap().into()
}

#[test]
fn empty_lists_and_null_entries_add_nothing() {
    const ENTRY: &str = "{ i32, ptr, ptr }";
    let null = format!(
        "[2 x {ENTRY}] [{ENTRY} {{ i32 65535, ptr null, ptr null }}, {ENTRY} zeroinitializer]"
    );
    for folder in GPUS.map(Folder::new) {
        let image = |lists: &str| {
            folder.write("a.ll", format!("{lists}\ndefine i32 @main() {{ ret i32 0 }}"));
            folder.stock_clang("-w -Xclang -disable-llvm-passes a.ll");
            ["-O0", "-O2"].map(|level| {
                assert_eq!(folder.output_of(&format!("{level} a.bc")), "");
                folder.bytes("a.out")
            })
        };
        let without = image("");
        for list in [
            &format!("[0 x {ENTRY}] zeroinitializer"),
            &format!("[3 x {ENTRY}] zeroinitializer"),
            &null,
        ] {
            let lists = ["ctors", "dtors"]
                .map(|name| format!("@llvm.global_{name} = appending global {list}\n"));
            assert!(image(&lists.concat()) == without, "{list} changes the image");
        }
    }
}

#[test]
fn optimised_guards_hang_no_wave_or_are_refused() {
    for folder in GPUS.map(Folder::new) {
        for flags in ["", "-fno-threadsafe-statics"] {
            folder
                .stock_clang(&format!("-O2 -g {flags} {} -o a.bc", case("grid_local_static.cpp")));
            folder.cc("a.bc");
            let printed = folder.run("cargo-gpu-rt exec a.out --blocks 3 --threads 130");
            assert_eq!(printed, "build 42\ndestroy 42\nsaw it built 390\n");
        }
        // Here the optimiser makes one call release either of two guards.
        folder.stock_clang(&format!("-O2 {} -o a.bc", case("grid_nested_statics.cpp")));
        folder.refuses("a.bc", &["guard variable for", "cargo gpu-rt cc"]);
    }
}

#[test]
fn opencl_objects_are_found_for_certain_or_refused() {
    for folder in GPUS.map(Folder::new) {
        let link = format!("a.bc {} -I{}", case("parts/calls_kernel_code.c"), case("parts"));
        folder.stock_clang(&format!("{OPENCL} {} -o a.bc", case("opencl_objects.clcpp")));
        assert_eq!(
            folder.output_of(&link),
            "build 1,build 2,build 4,destroy 4,destroy 3,destroy 2,destroy 1"
        );

        folder.write(
            "two.clcpp",
            r#"extern "C" void note(int);
            struct Twin { int id; constexpr Twin(int id) __constant : id(id) {} ~Twin() __constant { note(-id); } };
            __constant Twin left(1), right(2);
            extern "C" void work() {}"#,
        );
        folder.stock_clang(&format!("{OPENCL} two.clcpp -o a.bc"));
        folder.refuses(&link, &["`Twin::~Twin() __constant`", "cargo gpu-rt cc"]);
    }
}

#[test]
fn another_gpu_or_a_newer_llvm_is_named() {
    let folder = Folder::new("sm_80");
    folder.write("a.c", "int main(void) {}");
    for gpu in ["sm_70", "sm_90", "gfx942"] {
        folder.cc(&format!("--gpu {gpu} -c a.c -o {gpu}.o"));
    }
    assert_eq!(folder.output_of("sm_70.o"), "");
    folder.refuses("sm_90.o", &["sm_90.o was compiled for sm_90", "sm_80"]);
    folder.refuses("gfx942.o", &["gfx942.o was compiled for `amdgcn-amd-amdhsa`"]);
    folder.refuses("--gpu gfx1100 gfx942.o", &["gfx942.o was compiled for gfx942", "gfx1100"]);
    folder.run("clang-22 -c a.c -o host.o");
    folder.refuses("host.o", &["host.o is machine code"]);

    // The second digit of `LLVM22` starts at bit 164, and 2 is an even number in its alphabet.
    let mut newer = folder.bytes("sm_70.o");
    newer[164 / 8] |= 1 << (164 % 8);
    folder.write("newer.o", newer).refuses("newer.o", &["newer.o was made by LLVM 23"]);
    let whole = folder.bytes("sm_70.o");
    folder.write("cut.o", &whole[..whole.len() / 8 * 4]).refuses("cut.o", &["cut.o"]);
}

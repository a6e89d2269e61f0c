//! Which members are linked, and whose definition of a name wins.

use crate::support::{Folder, GPUS};

fn with_library(gpu: &'static str) -> Folder {
    let folder = Folder::new(gpu);
    let constructor = |text: &str| {
        format!("__attribute__((constructor)) static void init(void) {{ puts(\"{text}\"); }}")
    };
    folder.source("one/part.c", &format!("{} int used(void) {{ return 1; }}", constructor("used")));
    folder
        .source("two/part.c", &format!("{} int spare(void) {{ return 2; }}", constructor("spare")));
    folder.source("main.c", "int used(void); int main(void) { say(\"main\", used()); }");
    folder.cc("-c one/part.c -o one/part.o");
    folder.cc("-c two/part.c -o two/part.o");
    folder.run("ar qc one/libparts.a one/part.o two/part.o");
    folder
}

#[test]
fn a_member_is_linked_only_for_a_missing_name() {
    let folder = with_library(GPUS[0]);
    assert_eq!(folder.output_of("main.c -L one -lparts -lm"), "used,main 1");
    assert_eq!(folder.output_of("-l:libparts.a main.c -Wl,-L,one"), "used,main 1");
    assert_eq!(folder.output_of("main.c one/libparts.a -u spare"), "used,spare,main 1");
    assert_eq!(
        folder.output_of("main.c -Wl,--whole-archive one/libparts.a -Wl,--no-whole-archive"),
        "used,spare,main 1"
    );
    folder.refuses("main.c -lparts", &["-lparts", "libparts.a"]);
    folder.refuses("main.c", &["undefined symbol `used`", "`main` in main.c"]);
    folder.refuses(
        "main.c one/part.c one/part.o",
        &["`used` is defined twice", "one/part.c", "one/part.o"],
    );
}

#[test]
fn defsym_names_a_symbol_or_a_number() {
    for folder in GPUS.map(with_library) {
        assert_eq!(
            folder.output_of("main.c one/libparts.a -Wl,--defsym=used=spare"),
            "spare,main 2"
        );
        assert_eq!(
            folder.output_of("main.c one/part.o two/part.o -Wl,--defsym -Wl,used=spare"),
            "used,spare,main 2"
        );
        folder.source(
            "numbers.c",
            "extern char size[]; extern int second; int pair[] = {5, 6};
             int entry(void) { say(\"size\", (unsigned long)size); say(\"second\", second); return 0; }",
        );
        let flags = "-O2 numbers.c -Wl,--defsym,size=0x10K,--defsym,second=pair+4 -Xlinker --defsym=main=entry";
        assert_eq!(folder.output_of(flags), "size 16384,second 6");
        folder.refuses("main.c -Wl,--defsym=used=nothing", &["undefined symbol `nothing`"]);
        folder.refuses("main.c -Wl,--defsym=used=1x", &["--defsym used=1x"]);
    }
}

#[test]
fn a_ports_definitions_win_from_an_archive() {
    for folder in GPUS.map(Folder::new) {
        folder.source(
            "port.c",
            r#"#include <gpu_rt.h>
            char **environ;
            void exit(int status) { puts("port exit"); __gpu_rt_exit(status); }
            int __cxa_atexit(void (*handler)(void *), void *object, void *handle) {
              say("port registers", *(unsigned *)object);
              return __gpu_rt___cxa_atexit(handler, object, handle);
            }"#,
        );
        folder.source(
            "main.cpp",
            r#"#include <gpu_rt.h>
            extern "C" char **environ;
            Traced object(1);
            int main(int argc, char **) { say("own environ", !environ && *__gpu_rt_environ); if (argc == 1) exit(0); }"#,
        );
        folder.cc("-c port.c");
        folder.run("ar rcT libc.a port.o");
        let start = "build 1,port registers 1,own environ 1";
        assert_eq!(
            folder.output_of("-nostdlib main.cpp -L. -lc"),
            format!("{start},port exit,destroy 1")
        );
        let returning = folder.run("cargo-gpu-rt exec a.out -- return");
        assert_eq!(returning.replace('\n', ","), format!("{start},destroy 1,"));
    }
}

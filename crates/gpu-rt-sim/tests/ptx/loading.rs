//! What the loader reads from a module, and what it refuses.

use gpu_rt_sim::{Config, Device, Error, Launch, Parameter, Status, limits};

use crate::support::{Grid, assert_refused, compile, kernel};

#[test]
fn malformed_modules_are_refused_with_the_line_and_the_cause() {
    assert_refused("", "neither PTX");
    assert_refused(b"BC\xc0\xde", "neither PTX");
    assert_refused(".version 7.8\n.address_size 32", "PTX line 2: only 64-bit");
    assert_refused(kernel("", "").trim_end_matches('}'), "expected the end of `test`");
    for (before, cause) in [
        (".extern .func missing();", "`missing` is never defined"),
        (".extern .global .b8 missing;", "`missing` is never defined"),
        (".func f() { } .func f() { }", "PTX line 4: `f` is defined twice"),
        (".func f(); .func f(.param .b32 a) { }", "differs from its earlier declaration"),
        (".global .b8 a; .const .b8 a;", "`a` is declared twice"),
        (".global .b8 a[1] = {1, 2};", "too many initial values"),
        (".global .b64 a = b;", "`b` is used before it is declared"),
        (".global .align 3 .b8 a;", "3 is not a possible alignment"),
        (".global .b8 a.b = ?;", "expected a number, found `?`"),
    ] {
        assert_refused(kernel(before, ""), cause);
    }
}

#[test]
fn limits_are_exact() {
    let nested = |depth| kernel("", &("{".repeat(depth) + &"}".repeat(depth)));
    Grid::new(1, 1).finish(&nested(limits::PTX_NESTING as usize - 1), vec![]);
    assert_refused(nested(limits::PTX_NESTING as usize), "limit of 256");
    assert_refused(vec![0; limits::IMAGE_SIZE + 1], "the limit is 1073741824");
    assert_refused(kernel(".global .b64 a[99999999999][99999999999];", ""), "the limit is");
    assert_refused(kernel(".shared .b8 a[233473];", ""), "the limit is 233472");
    assert_refused(kernel("", ".local .b8 a[16777217];"), "the limit is 16777216");
    assert_refused(
        kernel(".func f(.param .b8 a[1048576], .param .b8 b) { }", ""),
        "limit of 1048576",
    );
    assert_refused(kernel("", ".reg .b32 %many<4194304>;"), "limit of 4194304");
    let shared = |count| kernel("", &"{ .shared .b8 a; }".repeat(count));
    Grid::new(1, 1).finish(&shared(limits::PTX_SHARED_VARIABLES), vec![]);
    assert_refused(shared(limits::PTX_SHARED_VARIABLES + 1), "limit of 8000");
}

#[test]
fn impossible_launches_are_refused() {
    let mut device = Device::new(Config::default());
    let module = device.load(kernel("", "alloca.u64 %d, 8;").as_bytes()).unwrap();
    let kernel = device.kernel(module, "test").unwrap();
    let fine = Launch { parameters: &[0; 8], ..Launch::default() };
    for (launch, cause) in [
        (Launch { grid: [1, 0, 1], ..fine }, "a side of 0"),
        (Launch { grid: [1, 1, 65_536], ..fine }, "65536 blocks along z"),
        (Launch { block: [33, 32, 1], ..fine }, "1056 threads in a block"),
        (Launch { stack_size: limits::STACK_SIZE + 1, ..fine }, "bytes of stack"),
        (Launch { dynamic_shared: u32::MAX, ..fine }, "bytes of shared memory"),
        (Launch { parameters: &[0; 4], ..fine }, "takes 8 bytes of parameters"),
    ] {
        let error = device.launch(kernel, &launch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    device.launch(kernel, &fine).unwrap();
    assert_eq!(device.launch(kernel, &fine), Err(Error::Busy));
    assert_eq!(device.run(1), Status::Done);
}

#[test]
fn text_loads_as_editors_and_drivers_keep_it() {
    let ptx = kernel("/* caf\u{e9}\n */", "st.b64 [%words], 7; // seven").replace('\n', "\r\n");
    assert_eq!(Grid::new(1, 1).finish(&format!("\u{feff}{ptx}\0"), vec![0]), [7]);
}

#[test]
fn kernels_say_what_they_need() {
    let before = ".shared .b64 used[3]; .shared .b8 unused[1000];
        .func leaf() { .local .b8 own[160]; st.shared.b64 [used], 0; }
        .func other(); .alias other, leaf;
        .func again() { call again; }
        .entry sized(.param .u8 a, .param .u64 .ptr .global .align 1 b) .maxntid 8, 4 { call other; }
        .entry recursive() { call again; }";
    let mut device = Device::new(Config::default());
    let module = device.load(kernel(before, "call %d, (), p;").as_bytes()).unwrap();
    let infos: Vec<_> = device.kernels(module).map(|(_, info)| info).collect();
    let needs: Vec<_> =
        infos.iter().map(|k| (&*k.name, k.dynamic_stack, k.static_shared)).collect();
    assert_eq!(needs, [("sized", false, 24), ("recursive", true, 0), ("test", true, 24)]);
    let parameters = [Parameter { offset: 0, size: 1 }, Parameter { offset: 8, size: 8 }];
    assert_eq!((&infos[0].parameters[..], infos[0].max_block_threads), (&parameters[..], 32));

    // Its own figure is enough stack, with none from the launch.
    let launch = Launch { parameters: &[0; 16], stack_size: 0, ..Launch::default() };
    device.launch(device.kernel(module, "sized").unwrap(), &launch).unwrap();
    assert_eq!(device.run(1), Status::Done);
}

#[test]
fn the_host_finds_variables_and_loses_them_at_unload() {
    let mut device = Device::new(Config::default());
    let module = device.load(kernel(".const .u16 table[3] = {1, -1};", "").as_bytes()).unwrap();
    let table = device.global(module, "table").unwrap();
    let mut bytes = [9; 6];
    device.read(table.address, &mut bytes).unwrap();
    assert_eq!((table.size, bytes), (6, [1, 0, 255, 255, 0, 0]));
    device.unload(module).unwrap();
    assert!(device.read(table.address, &mut bytes).unwrap_err().to_string().contains("freed"));
}

#[test]
fn the_drivers_heap_is_bounded_and_frees_only_its_own_blocks() {
    let source = r#"extern "C" void *malloc(u64);
        extern "C" void free(void *);
        KERNEL {
            free(malloc(8 << 20)), free(malloc(-1));
            while (malloc(1000)) ++*words;
            free(words);
        }"#;
    let mut words = [0];
    let status = Grid::new(1, 1).run(&compile(source, &["-fno-builtin"]), &mut words).0;
    assert_eq!(words, [limits::PTX_HEAP_SIZE / 1008]);
    let Status::Fault(fault) = status else { panic!("{status:?}") };
    assert!(fault.to_string().contains("not a live block from `malloc`"), "{fault}");
}

#[test]
fn the_driver_prints_and_allocates() {
    let source = r#"extern "C" int vprintf(const char *, void *);
        extern "C" void *malloc(u64);
        extern "C" void free(void *);
        KERNEL {
            char *text = (char *)malloc(3);
            text[0] = 'a', text[1] = 'b', text[2] = 'c';
            struct { int a; long b; double c; int width, most; char *text; int d; } values =
                {-5, 1l << 40, 2.5, -4, 3, text, 'z'};
            words[0] = vprintf("%03d %#lx %.2e|%*.*s|%c 100%%\n", &values);
            free(text);
        }"#;
    let mut words = [0];
    let (status, mut device) = Grid::new(1, 2).run(&compile(source, &["-fno-builtin"]), &mut words);
    assert_eq!((status, words), (Status::Done, [7]));
    assert_eq!(device.take_printed(), b"-05 0x10000000000 2.50e+00|abc |z 100%\n".repeat(2));
}

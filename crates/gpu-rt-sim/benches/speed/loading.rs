//! Times PTX whose code all runs once, as constructors do.

use cpu_time::ThreadTime;
use gpu_rt_sim::{Config, Device, Launch, Status};

/// Each constructor has a function and a variable of its own, and the kernel calls them in turn.
fn constructors(count: u32) -> String {
    let define = |n| {
        format!(
            ".global .align 4 .u32 object{n};
            .func build{n}() {{ .reg .b32 %r<2>; mov.b32 %r1, {n}; st.global.b32 [object{n}], %r1; ret; }}\n"
        )
    };
    let call = |n| format!("{{ call.uni build{n}, (); }}\n");
    let (functions, calls): (String, String) = (0..count).map(|n| (define(n), call(n))).collect();
    format!(".version 7.8\n.target sm_70\n.address_size 64\n{functions}.entry run() {{ {calls} }}")
}

pub fn report() {
    println!("\n| Constructors | PTX | Load | Run |\n|--:|--:|--:|--:|");
    for count in [10_000, 100_000, 1_000_000] {
        let image = constructors(count);
        let mut device = Device::new(Config::default());
        let start = ThreadTime::now();
        let module = device.load(image.as_bytes()).unwrap();
        let load = start.elapsed();
        device.launch(device.kernel(module, "run").unwrap(), &Launch::default()).unwrap();
        assert_eq!(device.run(u32::MAX), Status::Done);
        let (run, megabytes) = (start.elapsed() - load, image.len() as f64 / 1e6);
        println!("| {count} | {megabytes:.1} MB | {load:.0?} | {run:.0?} |");
    }
}

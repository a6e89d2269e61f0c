//! Loads any text as PTX, and runs its first kernel for a moment in each way that lanes can run.

#![no_main]

use gpu_rt_sim::{Config, Device, Lanes, Launch, Status, check_ptx};

libfuzzer_sys::fuzz_target!(|image: &[u8]| {
    // This lowers the functions that no run reaches.
    let _ = check_ptx(image);
    for (threads, lanes) in [(1, Lanes::Lockstep), (35, Lanes::Lockstep), (3, Lanes::Independent)] {
        let mut device = Device::new(Config { lanes, ..Config::default() });
        let Ok(module) = device.load(image) else { return };
        let Some((kernel, info)) = device.kernels(module).next() else { return };
        let words = info.parameter_size().div_ceil(8);
        let parameters = device.alloc(4096).unwrap().to_le_bytes().repeat(words);
        let launch =
            Launch { block: [threads, 1, 1], parameters: &parameters, ..Launch::default() };
        if device.launch(kernel, &launch).is_ok() {
            match device.run(1) {
                Status::Fault(fault) => drop(fault.to_string()),
                Status::Stalled(deadlock) => drop(deadlock.to_string()),
                Status::Running | Status::Done => {}
            }
        }
    }
});

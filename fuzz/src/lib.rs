//! What the simulator's fuzz targets share.

use std::process::Command;
use std::sync::LazyLock;

use gpu_rt_sim::{Config, Device, Lanes, Launch, Status};

/// Loads an image and runs its first kernel for a moment. Says whether it loaded.
pub fn run_briefly(image: &[u8], threads: u32, lanes: Lanes) -> bool {
    let mut device = Device::new(Config { lanes, ..Config::default() });
    let Ok(module) = device.load(image) else { return false };
    let Some((kernel, info)) = device.kernels(module).next() else { return false };
    let words = info.parameter_size().div_ceil(8);
    let parameters = device.alloc(4096).unwrap().to_le_bytes().repeat(words);
    let launch = Launch { block: [threads, 1, 1], parameters: &parameters, ..Launch::default() };
    if device.launch(kernel, &launch).is_ok() {
        match device.run(1) {
            Status::Fault(fault) => drop(fault.to_string()),
            Status::Stalled(deadlock) => drop(deadlock.to_string()),
            Status::Running | Status::Done => {}
        }
    }
    true
}

/// `seeds/amdgpu.c`, as built for the GPU and wave size that `choice` picks.
pub fn code_object(choice: u8) -> Vec<u8> {
    static BUILT: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
        ["-mcpu=gfx942", "-mcpu=gfx1100", "-mcpu=gfx1100 -mwavefrontsize64"].map(|flags| {
            let mut clang = Command::new("clang-22");
            clang.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/amdgpu.c"));
            clang.args("--target=amdgcn-amd-amdhsa -nogpulib -nostdlib -O1 -g -o -".split(' '));
            let output = clang.args(flags.split(' ')).output().expect("`clang-22` must be on PATH");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            output.stdout
        })
    });
    BUILT[usize::from(choice) % 3].clone()
}

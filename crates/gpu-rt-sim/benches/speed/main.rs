//! Times the simulator against the same C built for the host. Arguments select rows by name.

mod loading;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use cpu_time::ThreadTime;
use gpu_rt_sim::{Config, Device, Launch, Status};

const WORKLOADS: [&str; 7] =
    ["hash", "mandelbrot", "matrix", "checksum", "sort", "format", "calls"];
const GPUS: [(&str, &[&str]); 3] = [
    ("sm_90", &["--target=nvptx64-nvidia-cuda", "-march=sm_90", "--cuda-feature=+ptx78", "-S"]),
    ("gfx942", &["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-fuse-ld=lld"]),
    ("gfx1100", &["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-fuse-ld=lld"]),
];
const THREADS: u32 = 2048;
const DATA_WORDS: u64 = 4096;
const REPEATS: usize = 5;

/// The time that all threads' work took, and the sum of their results.
type Timed = (Duration, u64);

fn compile(work: &str, flags: &[&str], output: &Path) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/workloads.c");
    let settings = [
        format!("-DWORK={work}"),
        format!("-DTHREADS={THREADS}"),
        format!("-DDATA_WORDS={DATA_WORDS}"),
    ];
    let mut clang = Command::new("clang-22");
    clang.args([source, "-O2", "-ffp-contract=off"]).args(settings).args(flags);
    assert!(clang.arg("-o").arg(output).status().expect("`clang-22` must be on PATH").success());
}

fn native(program: &Path) -> Timed {
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    let (time, sum) = printed.split_once(' ').unwrap();
    (Duration::from_nanos(time.parse().unwrap()), sum.parse().unwrap())
}

fn simulate(image: &[u8], blocks: u32, threads: u32) -> Timed {
    let mut device = Device::new(Config::default());
    let module = device.load(image).unwrap();
    let data: Vec<_> = (0..DATA_WORDS).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    let [input, output] =
        [DATA_WORDS, THREADS.into()].map(|words| device.alloc(words * 8).unwrap());
    device.write(input, bytemuck::cast_slice(&data)).unwrap();
    let parameters = [input, output, (THREADS / (blocks * threads)).into()];
    let parameters = bytemuck::cast_slice(&parameters);
    let (grid, block) = ([blocks, 1, 1], [threads, 1, 1]);
    let launch = Launch { grid, block, parameters, ..Launch::default() };

    let start = ThreadTime::now();
    device.launch(device.kernel(module, "run").unwrap(), &launch).unwrap();
    assert_eq!(device.run(u32::MAX), Status::Done);
    let time = start.elapsed();

    let mut results = [0; THREADS as usize];
    device.read(output, bytemuck::cast_slice_mut(&mut results)).unwrap();
    (time, results.into_iter().fold(0, u64::wrapping_add))
}

fn best(run: impl Fn() -> Timed) -> Timed {
    (0..REPEATS).map(|_| run()).min().unwrap()
}

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir().unwrap();
    let built = folder.path().join("built");
    println!("| GPU | Workload | Native | Full waves | One thread |\n|---|---|--:|--:|--:|");
    for (gpu, flags) in GPUS {
        for work in WORKLOADS {
            if !filters.iter().all(|filter| [gpu, work].contains(&filter.as_str())) {
                continue;
            }
            compile(work, &[], &built);
            let (time, sum) = best(|| native(&built));
            compile(work, &[flags, &["-nogpulib", "-nostdlibinc"]].concat(), &built);
            let image = std::fs::read(&built).unwrap();
            let [full, one] = [(THREADS / 256, 256), (1, 1)].map(|(blocks, threads)| {
                let (simulated, found) = best(|| simulate(&image, blocks, threads));
                assert_eq!(found, sum, "{work} on {gpu}");
                simulated.div_duration_f64(time)
            });
            println!("| {gpu} | {work} | {time:.1?} | {full:.1}x | {one:.0}x |");
        }
    }
    if filters.iter().all(|filter| filter == "loading") {
        loading::report();
    }
}

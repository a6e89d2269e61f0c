//! Runs the kernels of both instruction sets. Each is called `test`, and takes the address of some
//! words.

use std::io::Write;
use std::process::{Command, Stdio};

use gpu_rt_sim::{Config, Deadlock, Device, Error, Fault, Lanes, Launch, Status, Waiting};

/// Runs a tool on some input, and returns its output.
pub fn tool(command: &mut Command, input: &str) -> String {
    let name = command.get_program().display().to_string();
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("`{name}` must be on PATH: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn clang(flags: &[&str]) -> Command {
    let mut command = Command::new("clang-22");
    command.args(["-xc++", "-fno-exceptions", "-fno-rtti", "-ffp-contract=off", "-fsigned-char"]);
    command
        .args(["-fwrapv", "-ffloat16-excess-precision=none"].map(|flag| format!("-Xclang={flag}")));
    command.args(["-nostdlibinc", "-"]).args(flags);
    command
}

pub const PRELUDE: &str = include_str!("../ptx/programs/prelude.h");

#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
    pub config: Config,
}

impl Grid {
    pub fn new(blocks: u32, threads: u32) -> Self {
        Self { blocks, threads, config: Config::default() }
    }

    pub fn with(self, lanes: Lanes, seed: u64) -> Self {
        Self { config: Config { lanes, seed, ..self.config }, ..self }
    }

    /// Runs until the kernel ends, stalls or faults.
    pub fn run(self, image: &(impl AsRef<[u8]> + ?Sized), words: &mut [u64]) -> (Status, Device) {
        let mut device = Device::new(self.config);
        let module = device.load(image.as_ref()).unwrap_or_else(|error| panic!("{error}"));
        let address = device.alloc(size_of_val(words) as u64).unwrap();
        device.write(address, bytemuck::cast_slice(words)).unwrap();
        let launch = Launch {
            grid: [self.blocks, 1, 1],
            block: [self.threads, 1, 1],
            parameters: &address.to_le_bytes(),
            stack_size: 16 << 10,
            dynamic_shared: 64,
        };
        device.launch(device.kernel(module, "test").unwrap(), &launch).unwrap();
        let status = device.run(2000);
        device.read(address, bytemuck::cast_slice_mut(words)).unwrap();
        (status, device)
    }

    /// Runs a kernel that must end, and returns its words.
    pub fn finish(self, image: &(impl AsRef<[u8]> + ?Sized), mut words: Vec<u64>) -> Vec<u64> {
        match self.run(image, &mut words).0 {
            Status::Done => words,
            Status::Fault(fault) => panic!("{fault}"),
            Status::Stalled(deadlock) => panic!("{deadlock}"),
            Status::Running => panic!("the kernel does not end"),
        }
    }
}

/// What `u64 run(Random)`, which `source` defines, gives on the host for the first seeds.
pub fn on_the_host(source: &str, threads: u32) -> Vec<u64> {
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("native");
    let main = format!(
        r#"extern "C" int printf(const char *, ...);
        int main() {{ for (u64 i = 0; i < {threads}; i++) printf("%lu\n", run({{i}})); }}"#
    );
    tool(clang(&["-lm", "-o"]).arg(&binary), &format!("{PRELUDE}{source}{main}"));
    let printed = tool(&mut Command::new(binary), "");
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

#[track_caller]
pub fn assert_refused(image: impl AsRef<[u8]>, cause: &str) {
    match Device::new(Config::default()).load(image.as_ref()) {
        Err(Error::Image(text)) => assert!(text.contains(cause), "`{text}` does not say `{cause}`"),
        other => panic!("expected a refusal that says `{cause}`, but got {other:?}"),
    }
}

pub fn fault_of(image: &(impl AsRef<[u8]> + ?Sized), grid: Grid) -> Fault {
    match grid.run(image, &mut [0; 4]).0 {
        Status::Fault(fault) => *fault,
        other => panic!("expected a fault, but the status is {other:?}"),
    }
}

pub fn deadlock(image: &(impl AsRef<[u8]> + ?Sized), grid: Grid) -> Deadlock {
    match grid.run(image, &mut [0; 2]).0 {
        Status::Stalled(deadlock) => deadlock,
        other => panic!("expected a stall, but the status is {other:?}"),
    }
}

pub fn waiting(deadlock: &Deadlock) -> Vec<(Waiting, u32)> {
    deadlock.waiters.iter().map(|waiter| (waiter.waiting, waiter.threads)).collect()
}

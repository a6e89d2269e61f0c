//! What `exec` says when it cannot use an image or a device: the cause, and the remedy.

use std::path::Path;
use std::process::Command;

use tempfile::{NamedTempFile, tempdir};

use crate::support::*;

/// The smallest program: a manifest, the host's pointer and a kernel that does nothing.
const PROGRAM: &str = "// gpu-rt: {\"version\":1}
.version 7.8
.target sm_90
.address_size 64
.visible .global .align 8 .u64 __gpu_rt_host;
.visible .entry _start(.param .u32 launch) { ret; }
";

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn ptx() -> NamedTempFile {
    file(PROGRAM)
}

fn code_object(flags: &[&str]) -> NamedTempFile {
    file(stock_image("program.c", "gfx942", flags).bytes())
}

/// A folder with a library of this name, made from C source.
fn library_folder(name: &str, source: &str) -> tempfile::TempDir {
    let folder = tempdir().unwrap();
    let mut clang = Command::new("clang-22");
    let source = file(source);
    clang.args(["-shared", "-nostdlib", "-fPIC", "-xc"]).arg(source.path());
    run(clang.arg("-o").arg(folder.path().join(name))).expect(0, &[]);
    folder
}

#[test]
fn no_driver() {
    // The loader gives up at an empty file, so these hide the machine's own drivers.
    let folder = tempdir().unwrap();
    let hip = ["", ".5", ".6", ".7"].map(|version| format!("libamdhip64.so{version}"));
    for name in hip.iter().map(String::as_str).chain(["libcuda.so.1"]) {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let without_drivers = |image: &Path, device| {
        let mut command = exec(image, &format!("--device {device}"));
        run(command.env("LD_LIBRARY_PATH", folder.path()).env("ROCM_PATH", folder.path()))
    };
    let (ptx, code_object) = (ptx(), code_object(&[]));
    without_drivers(ptx.path(), "cuda").expect(125, &["no NVIDIA driver", "install it"]);
    without_drivers(code_object.path(), "hip").expect(125, &["no HIP library", "install ROCm"]);
    for (image, gpu) in [(ptx, "sm_90"), (code_object, "gfx942")] {
        let note = format!("note: using the simulator, since no GPU here runs {gpu}\n");
        assert_eq!(without_drivers(image.path(), "auto").expect(0, &[]).stderr, note);
    }
}

#[test]
fn no_device() {
    for (image, device, variable, remedy) in [
        (ptx(), "cuda", "GPU_RT_DOUBLE_CUDA", "check `nvidia-smi`"),
        (code_object(&[]), "hip", "GPU_RT_DOUBLE_HIP", "check `rocminfo`"),
    ] {
        let with = |flags: String| exec(image.path(), &flags);
        let none = run(with(format!("--device {device}")).env(variable, ""));
        none.expect(125, &["finds no GPU", remedy]);
        let choice = format!("there is no {device}:3; choose {device}:0");
        run(&mut with(format!("--device {device}:3"))).expect(125, &[&choice]);
        run(with(String::new()).env(variable, "")).expect(0, &["using the simulator"]);
    }
}

#[test]
fn a_driver_that_is_too_old_is_an_error_even_for_auto() {
    let old = run(exec(ptx().path(), "").env("GPU_RT_DOUBLE_CUDA_VERSION", "11040"));
    old.expect(125, &["too old", "CUDA 11.4", "update it"]);
    let newer = file(PROGRAM.replace("7.8", "8.7"));
    let old = run(exec(newer.path(), "").env("GPU_RT_DOUBLE_CUDA_VERSION", "12000"));
    old.expect(125, &["UNSUPPORTED_PTX_VERSION", "update the NVIDIA driver"]);

    let image = code_object(&["-mcode-object-version=6"]);
    let old = run(exec(image.path(), "").env("GPU_RT_DOUBLE_ROCM_VERSION", "602"));
    old.expect(125, &["hipErrorInvalidImage", "needs ROCm 6.3"]);
    let rocm_5 = "void hipGetErrorName() {} int hipGetDeviceCount(int *n) { *n = 1; return 0; }";
    let folder = library_folder("libamdhip64.so", rocm_5);
    let old = run(exec(image.path(), "").env("LD_LIBRARY_PATH", folder.path()));
    old.expect(125, &["too old", "lacks hipGetDevicePropertiesR0600", "install ROCm 6.0"]);
}

#[test]
fn an_image_for_another_gpu() {
    let (ptx, code_object) = (ptx(), code_object(&[]));
    for (image, device, variable, present) in [
        (&ptx, "cuda", "GPU_RT_DOUBLE_CUDA", "sm_75"),
        (&code_object, "cuda", "GPU_RT_DOUBLE_CUDA", "sm_80"),
        (&code_object, "hip", "GPU_RT_DOUBLE_HIP", "gfx1100"),
        (&ptx, "hip", "GPU_RT_DOUBLE_HIP", "gfx90a"),
    ] {
        let ran = run(exec(image.path(), &format!("--device {device}")).env(variable, present));
        ran.expect(125, &["cannot run", &format!("build it with `--gpu {present}`")]);
    }
    let older = run(exec(ptx.path(), "").env("GPU_RT_DOUBLE_CUDA", "sm_75"));
    older.expect(0, &["using the simulator", "found cuda:0 (CUDA test double, sm_75)"]);
}

#[test]
fn auto_takes_the_first_gpu_that_runs_the_image() {
    for (image, variable, gpus) in [
        (ptx(), "GPU_RT_DOUBLE_CUDA", "sm_75,sm_120"),
        (code_object(&[]), "GPU_RT_DOUBLE_HIP", "gfx1100,gfx942"),
    ] {
        assert_eq!(run(exec(image.path(), "").env(variable, gpus)).expect(0, &[]).stderr, "");
    }
}

#[test]
fn a_jit_error_comes_with_the_log() {
    let image = file(PROGRAM.replace(".u64", ".u65"));
    let parts = ["CUDA_ERROR_INVALID_PTX", "check it with `ptxas`", "ptxas error", "line 5"];
    run(&mut exec(image.path(), "")).expect(125, &parts);
}

#[test]
fn a_missing_or_malformed_image_is_named() {
    let folder = tempdir().unwrap();
    let missing = folder.path().join("no such imáge");
    run(&mut exec(&missing, "")).expect(125, &["no such imáge", "No such file"]);
    run(&mut exec(folder.path(), "")).expect(125, &["Is a directory"]);
    run(&mut exec("/dev/zero".as_ref(), "")).expect(125, &["binary data"]);
    let whole = std::fs::read(code_object(&[])).unwrap();
    let stock = stock_image("stock.c", "sm_90", &[]);
    let host_program = std::fs::read("/bin/sh").unwrap();
    for (bytes, cause) in [
        (&b""[..], "it is empty"),
        (b"fn main() {}", "does not start with `.version`"),
        (b"BC\xc0\xde\x35\x14", "LLVM bitcode"),
        (&host_program, "another kind of processor"),
        (&whole[..whole.len() / 2], "malformed code object"),
        (&PROGRAM.as_bytes()[..PROGRAM.len() - 4], "cannot load the image"),
        (PROGRAM.replace(":1}", ":9}").as_bytes(), "format version 9"),
        (PROGRAM.replace(":1}", ":").as_bytes(), "in its manifest"),
        (PROGRAM.replace("_start", "other").as_bytes(), "no kernel `_start`"),
        (PROGRAM.replace(":1}", ":1,\"kind\":\"library\"}").as_bytes(), "a kernel library"),
        (stock.bytes(), "no gpu-rt manifest"),
    ] {
        let image = file(bytes);
        let ran = run(&mut exec(image.path(), "--device sim"));
        assert_eq!(ran.expect(125, &[image.path().to_str().unwrap(), cause]).stdout, "");
    }
}

#[test]
fn ptx_runs_as_an_editor_saved_it() {
    let image = file(format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n")));
    for device in ["sim", "cuda"] {
        run(&mut exec(image.path(), &format!("--device {device}"))).expect(0, &[]);
    }
}

#[test]
fn what_is_impossible_or_past_a_limit_is_refused() {
    let (ptx, code_object) = (ptx(), code_object(&[]));
    let huge = NamedTempFile::new().unwrap();
    huge.as_file().set_len((1 << 30) + 1).unwrap();
    for (image, flags, cause) in [
        (&huge, "", "1073741825 bytes in the image, but the limit is 1073741824"),
        (&ptx, "--blocks 0", "impossible grid: blocks and threads must be at least 1"),
        (&ptx, "--threads 32,33", "1056 threads in a block, but the limit is 1024"),
        (&ptx, "--threads 1,1,65", "along z, but the limit is 64"),
        (&ptx, "--blocks 2147483648", "along x, but the limit is 2147483647"),
        (&ptx, "--blocks 1,65536", "along y, but the limit is 65535"),
        (&ptx, "--blocks 2147483647,65535,3", "threads, but the limit is 281474976710656"),
        (&code_object, "--blocks 4194304 --threads 1024", "along x, but the limit is 4294967295"),
        (&ptx, "--blocks 1,2,3,4", "expected one to three numbers"),
        (&ptx, "--threads 4294967296", "expected one to three numbers"),
        (&ptx, "--stack 17M", "bytes of stack, but the limit is 16777216"),
        (&ptx, "--heap 2T", "bytes of heap, but the limit is 1099511627776"),
        (&ptx, "--heap lots", "expected a size"),
        (&ptx, "--timeout 0", "above 0"),
        (&ptx, "--device tpu", "choose auto, sim, cuda[:N] or hip[:N]"),
    ] {
        // Two seconds of processor time and 256 MiB are enough to refuse.
        let mut limited = with_doubles("prlimit");
        limited.args(["--cpu=2", "--as=268435456", TOOL, "exec"]);
        run(limited.arg(image.path()).args(flags.split_whitespace())).expect(125, &[cause]);
    }
}

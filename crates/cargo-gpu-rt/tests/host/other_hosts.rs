//! Kernel libraries that cudarc or HIP load: plainly, and with `attach`.

use cudarc::driver::DevicePtr;
use gpu_rt_host::{Captured, Error, attach, attach_with, ring};

use crate::doubles::{Cudarc, PlainHip};
use crate::support::*;

const INIT: &str = "nvptx$device$init";
const FINI: &str = "nvptx$device$fini";

fn load() -> Cudarc {
    Cudarc::load(&image("kernels", CUDA.gpu))
}

fn squares(cuda: &Cudarc) -> Result<Vec<u64>, cudarc::driver::DriverError> {
    let out = cuda.stream.alloc_zeros::<u64>(3)?;
    cuda.launch("squares", 3, &[out.device_ptr(&cuda.stream).0]);
    cuda.stream.clone_dtoh(&out)
}

#[test]
fn plain_cudarc_constructs_and_destroys_once_however_often_it_asks() {
    let [ran] = isolated([CUDA], |_| {
        let cuda = load();
        for _ in 0..2 {
            cuda.launch(INIT, 1, &[]);
            assert_eq!(squares(&cuda).unwrap(), [0, 1, 4]);
        }
        (0..2).for_each(|_| cuda.launch(FINI, 1, &[]));
        cuda.stream.synchronize().unwrap();
    });
    assert_eq!(ran.stdout, "constructed\ndropped 3969\ndestructed\n");
}

#[test]
fn an_object_that_is_unbuilt_or_dropped_fails_clearly() {
    let all = isolated([&[][..], &[INIT, FINI]], |before| {
        let cuda = load();
        before.iter().for_each(|kernel| cuda.launch(kernel, 1, &[]));
        assert!(squares(&cuda).is_err());
    });
    let [unbuilt, dropped] = all.map(|ran| ran.stdout);
    assert_has(unbuilt, &["panicked at examples/kernels.rs:38", "used before it was built"]);
    assert_has(dropped, &["panicked at examples/kernels.rs:38", "used after it was dropped"]);
}

#[test]
fn under_plain_cudarc_printing_never_hangs() {
    let [ran] = isolated([CUDA], |_| {
        let cuda = load();
        cuda.launch("lines", 64, &[50]);
        cuda.stream.synchronize().unwrap();
    });
    assert_eq!(ran.stdout.len(), 64 * 50 * 200);
}

#[test]
fn plain_hip_constructs_at_load_and_prints_to_a_bounded_log() {
    isolated([HIP], |target| {
        let hip = PlainHip::load(&image("kernels", target.gpu));
        hip.launch("amdgcn.device.init", 1, &[]);
        assert_eq!(hip.read("CONSTRUCTED"), 1_u64.to_le_bytes());
        hip.launch("lines", 64, &[2]);
        let mut output = Captured::default();
        ring::read_log(&hip.read("__gpu_rt_log"), &mut output);
        assert_eq!(text(&output.stdout).matches("constructed").count(), 1);
        assert_has(text(&output.stderr), &["the log was full"]);
    });
}

#[test]
fn attach_constructs_drains_and_destroys() {
    let [ran] = isolated([CUDA], |_| {
        let cuda = load();
        let runtime = attach(&cuda.module, &cuda.stream).unwrap();
        assert_has(attach(&cuda.module, &cuda.stream).err().unwrap(), &["attached before"]);
        // This blocks in the driver, with more to print than the ring holds.
        cuda.launch("lines", 64, &[50]);
        assert_eq!(squares(&cuda).unwrap(), [0, 1, 4]);
        cuda.launch("register", 1, &[]);
        drop(runtime);
        assert_has(attach(&cuda.module, &cuda.stream).err().unwrap(), &["attached before"]);
    });
    let lines = ran.stdout.strip_prefix("constructed\n").unwrap();
    let lines = lines.strip_suffix("handled\ndropped 3969\ndestructed\n").unwrap();
    assert_eq!((lines.len(), &*ran.stderr), (64 * 50 * 200, ""));
}

#[test]
fn attach_after_the_application_ran_the_init_kernel_constructs_no_more() {
    let [ran] = isolated([CUDA], |_| {
        let cuda = load();
        cuda.launch(INIT, 1, &[]);
        drop(attach(&cuda.module, &cuda.stream).unwrap());
    });
    assert_eq!(ran.stdout, "constructed\ndropped 3969\ndestructed\n");
}

#[test]
fn under_attach_a_panic_is_still_an_error_for_cudarc() {
    let [ran] = isolated([CUDA], |_| {
        let cuda = load();
        let runtime = attach(&cuda.module, &cuda.stream).unwrap();
        cuda.launch("fail_from", 3, &[2]);
        assert!(cuda.stream.synchronize().is_err());
        assert!(matches!(runtime.wait(), Err(Error::Panic(panic)) if panic.thread == 2));
    });
    assert_has(ran.stderr, &["thread 2 panicked", "2 is too far", "destructors did not run"]);
}

#[test]
fn an_attachment_can_survive_panics() {
    isolated([CUDA], |_| {
        let cuda = load();
        let runtime =
            attach_with(&cuda.module, &cuda.stream, Default::default(), Captured::default());
        let mut runtime = runtime.unwrap().survive_panics();
        cuda.launch("fail_from", 3, &[2]);
        assert!(matches!(runtime.wait(), Err(Error::Panic(panic)) if panic.thread == 2));
        assert_eq!(squares(&cuda).unwrap(), [0, 1, 4]);
        runtime.close().unwrap();
        let stdout = runtime.with_output(|output| text(&output.stdout));
        assert_eq!(stdout, "constructed\ndropped 3969\ndestructed\n");
    });
}

#[test]
fn attach_refuses_a_module_without_gpu_rt() {
    isolated([CUDA], |target| {
        let cuda = Cudarc::load(&stock_image("stock.c", target.gpu, &[]));
        let refusal = attach(&cuda.module, &cuda.stream).err().unwrap();
        assert_has(refusal, &["not a gpu-rt kernel library"]);
    });
}

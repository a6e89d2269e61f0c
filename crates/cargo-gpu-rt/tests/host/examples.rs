//! The host examples, which also test the build-script helper.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// A bit at a time, unlike the example.
fn crc32(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| crc >> 1 ^ (0xedb8_8320 * (crc & 1));
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}

#[test]
fn the_checksum_examples_work() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/checksum");
    let target = kept_folder("examples");
    let build = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--target-dir"]).arg(&target).current_dir(&package);
        // The device crate must not get the host's flags.
        cargo.env("GPU_RT_TOOL", TOOL).env("RUSTFLAGS", "-Ctarget-cpu=native");
        run(&mut cargo).expect(0, &[]).stderr
    };
    build();
    assert!(!build().contains("Compiling"), "nothing has changed");
    let source = std::fs::File::open(package.join("kernels/src/lib.rs")).unwrap();
    source.set_modified(std::time::SystemTime::now()).unwrap();
    assert_has(build(), &["Compiling checksum"]);

    let folder = tempfile::tempdir().unwrap();
    let long: Vec<_> = (0..140_001_u64).map(|index| (index * index % 251) as u8).collect();
    for (name, bytes) in [("empty", &b""[..]), ("digits", b"123456789"), ("long", &long)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let expected = format!("00000000  empty\ncbf43926  digits\n{:08x}  long\n", crc32(&long));
    for (cuda, hip) in [("sm_90", ""), ("", "gfx942"), ("", "")] {
        let mut checksum = with_doubles(target.join("debug/checksum"));
        checksum.envs([("GPU_RT_DOUBLE_CUDA", cuda), ("GPU_RT_DOUBLE_HIP", hip)]);
        let ran = run(checksum.args(["empty", "digits", "long"]).current_dir(&folder));
        assert_eq!(ran.stderr.contains("using the simulator"), cuda == hip);
        assert_eq!(ran.expect(0, &["the GPU read 140010 bytes\n"]).stdout, expected);
    }

    let plain =
        |threads| run(with_doubles(target.join("debug/plain_cudarc")).args(["123456789", threads]));
    assert_eq!(plain("3").expect(0, &[]).stdout, "the GPU read 9 bytes\ncbf43926\n");
    let panicked = plain("2").expect(1, &["CUDA_ERROR_LAUNCH_FAILED"]);
    assert_has(panicked.stdout, &["panicked at src/lib.rs", "2 threads cannot read 9 bytes"]);
}

//! What the loader reads from a code object, what a launch gives a kernel, and what they refuse.

use gpu_rt_sim::{Config, Device, Error, KernelKind, Launch, Parameter, Status};

use crate::support::{GFX942, GPUS, Gpu, Grid, assert_refused};

#[test]
fn other_files_are_refused_with_the_cause() {
    assert_refused(b"\x7fELF", "malformed code object");
    assert_refused(std::fs::read(std::env::current_exe().unwrap()).unwrap(), "not one for an AMD");
    assert_refused(GFX942.build("KERNEL {}", &["-c"]), "has not been linked");
    assert_refused(Gpu { name: "gfx90a", ..GFX942 }.build("KERNEL {}", &[]), "it is for gfx90a");
    let undefined = r#"extern __attribute__((visibility("default"))) int missing;
        KERNEL { words[0] = missing; }"#;
    assert_refused(GFX942.build(undefined, &["-Wl,-z,undefs"]), "`missing` is undefined");
}

/// Loads and briefly runs an image, and words whatever goes wrong.
fn survive(image: &[u8]) -> Result<String, Error> {
    let mut device = Device::new(Config::default());
    let module = device.load(image)?;
    let kernel = device.kernel(module, "test").ok_or(Error::Unloaded)?;
    let parameters = device.alloc(64)?.to_le_bytes();
    device.launch(
        kernel,
        &Launch { block: [3, 1, 1], parameters: &parameters, ..Launch::default() },
    )?;
    Ok(format!("{:?}", device.run(1)))
}

#[test]
fn a_damaged_image_never_panics() {
    let source =
        "int value; int *pointer = &value; NOINLINE void f(u64 *words) { words[8] = *pointer; }";
    for gpu in GPUS {
        let image = gpu.kernel(source, "f(words);").bytes;
        assert!(survive(&image).unwrap().contains("test.cpp"));
        let mut rng = fastrand::Rng::with_seed(1);
        let damage = |_| {
            let mut damaged = image.clone();
            (0..8).for_each(|_| damaged[rng.usize(..image.len())] = rng.u8(..));
            survive(&damaged).is_ok()
        };
        let ran = (0..2000).map(damage).filter(|&ran| ran).count();
        assert!((1..2000).contains(&ran), "{ran} ran");
        assert!((4..image.len()).step_by(7).all(|length| survive(&image[..length]).is_err()));
    }
}

#[test]
fn kernels_say_what_they_need() {
    let source = r#"SHARED volatile u64 near[3];
        __attribute__((constructor)) void first() { __builtin_trap(); }
        extern "C" __attribute__((device_kernel, amdgpu_flat_work_group_size(1, 32)))
        void sized(u8 a, u64 b) { volatile u8 own[160]; own[a] = b; near[a] = 0; }
        KERNEL { ((void (*)())words[0])(); }"#;
    let mut device = Device::new(Config::default());
    let module = device.load(&GFX942.compile(source, &["-O1"]).bytes).unwrap();
    let [sized, test, init] = ["sized", "test", "amdgcn.device.init"]
        .map(|name| device.kernel_info(device.kernel(module, name).unwrap()).unwrap());
    let parameters = [Parameter { offset: 0, size: 1 }, Parameter { offset: 8, size: 8 }];
    assert_eq!((&sized.parameters[..], sized.max_block_threads), (&parameters[..], 32));
    assert_eq!((sized.static_shared, sized.dynamic_stack, test.dynamic_stack), (24, false, true));
    assert!(sized.static_stack >= 160);
    assert_eq!((test.kind, init.kind), (KernelKind::Normal, KernelKind::Init));
}

#[test]
fn a_kernel_learns_its_launch() {
    let source = "#include <gpuintrin.h>
        #define A(name) __builtin_amdgcn_##name()
        NOINLINE void note(u64 *words) {
            if (A(workitem_id_x) != 4 || A(workitem_id_y) != 2 || A(workitem_id_z) != 1) return;
            if (A(workgroup_id_x) != 1 || A(workgroup_id_y) != 3 || A(workgroup_id_z) != 6) return;
            u64 own, all[] = {
                A(workgroup_size_x), A(workgroup_size_y), A(workgroup_size_z),
                A(grid_size_x), A(grid_size_y), A(grid_size_z), ((CONSTANT u16 *)A(dispatch_ptr))[1],
                __gpu_is_ptr_private(&own), __gpu_is_ptr_private(words),
            };
            for (u64 value : all) *words++ += value;
        }
        KERNEL { note(words); }";
    for (gpu, version) in GPUS.into_iter().flat_map(|gpu| [4, 5, 6].map(|version| (gpu, version))) {
        let image = gpu.compile(source, &["-O0", &format!("-mcode-object-version={version}")]);
        let mut device = Device::new(Config::default());
        let module = device.load(&image.bytes).unwrap();
        let mut words = [0u64; 9];
        let address = device.alloc(72).unwrap();
        device.write(address, bytemuck::cast_slice(&words)).unwrap();
        let parameters = &address.to_le_bytes();
        let launch = Launch { grid: [2, 4, 7], block: [5, 3, 2], parameters, ..Launch::default() };
        device.launch(device.kernel(module, "test").unwrap(), &launch).unwrap();
        assert_eq!(device.run(100), Status::Done);
        device.read(address, bytemuck::cast_slice_mut(&mut words)).unwrap();
        assert_eq!(words, [5, 3, 2, 10, 12, 14, 3, 1, 0], "{gpu:?}, version {version}");
    }
}

#[test]
fn launches_past_the_limits_of_the_gpu_are_refused() {
    let mut device = Device::new(Config::default());
    let module = device.load(&GFX942.kernel("", "").bytes).unwrap();
    let kernel = device.kernel(module, "test").unwrap();
    let fine = Launch { parameters: &[0; 8], ..Launch::default() };
    for (launch, cause) in [
        (Launch { dynamic_shared: 65_537, ..fine }, "65537 bytes of shared memory"),
        (Launch { grid: [1 << 30, 1, 1], block: [4, 1, 1], ..fine }, "4294967296 threads along x"),
    ] {
        let error = device.launch(kernel, &launch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn denormals_are_flushed_if_the_kernel_asks() {
    let body = "KERNEL { float *f = (float *)words; f[1] = f[0] * 0.5f; f[2] = f[0] / f[3]; }";
    let [tiny, two] = [f32::MIN_POSITIVE, 2.0].map(|value| u64::from(value.to_bits()));
    for gpu in GPUS {
        for (mode, half) in [("ieee", tiny / 2), ("preserve-sign", 0)] {
            let image =
                gpu.compile(body, &["-O1", &format!("-Xclang=-fdenormal-fp-math-f32={mode}")]);
            let found = Grid::new(1, 1).finish(&image, vec![tiny, two << 32]);
            assert_eq!(found, [tiny | half << 32, half | two << 32], "{gpu:?}, {mode}");
        }
    }
}

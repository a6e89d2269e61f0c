//! Launches the same kernel library with nothing but cudarc, on an NVIDIA GPU.
//!
//!     cargo run --bin plain_cudarc -- TEXT [THREADS]
//!
//! Each thread reads four bytes. With too few threads the kernel panics, which cudarc reports as an
//! error. The driver prints what the kernels do, on standard output.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, sys};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.sm_70.ptx"));
const PIECE: usize = 4;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::env::args().nth(1).ok_or("usage: plain_cudarc TEXT [THREADS]")?;
    let threads = std::env::args().nth(2).map_or(Ok(256), |number| number.parse())?;
    // SAFETY: the driver's initialisers ask nothing of the process.
    if !unsafe { sys::is_culib_present() } {
        return Err("this example needs NVIDIA's driver".into());
    }
    let context = CudaContext::new(0)?;
    // The driver cannot size the stack that formatting needs.
    context.set_limit(sys::CUlimit::CU_LIMIT_STACK_SIZE, 16 << 10)?;
    let (module, stream) = (context.load_module(PTX.into())?, context.default_stream());
    let on = |x| LaunchConfig { grid_dim: (1, 1, 1), block_dim: (x, 1, 1), shared_mem_bytes: 0 };
    let [init, crc32, fini] =
        ["nvptx$device$init", "crc32", "nvptx$device$fini"].map(|name| module.load_function(name));

    let bytes = stream.clone_htod(text.as_bytes())?;
    let mut sum = stream.alloc_zeros::<u32>(1)?;
    // SAFETY: each kernel is given its parameters, and the length is the buffer's.
    unsafe {
        stream.launch_builder(&init?).launch(on(1))?;
        let (crc32, len) = (crc32?, text.len());
        let mut launch = stream.launch_builder(&crc32);
        launch.arg(&bytes).arg(&len).arg(&PIECE).arg(&mut sum).launch(on(threads))?;
        stream.launch_builder(&fini?).launch(on(1))?;
    }
    stream.synchronize()?;
    println!("{:08x}", stream.clone_dtoh(&sum)?[0]);
    Ok(())
}

//! What gpu-rt is compared with: the kernels of `workloads/baselines`, built by clang alone.

use crate::cuda::{self, Module};
use crate::{LINES_FOR_A_THREAD, Options, repeated, timed};
use anyhow::{Context, Result, ensure};
use cudarc::driver::sys::CUlimit;
use gpu_rt_host::Grid;
use std::ffi::CString;
use std::time::Duration;

/// CUDA does not say what a line takes of its buffer. The table counts the lines that arrive.
const PRINTF_BYTES_FOR_A_LINE: u64 = 256;

pub fn empty_kernel(options: &Options) -> Result<Duration> {
    one_launch(options, &open(options, "empty")?, Grid::default())
}

pub fn loaded_kernel(options: &Options) -> Result<Duration> {
    let module = Module::load(&open(options, "empty")?)?;
    let kernel = module.kernel(c"start")?;
    options.median(|| repeated(|| kernel.launch_and_wait(Grid::default(), 0)))
}

pub fn printf(options: &Options) -> Result<Duration> {
    let ptx = open(options, "lines")?;
    let lines = options.threads() * LINES_FOR_A_THREAD;
    cuda::set_limit(CUlimit::CU_LIMIT_PRINTF_FIFO_SIZE, lines * PRINTF_BYTES_FOR_A_LINE)?;
    one_launch(options, &ptx, options.grid())
}

pub fn malloc(options: &Options) -> Result<Duration> {
    let ptx = open(options, "heap")?;
    cuda::set_limit(CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE, options.heap_bytes())?;
    one_launch(options, &ptx, options.grid())
}

/// The host builds the arrays, and waits after each of three launches.
pub fn three_launches(options: &Options) -> Result<Duration> {
    let ptx = open(options, "objects")?;
    let words = ptx.to_str()?.split_whitespace();
    let [init, fini] = ["init", "fini"].map(|array| {
        let prefix = format!("__{array}_array_object_");
        (array, Vec::from_iter(words.clone().filter(|word| word.starts_with(&prefix))))
    });
    options.median(|| {
        let (module, status) = (Module::load(&ptx)?, cuda::upload(&[0])?);
        let kernels = [module.kernel(c"begin")?, module.kernel(c"start")?, module.kernel(c"end")?];
        timed(|| {
            for (array, names) in [&init, &fini] {
                let entries = names.iter().map(|name| cuda::read(module.variable(name)?));
                let start = cuda::upload(&entries.collect::<Result<Vec<_>>>()?)?;
                for (bound, address) in [("start", start), ("end", start + 8 * names.len() as u64)]
                {
                    cuda::write(module.variable(&format!("__{array}_array_{bound}"))?, &[address])?;
                }
            }
            for kernel in &kernels {
                kernel.launch_and_wait(Grid::default(), status)?;
            }
            expect_success(status)
        })
    })
}

fn open(options: &Options, name: &str) -> Result<CString> {
    cuda::start(options.device)?;
    let path = options.image(&format!("baseline-{name}"))?;
    let ptx = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(CString::new(ptx)?)
}

/// Like gpu-rt's, each launch is the first of a freshly loaded image.
fn one_launch(options: &Options, ptx: &CString, grid: Grid) -> Result<Duration> {
    let status = cuda::upload(&[0])?;
    options.median(|| {
        let module = Module::load(ptx)?;
        let kernel = module.kernel(c"start")?;
        let time = timed(|| {
            kernel.launch_and_wait(grid, status)?;
            // SAFETY: null means every stream. The driver prints through C's standard output.
            unsafe { libc::fflush(std::ptr::null_mut()) };
            Ok(())
        })?;
        expect_success(status).map(|()| time)
    })
}

fn expect_success(status: u64) -> Result<()> {
    let status = cuda::read(status)?;
    ensure!(status == 0, "the baseline failed with status {status}");
    Ok(())
}

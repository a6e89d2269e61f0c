//! The options that say what kind of image to make.

use clap::ValueEnum;
use gpu_rt_abi::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Startup {
    /// One kernel runs constructors, `main` and destructors
    Single,
    /// `_begin`, `_start` and `_end`, as in LLVM libc
    Split,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Build options", about = None, long_about = None)]
pub struct BuildOptions {
    /// The GPU to build for, such as sm_90 or gfx942 [default: the one present for `run` and
    /// `test`, else sm_70]
    #[arg(long, env = "GPU_RT_GPU")]
    pub gpu: Option<Gpu>,
    #[command(flatten)]
    pub image: ImageOptions,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ImageOptions {
    /// The kernels of a program [default: single]
    #[arg(long)]
    pub startup: Option<Startup>,
    /// Leave a library without the init and fini kernels that drivers run by themselves
    #[arg(long)]
    pub no_init_kernels: bool,
}

impl ImageOptions {
    /// The flags that give these options.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let split = (self.startup == Some(Startup::Split)).then_some("--startup=split");
        split.into_iter().chain(self.no_init_kernels.then_some("--no-init-kernels"))
    }

    pub fn for_linker(&self, gpu: Gpu) -> gpu_rt_link::Options {
        gpu_rt_link::Options {
            split: self.startup == Some(Startup::Split),
            init_kernels: !self.no_init_kernels,
            infers_address_spaces: crate::attempts::is_first(),
            save_ir: std::env::var_os("GPU_RT_SAVE_IR").map(Into::into),
            ..gpu_rt_link::Options::new(gpu)
        }
    }
}

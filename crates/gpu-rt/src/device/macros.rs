//! The parts of the attributes' output that differ between device and host.

/// Puts `$function` in an array. rustc emits statics in the order of their symbols, so the
/// section's name tells the linker where the entry stands in the source. It ends in the priority,
/// which is all that a stock linker reads.
#[doc(hidden)]
#[macro_export]
macro_rules! __array_entry {
    ($array:literal, $turn:literal, $what:literal, $name:ident, $priority:literal, $function:ident: $type:ty) => {
        #[used]
        #[unsafe(link_section = ::core::concat!(
            $array, ".rust|", $turn, "|", ::core::line!(), "|", ::core::column!(), "|", $what, "|",
            ::core::module_path!(), "::", ::core::stringify!($name), "|", ::core::file!(), ".", $priority
        ))]
        static __GPU_RT_ENTRY: $type = $function;
    };
}

/// Registers `$step` to clear, build and drop a shared object in each block.
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_entry {
    ($turn:literal, $name:ident, $priority:literal, $step:ident) => {
        $crate::__array_entry!(
            ".gpu_rt.block_array", $turn, "shared", $name, $priority,
            $step: extern "C" fn($crate::__private::SharedStep)
        );
    };
}

/// Gives `$item` a section that only a device has.
#[doc(hidden)]
#[macro_export]
macro_rules! __placed {
    ($section:literal, $item:item) => {
        #[unsafe(link_section = $section)]
        $item
    };
}

/// Defines a kernel, without the user's crate needing the unstable ABI.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_gpu_kernel)]
macro_rules! __kernel {
    ($name:literal, ($($parameters:tt)*), $body:expr) => {
        #[unsafe(export_name = $name)]
        extern "gpu-kernel" fn __gpu_rt_kernel($($parameters)*) {
            $crate::__private::run_kernel(|| $body)
        }
        // rustc names the first symbol that two items share, so this one carries the advice.
        #[unsafe(export_name = ::core::concat!("A_kernel_needs_its_own_name__rename_one__", $name))]
        extern "C" fn __gpu_rt_only_one() {}
    };
}

/// Marks the crate as one of tests, even if it has none.
#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    ($($on_host:ident)?) => {
        #[cfg(test)]
        const _: () = {
            extern crate test;
            #[used]
            #[unsafe(link_section = ".gpu_rt.tests.mark")]
            static __GPU_RT_MARK: u8 = 0;
        };
    };
}

/// Describes a test to the linker.
#[doc(hidden)]
#[macro_export]
macro_rules! __test {
    ($name:ident, $run:ident, $grid:ident, $timeout:literal, $ignore:literal, $reason:expr, $($panic:tt)*) => {
        let _ = ($run, $grid);
        #[cfg(test)]
        const _: () = {
            extern crate test;
            #[used]
            #[unsafe(link_section = ".gpu_rt.tests")]
            static __GPU_RT_TEST: test::TestDescAndFn = test::TestDescAndFn {
                testfn: test::TestFn {
                    run: $run,
                    timeout_milliseconds: $timeout,
                    blocks: $grid[0],
                    threads: $grid[1],
                },
                desc: test::TestDesc {
                    name: ::core::concat!(::core::module_path!(), "::", ::core::stringify!($name)),
                    ignore: $ignore,
                    ignore_message: $reason,
                    should_panic: test::ShouldPanic::$($panic)*,
                    ..test::TestDesc::BLANK
                },
            };
        };
    };
}

/// Unit tests run in place of a program's `main`, and rustc may define that name for them.
#[doc(hidden)]
#[macro_export]
macro_rules! __main_beside_tests {
    ($entry:ident, $main:item) => {
        let _ = $entry;
    };
}

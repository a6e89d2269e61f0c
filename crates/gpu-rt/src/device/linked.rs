//! What the linker knows about the whole program.
//!
//! gpu-rt's linker replaces each question here by its answer, so that the code around an unused
//! feature folds away. Under any other linker these weak definitions stand, and everything is kept.

macro_rules! questions {
    ($($(#[$doc:meta])* fn $name:ident() -> $type:ty = $default:expr;)*) => {$(
        $(#[$doc])*
        #[unsafe(export_name = concat!("__gpu_rt_", stringify!($name)))]
        #[linkage = "weak"]
        #[inline(never)]
        pub extern "C" fn $name() -> $type {
            $default
        }
    )*};
}

questions! {
    /// Whether the program runs as `_begin`, `_start` and `_end`.
    fn is_split() -> bool = false;
    /// Whether the image is a kernel library.
    fn is_library() -> bool = false;
    /// Whether the image holds tests.
    fn is_test() -> bool = false;
    /// Whether `.preinit_array` or `.init_array` has an entry.
    fn has_init() -> bool = true;
    /// Whether `.fini_array` has one.
    fn has_fini() -> bool = true;
    /// Whether there is a shared object.
    fn has_shared() -> bool = false;
    /// How many places register a static object's destructor.
    fn static_sites() -> u32 = 0;

    // `has_X` is true if a call to `uses_X` is left after optimisation.

    /// Marks `exit`, `abort`, a panic and their kin.
    fn uses_stop() -> () = ();
    fn has_stop() -> bool = true;
    /// Marks any registration.
    fn uses_registry() -> () = ();
    fn has_registry() -> bool = true;
    /// Marks a registration that may happen any number of times.
    fn uses_handlers() -> () = ();
    fn has_handlers() -> bool = true;
    /// Marks what picks entries by their handle: `__cxa_finalize` and `at_quick_exit`.
    fn uses_handles() -> () = ();
    fn has_handles() -> bool = true;
    /// Marks a shared object that is dropped.
    fn uses_shared_drop() -> () = ();
    fn has_shared_drop() -> bool = false;
    /// Marks printing.
    fn uses_output() -> () = ();
    /// Marks allocating.
    fn uses_heap() -> () = ();
}

const MANIFEST: &[u8] =
    br#"{"version":1,"features":"OUTPUT | HEAP | HANDLERS","dynamic_stack":true}"#;
const _: () = assert!(gpu_rt_abi::VERSION == 1);

/// The manifest under another linker. gpu-rt's writes an exact one, and reads in this name which
/// version of these questions the runtime asks.
#[unsafe(export_name = "__gpu_rt_runtime_1")]
#[unsafe(link_section = ".gpu_rt.manifest")]
static DEFAULT_MANIFEST: [u8; MANIFEST.len()] = *MANIFEST.first_chunk().unwrap();

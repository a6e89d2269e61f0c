//! The program's one registry, and where its entries live.

use super::protocol::registry::{Argument, Cursor, Entry, Function, Registry, Slots};
use super::{host, linked};
use core::mem::MaybeUninit;
use gpu_rt_abi::{HANDLER_BYTES, MAX_HANDLERS};

/// The handle of `at_quick_exit`'s entries. No object has this address.
pub const QUICK: usize = usize::MAX;

/// Run-time registrations that fit under someone else's host: the least that C allows.
const SPARE_SLOTS: u32 = 32;

const _: () = assert!(size_of::<Entry>() as u64 == HANDLER_BYTES);

/// The first slots. The linker adds one for each static object; the host provides the rest.
#[unsafe(export_name = "__gpu_rt_slots")]
#[linkage = "weak"]
static mut OWN_SLOTS: MaybeUninit<[Entry; SPARE_SLOTS as usize]> = MaybeUninit::zeroed();

#[unsafe(link_section = ".bss.gpu_rt")]
static REGISTRY: Registry<Storage> = Registry::new(Storage);

struct Storage;

impl Storage {
    #[inline(always)]
    fn slot(index: u32) -> *mut Entry {
        let own = SPARE_SLOTS + linked::static_sites();
        if !linked::has_handlers() || index < own {
            return (&raw mut OWN_SLOTS).cast::<Entry>().wrapping_add(index as usize);
        }
        // Only another linker, which counts no objects, leaves too few slots without a host.
        let Some(host) = host::get() else { core::intrinsics::abort() };
        (host.handlers.start as *mut Entry).wrapping_add((index - own) as usize)
    }
}

impl Slots for Storage {
    #[inline(always)]
    unsafe fn read(&self, index: u32) -> Entry {
        // SAFETY: the caller's promise.
        unsafe { Self::slot(index).read() }
    }

    #[inline(always)]
    unsafe fn write(&self, index: u32, entry: Entry) {
        // SAFETY: the caller's promise.
        unsafe { Self::slot(index).write(entry) }
    }
}

/// Registers a handler, if there is room. Calling it at exit must be sound.
#[inline]
pub unsafe fn register(function: Function, argument: Argument) -> bool {
    // SAFETY: the caller's promise.
    unsafe { register_with_handle(function, argument, 0) }
}

/// Likewise, for [`run_matching`] to find.
#[optimize(size)]
pub unsafe fn register_with_handle(function: Function, argument: Argument, handle: usize) -> bool {
    linked::uses_handlers();
    let fits = REGISTRY.admit(if host::get().is_some() { MAX_HANDLERS } else { SPARE_SLOTS });
    if fits {
        // SAFETY: it was admitted.
        unsafe { push(function, argument, handle) };
    }
    fits
}

/// Registers a static object's thunk, which always fits: the linker counts the calls to this.
///
/// # Safety
///
/// Each call must be reached at most once, and calling the thunk at exit must be sound.
#[unsafe(export_name = "__gpu_rt_register_static")]
#[linkage = "weak"]
#[unsafe(link_section = ".text.noinline")]
#[inline(never)]
pub unsafe extern "C" fn register_static(thunk: Function, argument: Argument, handle: usize) {
    // SAFETY: the linker has kept a slot for this call.
    unsafe { push(thunk, argument, handle) }
}

#[inline(always)]
unsafe fn push(function: Function, argument: Argument, handle: usize) {
    linked::uses_registry();
    let handle = if linked::has_handles() { handle } else { 0 };
    let entry = Entry { function: Some(function), argument, handle };
    // SAFETY: the caller has a slot, and only a program with handles takes from the middle.
    unsafe { REGISTRY.push(entry, linked::has_handles()) }
}

/// Runs the handlers of `exit` or of `quick_exit`, newest first. Only the finish calls this.
#[inline(always)]
pub fn run(quick: bool) {
    if !linked::has_registry() {
        return;
    }
    if linked::has_handles() {
        // SAFETY: the program is exiting.
        unsafe { run_matching(|handle| (handle == QUICK) == quick) };
    } else if !quick {
        // SAFETY: one thread is left, and sees every push.
        while let Some(Entry { function: Some(function), argument, .. }) = unsafe { REGISTRY.pop() }
        {
            // SAFETY: whoever registered it promised so.
            unsafe { function(argument) }
        }
    }
}

/// Runs the handlers whose handle is `wanted`, newest first. Their objects must be out of use,
/// and the program must have called [`linked::uses_handles`] somewhere.
#[inline(always)]
pub unsafe fn run_matching(wanted: impl Fn(usize) -> bool) {
    let mut cursor = Cursor::default();
    // SAFETY: the caller's promises.
    unsafe {
        while let Some(Entry { function: Some(function), argument, .. }) =
            REGISTRY.take(&wanted, &mut cursor)
        {
            function(argument);
        }
    }
}

//! loom's atomics, with the `const fn new` that the runtime's statics need.
//!
//! loom counts making an atomic as a write, which must come before any other thread's access. So
//! a model starts by making some zeroed words, and each atomic takes one when it is first used.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub use loom::sync::atomic::Ordering;

struct Word {
    atomic: loom::sync::atomic::AtomicU64,
    latest: Cell<u64>,
    /// No protocol lets two stores race, so loom is made to check that none do.
    stores: loom::cell::Cell<()>,
}

thread_local! {
    /// All of a model's threads run on the test's own.
    static UNUSED: RefCell<Vec<Rc<Word>>> = const { RefCell::new(Vec::new()) };
}

loom::thread_local! {
    /// What a thread has read since it last waited.
    static SEEN: RefCell<Vec<(Rc<Word>, u64)>> = RefCell::default();
}

pub fn clear_memory() {
    let word = |_| {
        Rc::new(Word {
            atomic: Default::default(),
            latest: Cell::new(0),
            stores: Default::default(),
        })
    };
    UNUSED.set((0..12).map(word).collect());
}

/// Skips the rounds of a spin loop that would read the same values again.
pub fn wait_for_change() {
    let seen = SEEN.with(RefCell::take);
    let changed = |(word, value): &(Rc<Word>, u64)| word.latest.get() != *value;
    // Waiting over a stale value leads to the same place as having read a newer one.
    if seen.last().is_some_and(changed) {
        loom::skip_branch();
    }
    if seen.iter().any(changed) {
        // After this, loom gives a newer value.
        loom::thread::yield_now();
    }
    super::waiting::until(move || seen.iter().any(changed));
}

macro_rules! atomics {
    ($($name:ident: $type:ty),*) => {$(
        #[derive(Default)]
        pub struct $name(OnceCell<Rc<Word>>);

        #[allow(clippy::unnecessary_cast)]
        impl $name {
            pub const fn new(value: $type) -> Self {
                assert!(value == 0, "the runtime's state starts as zero");
                Self(OnceCell::new())
            }

            fn word(&self) -> &Rc<Word> {
                self.0.get_or_init(|| UNUSED.with_borrow_mut(Vec::pop).expect("a word is left"))
            }

            fn saw(&self, value: u64) -> $type {
                SEEN.with(|seen| seen.borrow_mut().push((self.word().clone(), value)));
                value as $type
            }

            pub fn load(&self, order: Ordering) -> $type {
                self.saw(self.word().atomic.load(order))
            }

            /// loom leaves a store and a racing update in no order, so a lock could stay taken.
            pub fn store(&self, value: $type, order: Ordering) {
                self.word().stores.set(());
                self.word().atomic.swap(value as u64, order);
                self.word().latest.set(value as u64);
            }

            pub fn swap(&self, value: $type, order: Ordering) -> $type {
                let old = self.word().atomic.swap(value as u64, order);
                self.word().latest.set(value as u64);
                self.saw(old)
            }

            pub fn fetch_add(&self, value: $type, order: Ordering) -> $type {
                let old = self.word().atomic.fetch_add(value as u64, order);
                self.word().latest.set(old.wrapping_add(value as u64));
                old as $type
            }

            pub fn fetch_sub(&self, value: $type, order: Ordering) -> $type {
                self.fetch_add(value.wrapping_neg(), order)
            }

            pub fn compare_exchange(
                &self,
                old: $type,
                new: $type,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$type, $type> {
                let word = self.word();
                let result = word.atomic.compare_exchange(old as u64, new as u64, success, failure);
                result.map_err(|found| self.saw(found))?;
                word.latest.set(new as u64);
                Ok(old)
            }
        }
    )*};
}

atomics!(AtomicI32: i32, AtomicU32: u32, AtomicU64: u64);

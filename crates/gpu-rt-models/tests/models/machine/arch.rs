//! Wave operations with NVIDIA's rules, which are the weaker: lanes run by themselves between two
//! operations, and only `sync_lanes` orders memory.

use loom::sync::atomic::{AtomicU32, Ordering};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub type Lanes = u32;

struct Wave {
    /// What each lane has brought to each operation. loom does not see it, so it orders nothing.
    offers: Vec<RefCell<Vec<u32>>>,
    synced: AtomicU32,
}

pub struct Lane {
    wave: Rc<Wave>,
    index: u32,
}

loom::thread_local! {
    static LANE: OnceCell<Lane> = OnceCell::new();
}

pub fn wave(size: u32) -> impl Iterator<Item = Lane> {
    let offers = vec![RefCell::default(); size as usize];
    let wave = Rc::new(Wave { offers, synced: AtomicU32::new(0) });
    (0..size).map(move |index| Lane { wave: wave.clone(), index })
}

impl Lane {
    /// Makes the calling thread this lane.
    pub fn enter(self) {
        LANE.with(|lane| assert!(lane.set(self).is_ok()));
    }
}

fn here() -> (Rc<Wave>, u32) {
    LANE.with(|lane| lane.get().map(|lane| (lane.wave.clone(), lane.index)).expect("it is a lane"))
}

/// Waits for the whole wave, and gives each lane's `value`.
fn exchange(value: u32) -> Vec<u32> {
    let (wave, index) = here();
    let own = &wave.offers[index as usize];
    let round = own.borrow().len();
    own.borrow_mut().push(value);
    let offers = move || wave.offers.iter().map(|lane| lane.borrow().get(round).copied()).collect();
    let all: Rc<dyn Fn() -> Option<Vec<u32>>> = Rc::new(offers);
    let so_far = all.clone();
    super::waiting::until(move || so_far().is_some());
    all().expect("every lane has come")
}

pub fn lane_index() -> u32 {
    here().1
}

pub fn active_lanes() -> Lanes {
    (1 << here().0.offers.len()) - 1
}

pub fn count_below(lanes: Lanes) -> u32 {
    (lanes & ((1 << lane_index()) - 1)).count_ones()
}

pub unsafe fn ballot(_lanes: Lanes, vote: bool) -> Lanes {
    exchange(vote.into()).iter().rev().fold(0, |lanes, vote| lanes << 1 | vote)
}

pub unsafe fn read_first(_lanes: Lanes, value: u32) -> u32 {
    exchange(value)[0]
}

pub unsafe fn sync_lanes(lanes: Lanes) {
    if lanes.count_ones() > 1 {
        let (wave, _) = here();
        // An update reads the latest value, so the second sees what every lane released.
        wave.synced.fetch_add(1, Ordering::Release);
        exchange(0);
        wave.synced.fetch_add(1, Ordering::Acquire);
    }
}

pub fn reconverge() {}

pub fn in_place(work: impl FnOnce() -> bool) -> bool {
    work()
}

pub fn sleep(_nanoseconds: u32) {
    super::atomic::wait_for_change();
}

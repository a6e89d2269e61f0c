//! Lanes that happen to be at the same place, working as one.

use crate::arch::{self, Lanes};

/// The lanes that called [`Group::here`] together. They must all make the same calls on it, so
/// any branch between two calls has to rejoin.
#[derive(Clone, Copy)]
pub struct Group(Lanes);

impl Group {
    #[inline(always)]
    pub fn here() -> Self {
        Self(arch::active_lanes())
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// The caller's place in the group, from 0.
    #[inline(always)]
    pub fn rank(self) -> u32 {
        arch::count_below(self.0)
    }

    /// Orders each lane's earlier accesses before every lane's later ones.
    #[inline(always)]
    pub fn sync(self) {
        // SAFETY: the whole group is here.
        unsafe { arch::sync_lanes(self.0) }
    }

    /// Has one lane run `work` for all, after their earlier accesses, and gives each the result.
    #[inline(always)]
    pub fn once(self, work: impl FnOnce() -> u64) -> u64 {
        self.sync();
        let value = if self.rank() == 0 { work() } else { 0 };
        (self.first((value >> 32) as u32) as u64) << 32 | self.first(value as u32) as u64
    }

    /// The sum of `amount` over the lanes before the caller, and over the whole group.
    #[inline(always)]
    pub fn sums(self, amount: u32) -> (u32, u32) {
        let (mut before, mut total, mut bit) = (0, 0, 0);
        while self.ballot(amount >> bit != 0) != 0 {
            let lanes = self.ballot(amount >> bit & 1 != 0);
            before += arch::count_below(lanes) << bit;
            total += lanes.count_ones() << bit;
            bit += 1;
        }
        (before, total)
    }

    /// Those lanes whose `key` is the same as the first lane's, if the caller is one.
    #[inline(always)]
    pub fn like_first(self, key: u32) -> Option<Self> {
        let same = self.first(key) == key;
        let lanes = self.ballot(same);
        same.then_some(Self(lanes))
    }

    #[inline(always)]
    fn first(self, value: u32) -> u32 {
        // SAFETY: the whole group is here.
        unsafe { arch::read_first(self.0, value) }
    }

    #[inline(always)]
    fn ballot(self, vote: bool) -> Lanes {
        // SAFETY: the whole group is here.
        unsafe { arch::ballot(self.0, vote) }
    }
}

/// Calls `attempt` on each lane until it returns true there. In each round, one lane is told that
/// it is its turn.
///
/// A lane in lockstep cannot leave a loop before the others do, so whatever takes a lock must also
/// release it inside the loop. The turn rotates, since one lane may wait for a lock that another
/// holds further up its own stack.
#[inline(always)]
pub fn take_turns(mut attempt: impl FnMut(bool) -> bool) {
    let mut round = 0u32;
    loop {
        let chosen = choose_lane(round);
        round = chosen + 1;
        let my_turn = chosen == arch::lane_index();
        let done = arch::in_place(|| attempt(my_turn));
        // Without this, the compiler moves the work of a successful attempt out of the loop.
        arch::reconverge();
        if done {
            return;
        }
    }
}

/// One of the lanes that are here: the first from lane `from` on, going round.
#[inline(always)]
pub fn choose_lane(from: u32) -> u32 {
    let group = Group::here();
    let from = group.first(from);
    from.wrapping_add(group.0.rotate_right(from).trailing_zeros()) % Lanes::BITS
}

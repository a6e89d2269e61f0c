//! The results of votes, shuffles, matches and reductions.

use crate::memory::POISON;
use crate::ptx::code::Collective;
use crate::ptx::row::{Row, each, first};

const LOW: u64 = 0xffff_ffff;

fn with_predicate(value: u64, predicate: bool) -> u64 {
    u64::from(predicate) << 32 | value & LOW
}

/// What each of the `members` gets.
pub fn combine<R: Row>(collective: Collective, members: u32, values: &R, selectors: &R) -> R {
    let ballot = || members & R::lanes_where(|lane| values[lane] & 1 != 0);
    let all = each(members).map(|lane| values[lane]);
    let matching = |mask: u64, lane: usize| {
        members & R::lanes_where(|other| (values[other] ^ values[lane]) & mask == 0)
    };
    R::splat(match collective {
        Collective::Sync => 0,
        Collective::Ballot => ballot().into(),
        Collective::All => (ballot() == members).into(),
        Collective::Any => (ballot() != 0).into(),
        Collective::Uniform => [0, members].contains(&ballot()).into(),
        Collective::Add => all.fold(0, u64::wrapping_add),
        Collective::And => all.fold(u64::MAX, |a, b| a & b),
        Collective::Or => all.fold(0, |a, b| a | b),
        Collective::Xor => all.fold(0, |a, b| a ^ b),
        Collective::Min(ty) => all.min_by_key(|&value| ty.rank(value)).unwrap_or(0),
        Collective::Max(ty) => all.max_by_key(|&value| ty.rank(value)).unwrap_or(0),
        Collective::MatchAll(ty) => {
            let same = matching(ty.mask(), first(members)) == members;
            with_predicate(if same { members.into() } else { 0 }, same)
        }
        Collective::MatchAny(ty) => return R::from_fn(|lane| matching(ty.mask(), lane).into()),
        Collective::Elect => {
            let leader = first(members);
            return R::from_fn(|lane| with_predicate(leader as u64, lane == leader));
        }
        Collective::ShuffleUp
        | Collective::ShuffleDown
        | Collective::ShuffleButterfly
        | Collective::ShuffleIndex => {
            return R::from_fn(|lane| {
                let source = shuffle_source(collective, lane as i32, selectors[lane]);
                let from = source.unwrap_or(lane);
                let undefined = u64::from_ne_bytes([POISON; 8]);
                let value = if members >> from & 1 != 0 { values[from] } else { undefined };
                with_predicate(value, source.is_some())
            });
        }
    })
}

/// The lane to read from, if it is within the segment and the clamp.
fn shuffle_source(collective: Collective, lane: i32, selector: u64) -> Option<usize> {
    let [amount, clamp, segment] = [0, 32, 40].map(|shift| (selector >> shift) as i32 & 31);
    let bound = lane & segment | clamp & !segment;
    let source = match collective {
        Collective::ShuffleUp => return (lane - amount >= bound).then(|| (lane - amount) as usize),
        Collective::ShuffleDown => lane + amount,
        Collective::ShuffleButterfly => lane ^ amount,
        _ => lane & segment | amount & !segment,
    };
    (source <= bound).then_some(source as usize)
}

//! Applies a mask of lanes to rows, in forms that the compiler turns into vector instructions.

use std::array::from_fn;

use super::registers::{LANES, Row};

/// The lanes that one vector instruction of the host handles.
type Group = [u32; 8];

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = std::num::NonZero::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(lane as usize)
    })
}

/// A word of ones for each lane of a mask, and of zeros for each other.
#[inline(always)]
pub fn expand(mask: u64) -> impl Iterator<Item = Group> {
    #[repr(align(32))]
    struct Table([Group; 256]);
    static TABLE: Table = {
        let (mut table, mut at) = ([[0; 8]; 256], 0);
        while at < 256 * 8 {
            table[at / 8][at % 8] = ((at / 8 >> (at % 8) & 1) as u32).wrapping_neg();
            at += 1;
        }
        Table(table)
    };
    (0..LANES / 8).map(move |group| TABLE.0[usize::from((mask >> (8 * group)) as u8)])
}

/// Half a wave of 64, or all of it. Loops of unknown length vectorise better than unrolled ones.
#[inline(always)]
pub fn lanes_to_cover(mask: u64) -> usize {
    if mask >> 32 == 0 { 32 } else { LANES }
}

/// Copies the lanes of `mask`, in as many halves of a wave as both rows have.
#[inline(always)]
pub fn blend(into: &mut [u32], from: &[u32], mask: u64) {
    let rows = into.as_chunks_mut::<32>().0.iter_mut().zip(from.as_chunks::<32>().0);
    for ((into, from), mask) in rows.zip([mask as u32, (mask >> 32) as u32]) {
        if mask == u32::MAX {
            *into = *from;
        } else if mask != 0 {
            let groups = into.as_chunks_mut::<8>().0.iter_mut().zip(from.as_chunks::<8>().0);
            for ((into, &new), chosen) in groups.zip(expand(mask.into())) {
                let old = *into;
                *into = from_fn(|lane| new[lane] & chosen[lane] | old[lane] & !chosen[lane]);
            }
        }
    }
}

/// The least and the greatest value among some lanes.
#[inline(always)]
pub fn extremes(row: &Row, mask: u64) -> (u32, u32) {
    let mut chosen = [[0; 8]; LANES / 8];
    chosen.iter_mut().zip(expand(mask)).for_each(|(to, from)| *to = from);
    let lanes = row[..lanes_to_cover(mask)].iter().zip(chosen.as_flattened());
    lanes.fold((u32::MAX, 0), |(least, most), (value, chosen)| {
        (least.min(value | !chosen), most.max(value & chosen))
    })
}

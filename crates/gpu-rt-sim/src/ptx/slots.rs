//! Packs a function's thousands of registers into few slots, so that a warp's fit in the cache.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::code::{Code, Kind, NOWHERE, Slot};
use super::flow::Blocks;

/// The ops from the first that names a register to the last.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
    read_first: bool,
}

/// Shows each register that an op names, in order, and whether the op reads it.
fn visit(code: &mut Code, mut see: impl FnMut(u32, &mut Slot, bool)) {
    for (pc, op) in (0..).zip(&mut code.ops) {
        op.inputs.iter_mut().for_each(|slot| see(pc, slot, true));
        see(pc, &mut op.result, false);
        if let Kind::Call(call) | Kind::Swap128(_, call) = op.kind {
            let call = &mut code.calls[call as usize];
            call.arguments.iter_mut().for_each(|slot| see(pc, slot, true));
            call.results.iter_mut().for_each(|slot| see(pc, slot, false));
        }
    }
}

/// The stretches of code that backward jumps cover, in order, with those that overlap joined.
fn loops(code: &Code) -> Vec<(u32, u32)> {
    let mut loops: Vec<(u32, u32)> = Vec::new();
    for (pc, op) in (0..).zip(&code.ops) {
        if let Some(mut start) = code.exits(op).0.iter().copied().min().filter(|&to| to <= pc) {
            while let Some(inner) = loops.pop_if(|inner| inner.1 >= start) {
                start = start.min(inner.0);
            }
            loops.push((start, pc));
        }
    }
    loops
}

/// Renumbers the registers from `fixed` up.
pub fn pack(code: &mut Code, blocks: &Blocks, fixed: Slot) {
    let mut spans = vec![Span { first: NOWHERE, last: 0, read_first: false }; code.slots as usize];
    visit(code, |pc, &mut slot, reads| {
        let span = &mut spans[slot as usize];
        if span.first == NOWHERE {
            (span.first, span.read_first) = (pc, reads);
        }
        span.last = pc;
    });

    // A value that leaves its block can be live anywhere in the loops around its two ends.
    let loops = loops(code);
    let around = |pc: u32| {
        let found = loops.get(loops.partition_point(|&(_, end)| end < pc));
        found.copied().filter(|&(start, _)| start <= pc).unwrap_or((pc, pc))
    };
    let mut lives = Vec::new();
    for (slot, &Span { first, last, read_first }) in spans.iter().enumerate().skip(fixed as usize) {
        if first != NOWHERE {
            let stays = !read_first && blocks.of_op[first as usize] == blocks.of_op[last as usize];
            lives.push(if stays {
                (first, last, slot)
            } else {
                (around(first).0, around(last).1, slot)
            });
        }
    }
    lives.sort_unstable();

    let mut renamed: Vec<Slot> = (0..code.slots).collect();
    let (mut busy, mut free) = (BinaryHeap::new(), Vec::new());
    code.slots = fixed;
    for (first, last, old) in lives {
        while let Some(&Reverse((end, slot))) = busy.peek()
            && end < first
        {
            busy.pop();
            free.push(slot);
        }
        renamed[old] = free.pop().unwrap_or(code.slots);
        code.slots = code.slots.max(renamed[old] + 1);
        busy.push(Reverse((last, renamed[old])));
    }
    visit(code, |_, slot, _| *slot = renamed[*slot as usize]);
}

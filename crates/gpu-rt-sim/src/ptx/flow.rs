//! Finds where lanes that part at a branch meet again: at its immediate post-dominator.
//!
//! Paths that end in a trap, an exit or an endless loop never come back. They are left out, or one
//! bounds check in the arm of an `if` would keep its lanes apart until the function returns.

use super::code::{Code, Kind, NOWHERE};

/// A function's basic blocks.
pub struct Blocks {
    /// The first op of each.
    pub starts: Vec<u32>,
    /// For each op, its block.
    pub of_op: Vec<u32>,
}

impl Blocks {
    pub fn new(code: &Code) -> Self {
        let mut is_start = vec![false; code.ops.len() + 1];
        is_start[0] = true;
        for (pc, op) in code.ops.iter().enumerate() {
            let (targets, continues) = code.exits(op);
            targets.iter().for_each(|&target| is_start[target as usize] = true);
            is_start[pc + 1] |= !continues || !targets.is_empty();
        }
        let (mut starts, mut of_op) = (Vec::new(), Vec::with_capacity(code.ops.len()));
        for (pc, &is_start) in (0..).zip(&is_start[..code.ops.len()]) {
            starts.extend(is_start.then_some(pc));
            of_op.push(starts.len() as u32 - 1);
        }
        Self { starts, of_op }
    }

    fn last_op(&self, block: usize) -> usize {
        self.starts.get(block + 1).map_or(self.of_op.len(), |&next| next as usize) - 1
    }
}

type Graph = Vec<Vec<usize>>;

/// The blocks that `root` reaches and that were not yet `seen`, in postorder.
fn postorder(graph: &Graph, root: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut path) = (Vec::new(), vec![(root, 0)]);
    seen[root] = true;
    while let Some((block, next)) = path.pop() {
        let Some(&child) = graph[block].get(next) else {
            order.push(block);
            continue;
        };
        path.push((block, next + 1));
        if !std::mem::replace(&mut seen[child], true) {
            path.push((child, 0));
        }
    }
    order
}

/// The blocks at which paths end, most important first: the return, those that lead to a loop, and
/// the rest. Of two alike the further from the entry wins, since a failed check is closer to it than
/// the work that it guards.
fn ends(successors: &Graph) -> impl Iterator<Item = usize> {
    let mut order = postorder(successors, 0, &mut vec![false; successors.len()]);
    let (mut depth, mut done) = (vec![0; successors.len()], vec![false; successors.len()]);
    for &block in order.iter().rev() {
        done[block] = true;
        for &next in successors[block].iter().filter(|&&next| !done[next]) {
            depth[next] = depth[next].max(depth[block] + 1);
        }
    }
    let mut loops = vec![true; successors.len()];
    for &block in &order {
        loops[block] = successors[block].iter().any(|&next| loops[next]);
    }
    order.sort_by_key(|&block| std::cmp::Reverse((loops[block], depth[block])));
    std::iter::once(successors.len() - 1).chain(order)
}

/// Cooper, Harvey and Kennedy's iteration, on the reversed graph, once for each end.
fn post_dominators(successors: &Graph) -> Vec<Option<usize>> {
    let count = successors.len();
    let mut predecessors = vec![Vec::new(); count];
    for (block, nexts) in successors.iter().enumerate() {
        nexts.iter().for_each(|&next| predecessors[next].push(block));
    }
    let mut parent: Vec<Option<usize>> = vec![None; count];
    let (mut claimed, mut rank, mut end_of) = (vec![false; count], vec![0; count], vec![0; count]);
    for end in ends(successors) {
        if claimed[end] {
            continue;
        }
        let order = postorder(&predecessors, end, &mut claimed);
        for (number, &block) in order.iter().enumerate() {
            (rank[block], end_of[block]) = (number, end);
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in order.iter().rev().skip(1) {
                let known = |&next: &usize| {
                    claimed[next] && end_of[next] == end && (next == end || parent[next].is_some())
                };
                let meet = |mut a: usize, mut b: usize| {
                    while a != b {
                        let lower = if rank[a] < rank[b] { &mut a } else { &mut b };
                        *lower = parent[*lower].unwrap_or(end);
                    }
                    a
                };
                let common = successors[block].iter().copied().filter(known).reduce(meet);
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }
    }
    parent
}

/// Gives each branch its `join`.
pub fn find_joins(code: &mut Code, blocks: &Blocks) {
    let branches = |kind| matches!(kind, Kind::Branch { .. } | Kind::Switch { .. });
    if !code.ops.iter().any(|op| branches(op.kind)) {
        return;
    }
    let successors_of = |block| {
        let (targets, continues) = code.exits(&code.ops[blocks.last_op(block)]);
        let jumps = targets.iter().map(|&target| blocks.of_op[target as usize] as usize);
        jumps.chain(continues.then_some(block + 1)).collect()
    };
    let successors = (0..blocks.starts.len()).map(successors_of).collect();
    for (block, parent) in post_dominators(&successors).into_iter().enumerate() {
        if let Kind::Branch { join, .. } | Kind::Switch { join, .. } =
            &mut code.ops[blocks.last_op(block)].kind
        {
            *join = parent.map_or(NOWHERE, |parent| blocks.starts[parent]);
        }
    }
}

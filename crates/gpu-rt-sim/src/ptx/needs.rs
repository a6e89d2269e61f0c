//! Adds up the stack and the shared memory of a kernel and of all that it can call.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::module::Module;
use super::variable::{GRANULE, shared_index};

/// The stack that a call of a function takes, with all that it calls.
#[derive(Clone, Copy, Default)]
pub struct StackNeed {
    pub bytes: u64,
    /// Whether it may take more.
    pub dynamic: bool,
}

pub fn stack_needs(module: &Module) -> Vec<StackNeed> {
    // A function that is met while its own callees are being visited is recursive.
    const UNFINISHED: StackNeed = StackNeed { bytes: 0, dynamic: true };
    let mut needs = vec![None; module.functions.len()];
    let mut path: Vec<_> = module.entries.iter().map(|entry| (entry.function, false)).collect();
    while let Some((function, callees_done)) = path.pop() {
        let survey = &module.functions[function as usize].survey;
        if callees_done {
            let callees = survey.callees.iter().filter_map(|&callee| needs[callee as usize]);
            let deepest = callees.clone().map(|need: StackNeed| need.bytes).max().unwrap_or(0);
            let dynamic =
                survey.calls_indirectly || survey.allocates || callees.clone().any(|n| n.dynamic);
            let bytes = deepest.saturating_add(survey.frame.most_stack());
            needs[function as usize] = Some(StackNeed { bytes, dynamic });
        } else if needs[function as usize].is_none() {
            needs[function as usize] = Some(UNFINISHED);
            path.push((function, true));
            path.extend(survey.callees.iter().map(|&callee| (callee, false)));
        }
    }
    needs.into_iter().map(Option::unwrap_or_default).collect()
}

/// Where the shared variables that a kernel can reach lie in its block's memory.
#[derive(Default)]
pub struct SharedLayout {
    /// Pairs of an index into [`Module::shared`] and an offset.
    pub offsets: Vec<(usize, u64)>,
    pub size: u64,
}

impl SharedLayout {
    /// One for each of [`Module::entries`].
    pub fn of_kernels(module: &Module) -> Vec<Self> {
        let callable = module.functions.iter().filter(|function| !function.is_kernel);
        let behind_pointers: BTreeSet<_> =
            callable.flat_map(|function| function.survey.shared()).map(shared_index).collect();
        let of_kernel = |kernel: u32| {
            let (mut seen, mut used) = (FxHashSet::default(), BTreeSet::new());
            let mut pending = vec![kernel];
            while let Some(function) = pending.pop() {
                let survey = &module.functions[function as usize].survey;
                used.extend(survey.shared().map(shared_index));
                if survey.calls_indirectly || behind_pointers.is_empty() {
                    used.extend(&behind_pointers);
                    break;
                }
                pending.extend(survey.callees.iter().filter(|&&callee| seen.insert(callee)));
            }
            Self::place(used, module)
        };
        module.entries.iter().map(|entry| of_kernel(entry.function)).collect()
    }

    fn place(used: BTreeSet<usize>, module: &Module) -> Self {
        let mut layout = Self::default();
        for index in used {
            let variable = &module.shared[index];
            if let Some(size) = variable.size {
                let offset = layout.size.next_multiple_of(variable.align.into());
                layout.size = offset + u64::from(size).next_multiple_of(GRANULE);
                layout.offsets.push((index, offset));
            }
        }
        layout
    }
}

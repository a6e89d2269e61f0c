//! Proves that a wave is spinning: its state repeats exactly while memory stays the same.

use bytemuck::NoUninit;

use crate::isa::Wave;

/// Receives a wave's state, to record it or to compare it with the record.
pub struct State<'a>(Mode<'a>);

enum Mode<'a> {
    Recording(&'a mut Vec<u8>),
    /// What is left to match, or `None` after a difference.
    Comparing(Option<&'a [u8]>),
}

impl State<'_> {
    /// Whether the rest can be left out.
    pub fn differs(&self) -> bool {
        matches!(self.0, Mode::Comparing(None))
    }

    #[inline]
    pub fn add<T: NoUninit>(&mut self, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        match &mut self.0 {
            Mode::Recording(record) => record.extend_from_slice(bytes),
            Mode::Comparing(rest) => *rest = rest.and_then(|rest| rest.strip_prefix(bytes)),
        }
    }
}

/// Brent's cycle search over the states in which a wave ends its turns. Records are taken ever
/// more rarely and most comparisons end at the program counter, so a busy wave pays little.
#[derive(Default)]
pub struct CycleFinder {
    record: Vec<u8>,
    turns: u64,
    next_record: u64,
}

impl CycleFinder {
    /// Most quiet spells are short, and are not worth a record.
    const FIRST_RECORD: u64 = 2;

    pub fn reset(&mut self) {
        self.record.clear();
        self.turns = 0;
        self.next_record = Self::FIRST_RECORD;
    }

    /// Whether the wave has been in its present state since the last reset.
    pub fn repeats(&mut self, wave: &dyn Wave) -> bool {
        if !self.record.is_empty() {
            let mut state = State(Mode::Comparing(Some(&self.record)));
            wave.state(&mut state);
            if matches!(state.0, Mode::Comparing(Some([]))) {
                return true;
            }
        }
        self.turns += 1;
        if self.turns >= self.next_record {
            self.next_record = self.turns * 2;
            self.record.clear();
            wave.state(&mut State(Mode::Recording(&mut self.record)));
        }
        false
    }
}

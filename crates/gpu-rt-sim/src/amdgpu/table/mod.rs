//! Every instruction that the simulator knows: its opcode and name on each GPU, and its meaning.

use std::sync::LazyLock;

use super::decode::Part;
use super::exec::op::Handler;
use super::exec::value::{Function, Outcome, Type};
use super::target::Isa;

/// Rows of: the opcode on gfx942, that on gfx1100, the name or both names, and the meaning.
macro_rules! entries {
    ($($a:ident $($x:literal)?, $b:ident $($y:literal)?, $names:literal: $meaning:expr;)*) => {
        pub static ENTRIES: &[super::Entry] = &[$(super::Entry {
            opcodes: [(super::Encoding::$a, 0 $(| $x)?), (super::Encoding::$b, 0 $(| $y)?)],
            names: $names,
            meaning: $meaning,
        }),*];
    };
}

/// The meaning of an instruction that applies a function once. A `bool` is `SCC`.
macro_rules! scalar {
    ($function:expr) => {
        Meaning::of(&$function, |wave, op, _| lanewise::scalar(wave, op, $function))
    };
}

/// The meaning of one that applies a function in each active lane. A `bool` is the lane's bit of
/// a mask. A second function is for the `clamp` modifier.
macro_rules! lanes {
    ($function:expr) => {
        Meaning::of(&$function, |wave, op, turn| lanewise::vector(wave, op, turn, $function))
    };
    ($function:expr, $clamped:expr) => {
        Meaning { clamped: lanes!($clamped).run, ..lanes!($function) }
    };
}

mod division;
mod float;
mod integer;
mod memory;
pub mod modifiers;
mod numeric;
mod scalar;

/// A family of instructions with one layout and one range of opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Sop2,
    Sopk,
    Sop1,
    Sopc,
    Sopp,
    Smem,
    Vop2,
    Vop1,
    Vopc,
    Vop3p,
    Vopd,
    Ds,
    Flat,
    Mubuf,
    Vop3,
    /// In a table, for a GPU that lacks the instruction.
    No,
}

/// How an instruction's operands depart from what its encoding and its signature suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// It has no effect that the simulator models.
    Hint,
    /// Its 16-bit field goes to the handler.
    Immediate,
    Branch,
    /// A hardware register or a message is named by a field that goes to the handler.
    Named,
    /// Like [`Self::Named`], with a literal as the source.
    NamedLiteral,
    /// Starts or ends a stretch in which `v_mov_b32` is indexed by `M0`.
    IndexMode,
    /// It writes `EXEC` besides its result.
    UpdatesExec,
    /// The last source is the old value of the result.
    Accumulate,
    /// This source is a literal.
    Literal(usize),
    /// The last source is the opcode's low bits: less, equal, greater and unordered.
    Compare,
    /// The result is a scalar register.
    ToScalar,
    /// These of the result and the first source are accumulation registers.
    Accumulators(bool, bool),
    Swap,
    /// A move that is indexed by `M0`, as the bits of an index mode say.
    Indexed(u32),
    /// `op_sel` goes to the handler.
    PermuteRows,
    /// The function is applied to two halves, of a register or of a pair.
    Packed,
    /// Each half of the result comes from one source.
    PackedMove,
    /// Each source is 16 or 32 bits wide, and this part of the result is written.
    Mixed(Part),
    /// The halves of the first two sources are picked and negated, and then read together.
    FloatDot,
    /// `neg_lo` says which sources are signed, and goes to the handler as its last source.
    SignedDot,
    /// Moves this many bytes to this part of the result, extending the sign if told to.
    Load(u8, Part, bool),
    Store(u8, Part),
    /// Two accesses of this many bytes, at offsets in this unit.
    LoadTwo(u8, u16),
    StoreTwo(u8, u16),
}

#[derive(Clone, Copy)]
pub struct Meaning {
    /// Absent where the form says it all.
    pub run: Option<Handler>,
    pub clamped: Option<Handler>,
    pub sources: [Type; 4],
    pub result: Type,
    /// Whether it also gives a carry or a comparison.
    pub flag: bool,
    pub form: Form,
    /// Whether execution never goes on to the next instruction.
    pub leaves: bool,
}

impl Meaning {
    const fn bare(form: Form) -> Self {
        let (sources, result) = ([Type::None; 4], Type::None);
        Self { run: None, clamped: None, sources, result, flag: false, form, leaves: false }
    }

    const fn of<A, F: Function<A>>(_: &F, run: Handler) -> Self {
        Self { flag: F::Outcome::FLAG, ..Self::custom(F::Outcome::RESULT, &F::SOURCES, run) }
    }

    const fn custom(result: Type, types: &[Type], run: Handler) -> Self {
        let mut sources = [Type::None; 4];
        sources.split_at_mut(types.len()).0.copy_from_slice(types);
        Self { run: Some(run), sources, result, ..Self::bare(Form::Plain) }
    }

    const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn leaving(self) -> Self {
        Self { leaves: true, ..self }
    }

    pub fn source_count(&self) -> usize {
        self.sources.iter().take_while(|&&ty| ty != Type::None).count()
    }
}

const HINT: Meaning = Meaning::bare(Form::Hint);

pub struct Entry {
    opcodes: [(Encoding, u16); 2],
    names: &'static str,
    pub meaning: Meaning,
}

impl Entry {
    pub fn name(&self, isa: Isa) -> &'static str {
        let (first, second) = self.names.split_once(' ').unwrap_or((self.names, self.names));
        [first, second][isa as usize]
    }
}

/// Only the last encoding has more opcodes than this.
const OPCODES: usize = 256;

fn index(isa: Isa) -> Vec<Option<&'static Entry>> {
    let mut index = vec![None; Encoding::Vop3 as usize * OPCODES + 1024];
    let tables = [scalar::ENTRIES, integer::ENTRIES, float::ENTRIES, memory::ENTRIES];
    for entry in tables.into_iter().flatten() {
        let (encoding, opcode) = entry.opcodes[isa as usize];
        if encoding != Encoding::No {
            let taken = index[encoding as usize * OPCODES + usize::from(opcode)].replace(entry);
            assert!(taken.is_none(), "{} has another instruction's opcode", entry.names);
        }
    }
    index
}

pub fn find(isa: Isa, encoding: Encoding, opcode: u32) -> Option<&'static Entry> {
    static INDEXES: [LazyLock<Vec<Option<&Entry>>>; 2] =
        [LazyLock::new(|| index(Isa::Gfx942)), LazyLock::new(|| index(Isa::Gfx1100))];
    INDEXES[isa as usize][encoding as usize * OPCODES + opcode as usize]
}

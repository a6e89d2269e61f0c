//! A function in the form that warps execute.

use super::alu::Alu;
use super::declaration::Signature;
use super::driver::Service;
use super::types::{Space, Type};
use crate::FaultKind;

/// The number of a register within its function's frame.
pub type Slot = u32;

/// Holds [`Op::constant`] while an op executes. Results that nobody wants are written here too.
pub const CONSTANT: Slot = 0;
/// Holds the caller's function and the place of its call.
pub const LINK: Slot = 1;
/// Holds the local address of the function's variables.
pub const FRAME_POINTER: Slot = 2;
/// Holds the local address at which the thread's stack ends for now.
pub const STACK_POINTER: Slot = 3;
/// The results start here, and the parameters follow them.
pub const FIRST_RESULT: Slot = 4;

/// Stands for a place that no lane reaches.
pub const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// For each op, the line of PTX that it comes from.
    pub lines: Vec<u32>,
    pub slots: u32,
    pub calls: Vec<Call>,
    /// Each makes an atomic's new value from the old one and the two operands.
    pub updates: Vec<Alu>,
    pub tables: Vec<Vec<u32>>,
    pub faults: Vec<FaultKind>,
}

/// An instruction, or one step of one.
#[derive(Clone, Copy)]
pub struct Op {
    pub kind: Kind,
    pub result: Slot,
    pub inputs: [Slot; 3],
    pub constant: u64,
    pub has_constant: bool,
    /// Whether an instruction starts here. Turns end only between instructions.
    pub is_first: bool,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Compute(Alu),
    /// Takes an address.
    Load(Transfer),
    /// Takes an address and a value.
    Store(Transfer),
    /// Takes an address and two values, and names one of [`Code::updates`].
    Atomic(Transfer, u32),
    /// Takes an address, and names one of [`Code::calls`], which holds the halves of the values:
    /// the one to expect, if any, and then the new one.
    Swap128(Transfer, u32),
    Jump(u32),
    /// Jumps if its predicate equals `when`. Lanes that part here meet again at `join`.
    Branch {
        target: u32,
        when: bool,
        join: u32,
    },
    /// Takes an index into one of [`Code::tables`].
    Switch {
        table: u32,
        join: u32,
    },
    /// Takes the callee's address, and names one of [`Code::calls`].
    Call(u32),
    /// A function has one, as its last op.
    Return,
    Exit,
    /// Takes a size and an alignment.
    Alloca,
    /// Takes an earlier stack pointer.
    RestoreStack,
    Special(Special),
    /// Takes a generic address.
    IsIn(Space),
    /// Takes the member mask, a value, and for a shuffle the lane and clamp in one.
    Collective(Collective),
    /// Takes the barrier's number, a count of threads or 0, and a vote. Gives the number of
    /// threads in the high half and of true votes in the low half.
    Barrier {
        aligned: bool,
        waits: bool,
    },
    Driver(Service),
    Sleep,
    /// Memory is sequentially consistent here, so this is what a fence becomes.
    Nothing,
    Trap,
    /// Follows a call of a function that must not return.
    Unreachable,
    /// Text that could not be lowered. Names one of [`Code::faults`].
    Refused(u32),
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub space: Space,
    pub ty: Type,
    /// More than the type's size for the first element of a vector.
    pub align: u8,
    pub order: Order,
    pub offset: i32,
}

impl Transfer {
    #[inline(always)]
    pub fn is_aligned(&self, address: u64) -> bool {
        address & (u64::from(self.align) - 1) == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Weak,
    Volatile,
    Atomic,
}

#[derive(Default)]
pub struct Call {
    pub signature: Signature,
    pub results: Vec<Slot>,
    pub arguments: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub enum Special {
    Thread(u8),
    BlockSize(u8),
    Block(u8),
    GridSize(u8),
    Lane,
    Warp,
    ActiveMask,
    Clock,
    DynamicShared,
    TotalShared,
    /// The address of the kernel's parameters.
    Parameters,
}

/// What the lanes of a warp do together. A predicate result is bit 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Sync,
    Ballot,
    All,
    Any,
    Uniform,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    ShuffleIndex,
    MatchAny(Type),
    MatchAll(Type),
    Add,
    Min(Type),
    Max(Type),
    And,
    Or,
    Xor,
    Elect,
}

impl Code {
    /// The places that an op can jump to, and whether it can also go on to the next.
    pub fn exits<'a>(&'a self, op: &'a Op) -> (&'a [u32], bool) {
        match &op.kind {
            Kind::Jump(target) => (std::slice::from_ref(target), false),
            Kind::Branch { target, .. } => (std::slice::from_ref(target), true),
            Kind::Switch { table, .. } => (&self.tables[*table as usize], false),
            Kind::Return | Kind::Exit | Kind::Trap | Kind::Unreachable | Kind::Refused(_) => {
                (&[], false)
            }
            _ => (&[], true),
        }
    }
}

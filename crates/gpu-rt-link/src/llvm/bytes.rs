//! Reads a constant that rustc has laid out: a packed struct of byte strings and pointers.

use super::{Module, TypeKind, Value, ValueKind};

#[derive(Default)]
pub struct Bytes {
    /// With zeros for pointers and for padding.
    data: Vec<u8>,
    /// By ascending offset.
    pointers: Vec<(usize, Value)>,
}

impl Bytes {
    /// The content of the variable that `pointer` points to the start of.
    pub fn at(pointer: Value) -> Option<Self> {
        let variable = Some(pointer.without_casts()).filter(|value| value.is_variable())?;
        let mut bytes = Self::default();
        bytes.push(variable.module(), variable.initializer()?);
        Some(bytes)
    }

    fn push(&mut self, module: Module, part: Value) {
        let end = self.data.len() + module.size_of(part.ty()) as usize;
        if part.kind() == ValueKind::LLVMConstantDataArrayValueKind {
            let mut length = 0;
            let start = llvm!(LLVMGetAsString(part.0, &mut length));
            // SAFETY: LLVM gave this pointer and length.
            self.data.extend(unsafe { std::slice::from_raw_parts(start.cast::<u8>(), length) });
        } else if part.ty().kind() == TypeKind::LLVMPointerTypeKind {
            self.pointers.push((self.data.len(), part));
        } else {
            part.operands().for_each(|field| self.push(module, field));
        }
        self.data.resize(end, 0);
    }

    pub fn array<const N: usize>(&self, offset: usize) -> Option<[u8; N]> {
        self.data.get(offset..)?.first_chunk().copied()
    }

    pub fn pointer(&self, offset: usize) -> Option<Value> {
        let index = self.pointers.binary_search_by_key(&offset, |&(offset, _)| offset).ok()?;
        Some(self.pointers[index].1)
    }

    /// The first `length` bytes.
    pub fn text(&self, length: usize) -> Option<String> {
        str::from_utf8(self.data.get(..length)?).ok().map(String::from)
    }
}

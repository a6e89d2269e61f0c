//! Types, and the constants that are made from them.

use super::sys::*;
use super::{Context, TypeKind, Value};
use std::ptr::null_mut;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Context {
    pub fn void(self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.0)))
    }

    pub fn integer(self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.0, bits)))
    }

    pub fn pointer(self, space: u32) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.0, space)))
    }

    pub fn bytes(self, bytes: &[u8]) -> Value {
        Value(llvm!(LLVMConstStringInContext2(self.0, bytes.as_ptr().cast(), bytes.len(), 1)))
    }

    /// A constant struct without padding.
    pub fn packed(self, fields: &[Value]) -> Value {
        Value(llvm!(LLVMConstStructInContext(self.0, Value::list(fields), fields.len() as u32, 1)))
    }
}

impl Type {
    pub fn context(self) -> Context {
        Context(llvm!(LLVMGetTypeContext(self.0)))
    }

    pub fn kind(self) -> TypeKind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    /// The address space, if this is a pointer.
    pub fn space(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMPointerTypeKind)
            .then(|| llvm!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// The width, if this is an integer.
    pub fn bits(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMIntegerTypeKind).then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::LLVMVoidTypeKind
    }

    pub fn array(self, length: u64) -> Self {
        Self(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// The type of a function that returns this one.
    pub fn function(self, parameters: &[Self]) -> Self {
        let list = parameters.as_ptr().cast_mut().cast();
        Self(llvm!(LLVMFunctionType(self.0, list, parameters.len() as u32, 0)))
    }

    /// This function type, with other parameters.
    pub fn with_parameters(self, parameters: &[Self]) -> Self {
        let (list, more) =
            (parameters.as_ptr().cast_mut().cast(), llvm!(LLVMIsFunctionVarArg(self.0)));
        Self(llvm!(LLVMFunctionType(self.result().0, list, parameters.len() as u32, more)))
    }

    pub fn result(self) -> Self {
        Self(llvm!(LLVMGetReturnType(self.0)))
    }

    pub fn parameters(self) -> Vec<Self> {
        let mut types = vec![Self(null_mut()); llvm!(LLVMCountParamTypes(self.0)) as usize];
        llvm!(LLVMGetParamTypes(self.0, types.as_mut_ptr().cast()));
        types
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(llvm!(LLVMGetUndef(self.0)))
    }

    pub fn number(self, number: u64) -> Value {
        Value(llvm!(LLVMConstInt(self.0, number, 0)))
    }

    /// A constant array of elements of this type.
    pub fn array_of(self, elements: &[Value]) -> Value {
        Value(llvm!(LLVMConstArray2(self.0, Value::list(elements), elements.len() as u64)))
    }

    /// Inline assembly of this function type, which the optimiser leaves where it is.
    pub fn assembly(self, text: &str, constraints: &str) -> Value {
        Value(llvm!(LLVMGetInlineAsm(
            self.0,
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            1,
            0,
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0,
        )))
    }
}

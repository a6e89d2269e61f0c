//! Functions, variables and aliases.

use super::context::attribute_kind;
use super::value::chain;
use super::{Linkage, Module, Type, Value, ValueKind, c_string, copied};
use llvm_sys::prelude::LLVMAttributeRef;
use llvm_sys::{LLVMAttributeFunctionIndex as WHOLE_FUNCTION, LLVMCallConv, LLVMVisibility};
use std::ptr::null_mut;

impl Value {
    pub fn module(self) -> Module {
        Module(llvm!(LLVMGetGlobalParent(self.0)))
    }

    /// A function's signature, or the type of a variable's content.
    pub fn content_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    /// Whether this module has the definition, and not merely a copy for inlining.
    pub fn is_defined(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) == 0
            && self.linkage() != Linkage::LLVMAvailableExternallyLinkage
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.0, linkage));
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn make_local(self) {
        if !self.is_local() {
            self.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }

    /// Lets the host find this by name, and nothing replace it.
    pub fn export(self) {
        self.set_linkage(Linkage::LLVMExternalLinkage);
        llvm!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMProtectedVisibility));
    }

    /// Keeps this inside the image, but lets its users assume nothing of its machine code.
    pub fn make_inexact(self) {
        self.set_linkage(Linkage::LLVMWeakODRLinkage);
        llvm!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMHiddenVisibility));
    }

    pub fn leave_comdat(self) {
        if self.kind() != ValueKind::LLVMGlobalAliasValueKind {
            llvm!(LLVMSetComdat(self.0, null_mut()));
        }
    }

    pub fn section(self) -> String {
        copied(llvm!(LLVMGetSection(self.0)))
    }

    pub fn set_section(self, section: &str) {
        llvm!(LLVMSetSection(self.0, c_string(section).as_ptr()));
    }

    /// Of a global, a load, a store or an atomic. 0 is the type's own.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.0))
    }

    pub fn set_alignment(self, bytes: u32) {
        llvm!(LLVMSetAlignment(self.0, bytes));
    }

    pub fn initializer(self) -> Option<Self> {
        Self::new(llvm!(LLVMGetInitializer(self.0)))
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn set_read_only(self, read_only: bool) {
        llvm!(LLVMSetGlobalConstant(self.0, read_only.into()));
    }

    /// Stops the optimiser from trusting the initialiser.
    pub fn set_written_by_host(self) {
        llvm!(LLVMSetExternallyInitialized(self.0, 1));
    }

    /// Gives this global's uses and name to `new`, and erases it.
    pub fn replace_global(self, new: Self) {
        let name = self.name().into_owned();
        self.replace_uses(new.cast(self.ty()));
        self.erase();
        new.set_name(&name);
    }

    /// Of a global or an instruction that nothing uses.
    pub fn erase(self) {
        match self.kind() {
            ValueKind::LLVMFunctionValueKind => llvm!(LLVMDeleteFunction(self.0)),
            ValueKind::LLVMGlobalVariableValueKind => llvm!(LLVMDeleteGlobal(self.0)),
            ValueKind::LLVMInstructionValueKind => llvm!(LLVMInstructionEraseFromParent(self.0)),
            _ => unreachable!("LLVM's C API erases no other kind of value"),
        }
    }

    pub fn is_kernel(self) -> bool {
        const KERNELS: [u32; 2] = [
            LLVMCallConv::LLVMPTXKernelCallConv as u32,
            LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32,
        ];
        self.is_function() && KERNELS.contains(&self.calling_convention())
    }

    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.0))
    }

    pub fn is_intrinsic(self) -> bool {
        self.is_function() && self.name().starts_with("llvm.")
    }

    pub fn parameters(self) -> Vec<Self> {
        (0..llvm!(LLVMCountParams(self.0)))
            .map(|index| Self(llvm!(LLVMGetParam(self.0, index))))
            .collect()
    }

    pub fn instructions(self) -> impl Iterator<Item = Self> {
        chain(llvm!(LLVMGetFirstBasicBlock(self.0)), |block| llvm!(LLVMGetNextBasicBlock(block)))
            .flat_map(|block| {
                chain(llvm!(LLVMGetFirstInstruction(block)), |this| {
                    llvm!(LLVMGetNextInstruction(this))
                })
            })
            .map(Self)
    }

    /// The instructions that call this function by name.
    pub fn calls(self) -> Vec<Self> {
        self.users().filter(|user| user.callee() == Some(self)).collect()
    }

    /// Of a function or a call.
    pub fn add_attribute(self, name: &str) {
        self.add_numbered_attribute(name, 0);
    }

    pub fn add_numbered_attribute(self, name: &str, number: u64) {
        self.attach(self.context().attribute(name, number));
    }

    fn attach(self, attribute: LLVMAttributeRef) {
        if self.is_function() {
            llvm!(LLVMAddAttributeAtIndex(self.0, WHOLE_FUNCTION, attribute));
        } else {
            llvm!(LLVMAddCallSiteAttribute(self.0, WHOLE_FUNCTION, attribute));
        }
    }

    /// Of a function.
    pub fn has_attribute(self, name: &str) -> bool {
        !llvm!(LLVMGetEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, attribute_kind(name))).is_null()
    }

    /// Of a function or a call.
    pub fn remove_attribute(self, name: &str) {
        if self.is_function() {
            llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, attribute_kind(name)));
        } else {
            llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, WHOLE_FUNCTION, attribute_kind(name)));
        }
    }

    /// Has the optimiser inline this function, whatever the compiler asked for.
    pub fn always_inline(self) {
        self.calls().into_iter().chain([self]).for_each(|value| value.remove_attribute("noinline"));
        self.add_attribute("alwaysinline");
    }

    /// Sets a function's or a call's attribute of the form `"key"="text"`.
    pub fn set_text_attribute(self, key: &str, text: &str) {
        let (key_length, length) = (key.len() as u32, text.len() as u32);
        let attribute = llvm!(LLVMCreateStringAttribute(
            self.context().0,
            key.as_ptr().cast(),
            key_length,
            text.as_ptr().cast(),
            length,
        ));
        self.attach(attribute);
    }

    pub fn text_attribute(self, key: &str) -> Option<String> {
        let attribute = llvm!(LLVMGetStringAttributeAtIndex(
            self.0,
            WHOLE_FUNCTION,
            key.as_ptr().cast(),
            key.len() as u32
        ));
        let mut length = 0;
        let start = (!attribute.is_null())
            .then(|| llvm!(LLVMGetStringAttributeValue(attribute, &mut length)))?;
        Some(super::borrowed(start, length as usize).into())
    }

    pub fn remove_text_attribute(self, key: &str) {
        llvm!(LLVMRemoveStringAttributeAtIndex(
            self.0,
            WHOLE_FUNCTION,
            key.as_ptr().cast(),
            key.len() as u32
        ));
    }

    /// The type that a function or a call returns through its first parameter.
    pub fn returned_in_memory(self) -> Option<Type> {
        let attribute = match self.is_function() {
            true => llvm!(LLVMGetEnumAttributeAtIndex(self.0, 1, attribute_kind("sret"))),
            false => llvm!(LLVMGetCallSiteEnumAttribute(self.0, 1, attribute_kind("sret"))),
        };
        (!attribute.is_null()).then(|| Type(llvm!(LLVMGetTypeAttributeValue(attribute))))
    }

    pub fn is_thread_local(self) -> bool {
        self.is_variable() && llvm!(LLVMIsThreadLocal(self.0)) != 0
    }

    pub fn is_written_by_host(self) -> bool {
        llvm!(LLVMIsExternallyInitialized(self.0)) != 0
    }
}

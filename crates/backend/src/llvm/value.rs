//! Values in general, and functions and variables.

use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::null_mut;

use llvm_sys::LLVMValueKind::{self, *};
use llvm_sys::LLVMVisibility;
use llvm_sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Linkage, Session, Type, lent_text, list};

/// It must not be used after it is deleted, which a pass or the linker may do. Keep names across those.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'s>(pub(super) LLVMValueRef, PhantomData<&'s Session>);

impl<'s> Value<'s> {
    pub fn name(self) -> String {
        lent_text(|length: &mut usize| ffi!(LLVMGetValueName2(self.0, length)))
    }

    /// LLVM adds a suffix if the name is taken.
    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn type_of(self) -> Type<'s> {
        Type::new(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn is_function(self) -> bool {
        self.kind() == LLVMFunctionValueKind
    }

    pub fn is_variable(self) -> bool {
        self.kind() == LLVMGlobalVariableValueKind
    }

    pub fn is_inline_assembly(self) -> bool {
        self.kind() == LLVMInlineAsmValueKind
    }

    pub fn is_constant(self) -> bool {
        ffi!(LLVMIsConstant(self.0)) != 0
    }

    /// Whether it is a constant that is made of other constants.
    pub fn is_compound_constant(self) -> bool {
        matches!(
            self.kind(),
            LLVMConstantExprValueKind
                | LLVMConstantArrayValueKind
                | LLVMConstantStructValueKind
                | LLVMConstantVectorValueKind
        )
    }

    pub fn as_integer(self) -> Option<u64> {
        (self.kind() == LLVMConstantIntValueKind).then(|| ffi!(LLVMConstIntGetZExtValue(self.0)))
    }

    pub fn as_signed(self) -> Option<i64> {
        let is_narrow = self.type_of().is_integer() && ffi!(LLVMGetIntTypeWidth(LLVMTypeOf(self.0))) <= 64;
        (is_narrow && self.kind() == LLVMConstantIntValueKind).then(|| ffi!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// Whether it is a constant real, or a vector of them, and no NaN.
    pub fn is_constant_number(self) -> bool {
        self.has_only_reals(|value| !value.is_nan())
    }

    /// Whether it is what a sum of reals starts from.
    pub fn is_negative_zeros(self) -> bool {
        self.kind() != LLVMPoisonValueKind
            && self.has_only_reals(|value| value == 0.0 && value.is_sign_negative())
    }

    /// Poison may be any value.
    fn has_only_reals(self, test: fn(f64) -> bool) -> bool {
        match self.kind() {
            LLVMConstantDataVectorValueKind | LLVMConstantVectorValueKind => (0..self.type_of().lanes())
                .all(|lane| Value::new(ffi!(LLVMGetAggregateElement(self.0, lane))).has_only_reals(test)),
            LLVMConstantAggregateZeroValueKind => test(0.0),
            LLVMPoisonValueKind => true,
            _ => self.as_real().is_some_and(test),
        }
    }

    /// A constant vector.
    pub fn vector_of(lanes: &[Value<'s>]) -> Value<'s> {
        let (lanes, count) = Value::raw_list(lanes);
        Value::new(ffi!(LLVMConstVector(lanes, count)))
    }

    pub fn as_real(self) -> Option<f64> {
        (self.kind() == LLVMConstantFPValueKind).then(|| ffi!(LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// The text in a variable that holds a string literal.
    pub fn literal_text(self) -> Option<String> {
        let array = self.is_variable().then(|| self.initializer())??;
        let is_text =
            array.kind() == LLVMConstantDataArrayValueKind && ffi!(LLVMIsConstantString(array.0)) != 0;
        let text = is_text.then(|| lent_text(|length: &mut usize| ffi!(LLVMGetAsString(array.0, length))))?;
        Some(text.trim_end_matches('\0').to_owned())
    }

    pub fn operands(self) -> Vec<Value<'s>> {
        let count = if ffi!(LLVMIsAUser(self.0)).is_null() { 0 } else { ffi!(LLVMGetNumOperands(self.0)) };
        (0..count as u32).filter_map(|index| Value::optional(ffi!(LLVMGetOperand(self.0, index)))).collect()
    }

    pub fn users(self) -> Vec<Value<'s>> {
        let uses = list(ffi!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.map(|used| Value::new(ffi!(LLVMGetUser(used)))).collect()
    }

    pub fn replace_uses(self, new: Value<'s>) {
        ffi!(LLVMReplaceAllUsesWith(self.0, new.0));
    }

    /// For an unused instruction, function or variable.
    pub fn delete(self) {
        match self.kind() {
            LLVMInstructionValueKind => ffi!(LLVMInstructionEraseFromParent(self.0)),
            LLVMFunctionValueKind => ffi!(LLVMDeleteFunction(self.0)),
            LLVMGlobalIFuncValueKind => ffi!(LLVMEraseGlobalIFunc(self.0)),
            _ => ffi!(LLVMDeleteGlobal(self.0)),
        }
    }

    pub(super) fn new(raw: LLVMValueRef) -> Value<'s> {
        Value(raw, PhantomData)
    }

    pub(super) fn optional(raw: LLVMValueRef) -> Option<Value<'s>> {
        (!raw.is_null()).then(|| Value::new(raw))
    }

    /// As the C API takes a list. It only reads it.
    pub(super) fn raw_list(values: &[Value<'s>]) -> (*mut LLVMValueRef, u32) {
        (values.as_ptr().cast_mut().cast(), values.len() as u32)
    }

    pub(super) fn kind(self) -> LLVMValueKind {
        ffi!(LLVMGetValueKind(self.0))
    }
}

/// For functions and variables.
impl<'s> Value<'s> {
    /// A function's signature, or the type that a variable holds.
    pub fn contents(self) -> Type<'s> {
        Type::new(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    pub fn linkage(self) -> Linkage {
        ffi!(LLVMGetLinkage(self.0))
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn set_linkage(self, linkage: Linkage) {
        ffi!(LLVMSetLinkage(self.0, linkage));
    }

    /// Keeps the symbol within its program or shared library.
    pub fn hide(self) {
        ffi!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMHiddenVisibility));
    }

    /// Puts it in the group that the linker keeps or drops together with `leader`, or in none.
    pub fn set_group(self, leader: Option<Value<'s>>) {
        ffi!(LLVMSetComdat(self.0, leader.map_or(null_mut(), |leader| LLVMGetComdat(leader.0))));
    }

    pub fn is_in_section(self, name: &str) -> bool {
        let section = ffi!(LLVMGetSection(self.0));
        !section.is_null() && ffi!(std::ffi::CStr::from_ptr(section)).to_bytes() == name.as_bytes()
    }

    pub fn set_section(self, name: &str) {
        let name = CString::new(name).unwrap_or_default();
        ffi!(LLVMSetSection(self.0, name.as_ptr()));
    }

    pub fn address_space(self) -> u32 {
        ffi!(LLVMGetPointerAddressSpace(LLVMTypeOf(self.0)))
    }
}

/// For variables.
impl<'s> Value<'s> {
    pub fn initializer(self) -> Option<Value<'s>> {
        Value::optional(ffi!(LLVMGetInitializer(self.0)))
    }

    pub fn set_initializer(self, contents: Option<Value<'s>>) {
        ffi!(LLVMSetInitializer(self.0, contents.map_or(null_mut(), |contents| contents.0)));
    }

    pub fn is_read_only(self) -> bool {
        ffi!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn make_constant(self) {
        ffi!(LLVMSetGlobalConstant(self.0, 1));
    }

    pub fn is_thread_local(self) -> bool {
        ffi!(LLVMIsThreadLocal(self.0)) != 0
    }

    pub fn make_thread_local(self) {
        ffi!(LLVMSetThreadLocal(self.0, 1));
    }

    /// Stops the optimiser from taking the initialiser for the value.
    pub fn make_externally_initialized(self) {
        ffi!(LLVMSetExternallyInitialized(self.0, 1));
    }
}

/// For functions.
impl<'s> Value<'s> {
    pub fn parameters(self) -> Vec<Value<'s>> {
        list(ffi!(LLVMGetFirstParam(self.0)), LLVMGetNextParam).map(Value::new).collect()
    }

    /// In order, and as they stand now.
    pub fn instructions(self) -> Vec<Value<'s>> {
        self.blocks().into_iter().flat_map(|block| block.first_instruction().rest_of_block()).collect()
    }

    pub fn drop_personality(self) {
        ffi!(LLVMSetPersonalityFn(self.0, null_mut()));
    }

    pub fn make_ptx_kernel(self) {
        ffi!(LLVMSetFunctionCallConv(self.0, llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32));
    }
}

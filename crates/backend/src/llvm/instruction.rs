//! Inspecting and changing instructions.

use llvm_sys::LLVMValueKind::LLVMInstructionValueKind;
use llvm_sys::core::*;
use llvm_sys::{LLVMFastMathFlags, LLVMOpcode::*};

use super::{Opcode, Ordering, Type, Value};

impl<'s> Value<'s> {
    /// `None` unless it is an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        (self.kind() == LLVMInstructionValueKind).then(|| ffi!(LLVMGetInstructionOpcode(self.0)))
    }

    /// `None` unless it is a call.
    pub fn callee(self) -> Option<Value<'s>> {
        matches!(self.opcode()?, LLVMCall | LLVMInvoke | LLVMCallBr)
            .then(|| Value::new(ffi!(LLVMGetCalledValue(self.0))))
    }

    /// What it calls, without the last type in the name: `llvm.minimumnum.v8f64` gives `minimumnum`.
    pub fn intrinsic(self) -> Option<String> {
        Some(self.callee()?.name().strip_prefix("llvm.")?.rsplit_once('.')?.0.to_owned())
    }

    /// The calls of a function.
    pub fn calls(self) -> Vec<Value<'s>> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// What an address is an offset from.
    pub fn base(mut self) -> Value<'s> {
        while matches!(self.opcode(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast)) {
            self = self.operands()[0];
        }
        self
    }

    /// Whether it only computes a value from its operands.
    pub fn is_arithmetic(self) -> bool {
        let classes = [LLVMIsABinaryOperator, LLVMIsAUnaryOperator, LLVMIsACastInst, LLVMIsACmpInst];
        classes.iter().any(|class| !ffi!(class(self.0)).is_null())
            || matches!(self.opcode(), Some(LLVMGetElementPtr | LLVMSelect | LLVMShuffleVector))
            || self.calls_with_flag("speculatable")
    }

    /// Whether it is neither volatile nor atomic.
    pub fn is_plain_access(self) -> bool {
        !self.is_volatile() && self.ordering().is_none()
    }

    pub fn is_volatile(self) -> bool {
        matches!(self.opcode(), Some(LLVMLoad | LLVMStore)) && ffi!(LLVMGetVolatile(self.0)) != 0
    }

    /// `None` unless it is an atomic access or a fence. A failed exchange is never ordered more strongly.
    pub fn ordering(self) -> Option<Ordering> {
        let ordering = match self.opcode()? {
            LLVMAtomicCmpXchg => ffi!(LLVMGetCmpXchgSuccessOrdering(self.0)),
            LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMFence => ffi!(LLVMGetOrdering(self.0)),
            _ => return None,
        };
        (ordering != Ordering::LLVMAtomicOrderingNotAtomic).then_some(ordering)
    }
}

/// For instructions.
impl<'s> Value<'s> {
    pub fn function(self) -> Value<'s> {
        Value::new(ffi!(LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0))))
    }

    pub fn next(self) -> Option<Value<'s>> {
        Value::optional(ffi!(LLVMGetNextInstruction(self.0)))
    }

    pub fn is_in_entry_block(self) -> bool {
        ffi!(LLVMGetInstructionParent(self.0) == LLVMGetEntryBasicBlock(self.function().0))
    }

    pub fn set_operand(self, index: usize, value: Value<'s>) {
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    pub fn replace_operand(self, old: Value<'s>, new: Value<'s>) {
        for (index, _) in self.operands().into_iter().enumerate().filter(|(_, operand)| *operand == old) {
            self.set_operand(index, new);
        }
    }

    pub fn replace_with(self, new: Value<'s>) {
        self.replace_uses(new);
        self.delete();
    }

    /// For a call.
    pub fn called_signature(self) -> Type<'s> {
        Type::new(ffi!(LLVMGetCalledFunctionType(self.0)))
    }

    /// For a `phi`: each value, with the branch that brings it.
    pub fn incoming(self) -> Vec<(Value<'s>, Value<'s>)> {
        let branch =
            |index| Value::new(ffi!(LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(self.0, index))));
        self.operands().into_iter().zip((0..).map(branch)).collect()
    }

    /// Which operand is the address: 0 in a load and 1 in a store, masked or not.
    pub fn address_position(self) -> Option<usize> {
        let calls = |name| self.intrinsic().is_some_and(|intrinsic| intrinsic.starts_with(name));
        match self.opcode()? {
            LLVMLoad => Some(0),
            LLVMStore => Some(1),
            _ => ["masked.load", "masked.store"].into_iter().position(calls),
        }
    }

    /// For a load or a store.
    pub fn alignment(self) -> u64 {
        ffi!(LLVMGetAlignment(self.0)).into()
    }

    /// For a `getelementptr`: what its first index counts.
    pub fn indexed_type(self) -> Type<'s> {
        Type::new(ffi!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// For an address. If it is a `getelementptr`, that is then known not to pass the end of the address space.
    pub fn rule_out_wrapping(self) {
        if self.opcode() == Some(LLVMGetElementPtr) {
            ffi!(LLVMGEPSetNoWrapFlags(self.0, LLVMGEPGetNoWrapFlags(self.0) | llvm_sys::LLVMGEPFlagNUSW));
        }
    }

    /// For an `or`: whether it is a sum too.
    pub fn is_disjoint(self) -> bool {
        ffi!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// For a sum, difference, product or left shift: whether its signed value is known to fit.
    pub fn never_overflows(self) -> bool {
        ffi!(LLVMGetNSW(self.0)) != 0
    }

    /// For a `zext`.
    pub fn widens_no_negative(self) -> bool {
        ffi!(LLVMGetNNeg(self.0)) != 0
    }

    /// For an `alloca`.
    pub fn allocated(self) -> Type<'s> {
        Type::new(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// Changes the flags of a floating-point operation, and leaves any other instruction alone.
    pub fn change_math_flags(self, change: impl FnOnce(LLVMFastMathFlags) -> LLVMFastMathFlags) {
        if ffi!(LLVMCanValueUseFastMathFlags(self.0)) != 0 {
            let flags = change(ffi!(LLVMGetFastMathFlags(self.0)));
            ffi!(LLVMSetFastMathFlags(self.0, flags));
        }
    }

    /// For an atomic access: keeps it atomic, but lets it order nothing else.
    pub fn relax(self) {
        let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
        if self.opcode() == Some(LLVMAtomicCmpXchg) {
            ffi!(LLVMSetCmpXchgSuccessOrdering(self.0, relaxed));
            ffi!(LLVMSetCmpXchgFailureOrdering(self.0, relaxed));
        } else {
            ffi!(LLVMSetOrdering(self.0, relaxed));
        }
    }

    /// For an atomic access or a fence: which threads it concerns.
    pub fn set_scope(self, name: &str) {
        let scope = ffi!(LLVMGetSyncScopeID(LLVMGetValueContext(self.0), name.as_ptr().cast(), name.len()));
        ffi!(LLVMSetAtomicSyncScopeID(self.0, scope));
    }
}

//! Hints to the optimiser.

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use llvm_sys::prelude::*;

use super::{Session, Value, lent_text};

const LOOP: &str = "llvm.loop";

impl<'s> Value<'s> {
    /// For a load of what never changes while the code runs.
    pub fn mark_invariant(self, session: &'s Session) {
        self.attach(session, "invariant.load", node(session, &mut []));
    }

    /// For a store that is to bypass the caches.
    pub fn mark_streaming(self, session: &'s Session) {
        let one = ffi!(LLVMValueAsMetadata(session.integer(32).constant(1).0));
        self.attach(session, "nontemporal", node(session, &mut [one]));
    }

    /// For a conditional branch whose second way is to be the straight one.
    pub fn mark_unlikely(self, session: &'s Session) {
        let [rare, usual] =
            [1, 7].map(|weight| ffi!(LLVMValueAsMetadata(session.integer(32).constant(weight).0)));
        self.attach(session, "prof", node(session, &mut [string(session, "branch_weights"), rare, usual]));
    }

    /// For a load of an address at which this many bytes can always be read.
    pub fn mark_readable(self, session: &'s Session, bytes: u64, alignment: u64) {
        for (name, number) in [("dereferenceable", bytes), ("align", alignment)] {
            let number = ffi!(LLVMValueAsMetadata(session.integer(64).constant(number).0));
            self.attach(session, name, node(session, &mut [number]));
        }
    }

    /// For a loop's back edge. A pragma on the loop has the last word.
    pub fn request_full_unrolling(self, session: &'s Session) {
        if !self.hints(session).into_iter().any(|hint| hint.hint_name().starts_with("llvm.loop.unroll")) {
            self.add_hint(session, "llvm.loop.unroll.full", None);
        }
    }

    /// For a loop's back edge, as the next three are.
    pub fn has_hint(self, session: &'s Session, name: &str) -> bool {
        self.hints(session).into_iter().any(|hint| hint.hint_name() == name)
    }

    pub fn add_hint(self, session: &'s Session, name: &str, value: Option<Value<'s>>) {
        let mut operands = vec![string(session, name)];
        operands.extend(value.map(|value| ffi!(LLVMValueAsMetadata(value.0))));
        let hint = Value::from_metadata(session, node(session, &mut operands));
        self.set_hints(session, [self.hints(session), vec![hint]].concat());
    }

    pub fn remove_hint(self, session: &'s Session, name: &str) {
        let (removed, kept): (Vec<_>, _) =
            self.hints(session).into_iter().partition(|hint| hint.hint_name() == name);
        if !removed.is_empty() {
            self.set_hints(session, kept);
        }
    }

    pub fn take_hints(self, session: &'s Session, other: Value<'s>) {
        self.set_hints(session, other.hints(session));
    }

    fn hints(self, session: &'s Session) -> Vec<Value<'s>> {
        let list = Value::optional(ffi!(LLVMGetMetadata(self.0, kind(session, LOOP))));
        list.into_iter().flat_map(Value::metadata_operands).skip(1).flatten().collect()
    }

    fn set_hints(self, session: &'s Session, hints: Vec<Value<'s>>) {
        // A loop's node begins with itself.
        let itself = ffi!(LLVMTemporaryMDNode(session.context.raw(), null_mut(), 0));
        let mut operands = vec![itself];
        operands.extend(hints.iter().map(|hint| ffi!(LLVMValueAsMetadata(hint.0))));
        let new = node(session, &mut operands);
        ffi!(LLVMMetadataReplaceAllUsesWith(itself, new));
        self.attach(session, LOOP, new);
    }

    fn hint_name(self) -> String {
        self.metadata_operands().first().copied().flatten().map_or(String::new(), Value::metadata_text)
    }

    pub(super) fn from_metadata(session: &'s Session, metadata: LLVMMetadataRef) -> Value<'s> {
        Value::new(ffi!(LLVMMetadataAsValue(session.context.raw(), metadata)))
    }

    pub(super) fn metadata_operands(self) -> Vec<Option<Value<'s>>> {
        let mut operands = vec![null_mut(); ffi!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0, operands.as_mut_ptr()));
        operands.into_iter().map(Value::optional).collect()
    }

    /// Empty unless it is a string.
    pub(super) fn metadata_text(self) -> String {
        lent_text(|length: &mut u32| ffi!(LLVMGetMDString(self.0, length)))
    }

    fn attach(self, session: &'s Session, name: &str, node: LLVMMetadataRef) {
        ffi!(LLVMSetMetadata(self.0, kind(session, name), Value::from_metadata(session, node).0));
    }
}

fn node(session: &Session, operands: &mut [LLVMMetadataRef]) -> LLVMMetadataRef {
    ffi!(LLVMMDNodeInContext2(session.context.raw(), operands.as_mut_ptr(), operands.len()))
}

fn string(session: &Session, text: &str) -> LLVMMetadataRef {
    ffi!(LLVMMDStringInContext2(session.context.raw(), text.as_ptr().cast(), text.len()))
}

fn kind(session: &Session, name: &str) -> u32 {
    session.context.get_kind_id(name)
}

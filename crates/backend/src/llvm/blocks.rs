//! Basic blocks, as values.

use std::collections::HashSet;

use llvm_sys::core::*;

use super::{Builder, Session, UNNAMED, Value, list};

impl<'s> Value<'s> {
    /// For an instruction.
    pub fn block(self) -> Value<'s> {
        Value::new(ffi!(LLVMBasicBlockAsValue(LLVMGetInstructionParent(self.0))))
    }

    /// An instruction, and those after it.
    pub fn rest_of_block(self) -> impl Iterator<Item = Value<'s>> {
        std::iter::successors(Some(self), |instruction| instruction.next())
    }

    /// Moves what comes before an instruction to a new block, which takes the old one's place and has no terminator
    /// yet. The old block keeps its own, so the `phi`s that name it stay right.
    pub fn split_block(self, session: &'s Session) -> Value<'s> {
        let (block, head) = (self.block(), self.block().new_block_before(session));
        block.users().into_iter().for_each(|jump| jump.redirect(block, head));
        let moved: Vec<_> = block.first_instruction().rest_of_block().take_while(|&it| it != self).collect();
        let builder = Builder::at_end(session, head);
        moved.into_iter().for_each(|instruction| builder.take(instruction));
        head
    }

    /// For a terminator. The `phi`s in both blocks are left as they are.
    pub fn redirect(self, old: Value<'s>, new: Value<'s>) {
        for (index, _) in (0..).zip(self.block().successors()).filter(|(_, block)| *block == old) {
            ffi!(LLVMSetSuccessor(self.0, index, LLVMValueAsBasicBlock(new.0)));
        }
    }

    /// For a function.
    pub fn blocks(self) -> Vec<Value<'s>> {
        let blocks = list(ffi!(LLVMGetFirstBasicBlock(self.0)), LLVMGetNextBasicBlock);
        blocks.map(|block| Value::new(ffi!(LLVMBasicBlockAsValue(block)))).collect()
    }

    /// Those that can be reached, in an order in which only a loop's branch goes backwards.
    pub fn blocks_in_order(self) -> Vec<Value<'s>> {
        let entry = Value::new(ffi!(LLVMBasicBlockAsValue(LLVMGetEntryBasicBlock(self.0))));
        let (mut finished, mut seen) = (Vec::new(), HashSet::from([entry]));
        let mut path = vec![(entry, entry.successors())];
        while let Some((block, untried)) = path.last_mut() {
            match untried.pop() {
                Some(next) if seen.insert(next) => path.push((next, next.successors())),
                Some(_) => {}
                None => {
                    finished.push(*block);
                    path.pop();
                }
            }
        }
        finished.reverse();
        finished
    }
}

/// For blocks.
impl<'s> Value<'s> {
    pub fn new_block_before(self, session: &'s Session) -> Value<'s> {
        let (context, next) = (session.context.raw(), ffi!(LLVMValueAsBasicBlock(self.0)));
        Value::new(ffi!(LLVMBasicBlockAsValue(LLVMInsertBasicBlockInContext(context, next, UNNAMED))))
    }

    pub fn terminator(self) -> Value<'s> {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(self.0))))
    }

    pub fn first_instruction(self) -> Value<'s> {
        Value::new(ffi!(LLVMGetFirstInstruction(LLVMValueAsBasicBlock(self.0))))
    }

    pub fn successors(self) -> Vec<Value<'s>> {
        let end = self.terminator().0;
        let successor = |index| Value::new(ffi!(LLVMBasicBlockAsValue(LLVMGetSuccessor(end, index))));
        (0..ffi!(LLVMGetNumSuccessors(end))).map(successor).collect()
    }

    pub fn predecessors(self) -> Vec<Value<'s>> {
        self.users().into_iter().filter(|user| user.opcode().is_some()).map(Value::block).collect()
    }
}

//! Making instructions.

use std::collections::HashMap;

use llvm_sys::LLVMOpcode::*;
use llvm_sys::LLVMRealPredicate;
use llvm_sys::LLVMValueKind::LLVMConstantExprValueKind;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Opcode, Ordering, Predicate, Session, Type, UNNAMED, Value};

pub struct Builder<'s>(inkwell::builder::Builder<'s>);

impl<'s> Builder<'s> {
    /// What it makes has the line of `instruction`.
    pub fn before(session: &'s Session, instruction: Value<'s>) -> Builder<'s> {
        let builder = Builder(session.context.create_builder());
        ffi!(LLVMPositionBuilderBefore(builder.raw(), instruction.0));
        builder
    }

    pub fn at_start(session: &'s Session, function: Value<'s>) -> Builder<'s> {
        Builder::before(
            session,
            Value::new(ffi!(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function.0)))),
        )
    }

    pub fn at_end(session: &'s Session, block: Value<'s>) -> Builder<'s> {
        let builder = Builder(session.context.create_builder());
        ffi!(LLVMPositionBuilderAtEnd(builder.raw(), LLVMValueAsBasicBlock(block.0)));
        builder
    }

    /// Gives a declared function a body.
    pub fn define(session: &'s Session, function: Value<'s>) -> Builder<'s> {
        let builder = Builder(session.context.create_builder());
        let block = ffi!(LLVMAppendBasicBlockInContext(session.context.raw(), function.0, UNNAMED));
        ffi!(LLVMPositionBuilderAtEnd(builder.raw(), block));
        builder
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value<'s>) {
        ffi!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.raw(), instruction.0));
    }

    /// Adds a copy of an instruction, with the operands that `replaced` gives in place of its own.
    pub fn copy(&self, original: Value<'s>, replaced: &HashMap<Value<'s>, Value<'s>>) -> Value<'s> {
        let copy = Value::new(ffi!(LLVMInstructionClone(original.0)));
        for (index, operand) in original.operands().iter().enumerate() {
            replaced.get(operand).inspect(|&&new| copy.set_operand(index, new));
        }
        ffi!(LLVMInsertIntoBuilder(self.raw(), copy.0));
        copy
    }

    /// Moves instructions of one block, which have no results, to a side branch at its end.
    pub fn make_conditional(
        session: &'s Session,
        instructions: &[Value<'s>],
        condition: Value<'s>,
    ) -> Option<Value<'s>> {
        Builder::choose(session, instructions[0].block().terminator(), condition, [instructions, &[]])
    }

    /// Moves two such sets to the sides of a branch, which meet again just before `next`. Returns the branch.
    pub fn choose(
        session: &'s Session,
        next: Value<'s>,
        condition: Value<'s>,
        sides: [&[Value<'s>]; 2],
    ) -> Option<Value<'s>> {
        let block = next.block();
        // A label's address cannot be changed.
        if block.users().iter().any(|user| user.is_constant()) {
            return None;
        }
        let head = next.split_block(session);
        let [then, otherwise] = sides.map(|instructions| {
            if instructions.is_empty() {
                return block;
            }
            let side = block.new_block_before(session);
            let in_side = Builder::at_end(session, side);
            instructions.iter().for_each(|&instruction| in_side.take(instruction));
            in_side.jump(block);
            side
        });
        Builder::at_end(session, head).branch(condition, then, otherwise);
        Some(head.terminator())
    }

    pub fn jump(&self, block: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildBr(self.raw(), LLVMValueAsBasicBlock(block.0))))
    }

    pub fn branch(&self, condition: Value<'s>, then: Value<'s>, otherwise: Value<'s>) {
        let [then, otherwise] = [then, otherwise].map(|block| ffi!(LLVMValueAsBasicBlock(block.0)));
        ffi!(LLVMBuildCondBr(self.raw(), condition.0, then, otherwise));
    }

    /// Each value comes with the block that brings it.
    pub fn phi(&self, incoming: &[(Value<'s>, Value<'s>)]) -> Value<'s> {
        let phi = ffi!(LLVMBuildPhi(self.raw(), incoming[0].0.type_of().0, UNNAMED));
        for (value, block) in incoming {
            ffi!(LLVMAddIncoming(phi, &mut { value.0 }, &mut LLVMValueAsBasicBlock(block.0), 1));
        }
        Value::new(phi)
    }

    pub fn local(&self, contents: Type<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildAlloca(self.raw(), contents.0, UNNAMED)))
    }

    pub fn load(&self, contents: Type<'s>, address: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildLoad2(self.raw(), contents.0, address.0, UNNAMED)))
    }

    pub fn load_unaligned(&self, contents: Type<'s>, address: Value<'s>) -> Value<'s> {
        let load = self.load(contents, address);
        ffi!(LLVMSetAlignment(load.0, 1));
        load
    }

    pub fn store(&self, value: Value<'s>, address: Value<'s>) {
        ffi!(LLVMBuildStore(self.raw(), value.0, address.0));
    }

    pub fn copy_bytes(&self, to: Value<'s>, from: Value<'s>, bytes: Value<'s>) {
        ffi!(LLVMBuildMemCpy(self.raw(), to.0, 1, from.0, 1, bytes.0));
    }

    pub fn address(&self, contents: Type<'s>, base: Value<'s>, indices: &[Value<'s>]) -> Value<'s> {
        let (indices, count) = Value::raw_list(indices);
        Value::new(ffi!(LLVMBuildGEP2(self.raw(), contents.0, base.0, indices, count, UNNAMED)))
    }

    pub fn binary(&self, operation: Opcode, left: Value<'s>, right: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildBinOp(self.raw(), operation, left.0, right.0, UNNAMED)))
    }

    pub fn cast(&self, operation: Opcode, value: Value<'s>, to: Type<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildCast(self.raw(), operation, value.0, to.0, UNNAMED)))
    }

    /// For a signed integer.
    pub fn resize(&self, value: Value<'s>, to: Type<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildIntCast2(self.raw(), value.0, to.0, 1, UNNAMED)))
    }

    pub fn compare(&self, test: Predicate, left: Value<'s>, right: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildICmp(self.raw(), test, left.0, right.0, UNNAMED)))
    }

    pub fn compare_reals(&self, test: LLVMRealPredicate, left: Value<'s>, right: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildFCmp(self.raw(), test, left.0, right.0, UNNAMED)))
    }

    pub fn lane(&self, vector: Value<'s>, number: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildExtractElement(self.raw(), vector.0, number.0, UNNAMED)))
    }

    pub fn with_lane(&self, vector: Value<'s>, number: Value<'s>, value: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildInsertElement(self.raw(), vector.0, value.0, number.0, UNNAMED)))
    }

    /// Puts a value in every lane.
    pub fn splat(&self, session: &'s Session, value: Value<'s>, lanes: u32) -> Value<'s> {
        let (number, zeros) = (session.integer(32), value.type_of().vector(lanes).zero());
        let (first, choices) = (self.with_lane(zeros, number.zero(), value), number.vector(lanes).zero());
        Value::new(ffi!(LLVMBuildShuffleVector(self.raw(), first.0, zeros.0, choices.0, UNNAMED)))
    }

    /// Whether any lane of a mask is set.
    pub fn any(&self, session: &'s Session, mask: Value<'s>) -> Value<'s> {
        let bits = session.integer(mask.type_of().lanes());
        self.compare(Predicate::LLVMIntNE, self.cast(LLVMBitCast, mask, bits), bits.zero())
    }

    pub fn select(&self, condition: Value<'s>, then: Value<'s>, otherwise: Value<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMBuildSelect(self.raw(), condition.0, then.0, otherwise.0, UNNAMED)))
    }

    pub fn aggregate(&self, whole: Type<'s>, parts: &[Value<'s>]) -> Value<'s> {
        (0..).zip(parts).fold(whole.zero(), |so_far, (index, part)| {
            Value::new(ffi!(LLVMBuildInsertValue(self.raw(), so_far.0, part.0, index, UNNAMED)))
        })
    }

    pub fn field(&self, whole: Value<'s>, index: u32) -> Value<'s> {
        Value::new(ffi!(LLVMBuildExtractValue(self.raw(), whole.0, index, UNNAMED)))
    }

    pub fn fence(&self, ordering: Ordering) -> Value<'s> {
        Value::new(ffi!(LLVMBuildFence(self.raw(), ordering, 0, UNNAMED)))
    }

    pub fn call(&self, function: Value<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        self.call_address(function.contents(), function, arguments)
    }

    pub fn call_address(
        &self,
        signature: Type<'s>,
        address: Value<'s>,
        arguments: &[Value<'s>],
    ) -> Value<'s> {
        let (arguments, count) = Value::raw_list(arguments);
        Value::new(ffi!(LLVMBuildCall2(self.raw(), signature.0, address.0, arguments, count, UNNAMED)))
    }

    /// Inline assembly that has no effect but its result.
    pub fn assembly(
        &self,
        result: Type<'s>,
        text: &str,
        constraints: &str,
        inputs: &[Value<'s>],
    ) -> Value<'s> {
        let parameters: Vec<_> = inputs.iter().map(|input| input.type_of()).collect();
        let signature = result.function(&parameters);
        self.call_address(signature, signature.assembly(text, constraints), inputs)
    }

    pub fn finish(&self, result: Option<Value<'s>>) {
        match result {
            Some(result) => ffi!(LLVMBuildRet(self.raw(), result.0)),
            None => ffi!(LLVMBuildRetVoid(self.raw())),
        };
    }

    /// Computes what a compound constant would be if it had these operands.
    pub fn recompute(&self, constant: Value<'s>, operands: &[Value<'s>]) -> Value<'s> {
        if constant.kind() != LLVMConstantExprValueKind {
            return self.aggregate(constant.type_of(), operands);
        }
        match (ffi!(LLVMGetConstOpcode(constant.0)), operands) {
            (LLVMGetElementPtr, [base, indices @ ..]) => {
                self.address(Type::new(ffi!(LLVMGetGEPSourceElementType(constant.0))), *base, indices)
            }
            (operation, &[value]) => self.cast(operation, value, constant.type_of()),
            (operation, _) => self.binary(operation, operands[0], operands[1]),
        }
    }

    fn raw(&self) -> LLVMBuilderRef {
        self.0.as_mut_ptr()
    }
}

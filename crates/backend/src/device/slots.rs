//! Makes device code reach each host variable through a pointer that the runtime sets.

use std::collections::HashMap;

use super::survey::is_host_variable;
use crate::llvm::{Builder, Linkage, Module, Opcode, Session, Value};
use crate::memory::GLOBAL_SPACE;

/// What a slot stands for.
#[derive(Hash)]
pub struct Slot {
    pub name: String,
    pub bytes: u64,
}

/// Returns each variable's slot, by the variable's name.
pub fn introduce(module: &Module) -> HashMap<String, Slot> {
    let (mut slots, mut described) = (HashMap::new(), HashMap::new());
    let null = module.session.pointer_into(GLOBAL_SPACE).zero();
    for (index, variable) in
        module.variables().into_iter().filter(|value| is_host_variable(*value)).enumerate()
    {
        let slot = module.define_variable(&format!("ox_slot_{index}"), null, Linkage::LLVMInternalLinkage);
        slot.make_externally_initialized();
        described
            .insert(variable.name(), Slot { name: slot.name(), bytes: module.size_of(variable.contents()) });
        slots.insert(variable, slot);
    }
    if slots.is_empty() {
        return described;
    }
    for function in module.definitions() {
        let builder = Builder::at_start(module.session, function);
        let mut rewriter = Rewriter { session: module.session, builder, slots: &slots, done: HashMap::new() };
        for instruction in function.instructions() {
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                rewriter.rewrite(operand).inspect(|&new| instruction.set_operand(index, new));
            }
        }
    }
    described
}

/// Computes, at a function's start, the constants that depend on a variable's address.
struct Rewriter<'a, 's> {
    session: &'s Session,
    builder: Builder<'s>,
    slots: &'a HashMap<Value<'s>, Value<'s>>,
    done: HashMap<Value<'s>, Option<Value<'s>>>,
}

impl<'s> Rewriter<'_, 's> {
    fn rewrite(&mut self, value: Value<'s>) -> Option<Value<'s>> {
        if let Some(&new) = self.done.get(&value) {
            return new;
        }
        let new = if let Some(&slot) = self.slots.get(&value) {
            let address = self.builder.load(slot.contents(), slot);
            address.mark_invariant(self.session);
            Some(self.builder.cast(Opcode::LLVMAddrSpaceCast, address, value.type_of()))
        } else if value.is_compound_constant() {
            let old = value.operands();
            let new: Vec<_> = old.iter().map(|&part| self.rewrite(part).unwrap_or(part)).collect();
            (new != old).then(|| self.builder.recompute(value, &new))
        } else {
            return None;
        };
        self.done.insert(value, new);
        new
    }
}

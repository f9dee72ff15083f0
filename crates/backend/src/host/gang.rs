//! The [`oxacc_abi::Gang`] that a CPU form takes last.

use crate::llvm::{Builder, Module, Opcode, Value};

pub fn of(form: Value) -> Value {
    form.parameters().pop().expect("a form takes a gang")
}

/// Reads the field at `offset`, which is 0 or 1, at the form's start.
pub fn flag<'s>(module: &Module<'s>, form: Value<'s>, offset: usize) -> Value<'s> {
    let session = module.session;
    form.remove_parameter_flag(form.parameters().len() - 1, "readnone");
    let (builder, offset) = (Builder::at_start(session, form), session.integer(64).constant(offset as u64));
    let field = builder.load(session.integer(32), builder.address(session.integer(8), of(form), &[offset]));
    builder.cast(Opcode::LLVMTrunc, field, session.integer(1))
}

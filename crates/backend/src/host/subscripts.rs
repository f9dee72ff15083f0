//! Loads a list's entries one by one where lanes only use them apart, as the subscripts in `x[column[e]]`.
//!
//! LLVM loads them as a vector and then takes each lane out, which costs more than the lanes' own loads.

use crate::llvm::{Builder, Opcode, Session, Value};

/// Returns how many loads it has split. What they fed is left unused.
pub fn load_singly<'s>(session: &'s Session, function: Value<'s>) -> usize {
    let is_list = |load: &Value| {
        load.opcode() == Some(Opcode::LLVMLoad)
            && load.is_plain_access()
            && load.type_of().lanes() > 1
            && load.type_of().parts()[0].is_integer()
            && is_only_taken_apart(*load)
    };
    let loads = Vec::from_iter(function.instructions().into_iter().filter(is_list));
    for &load in &loads {
        let (builder, element) = (Builder::before(session, load), load.type_of().parts()[0]);
        let entry = |lane: u32| {
            let address = builder.address(element, load.operands()[0], &[number(session, lane)]);
            builder.load_unaligned(element, address)
        };
        pass_on(session, load, &Vec::from_iter((0..load.type_of().lanes()).map(entry)));
    }
    loads.len()
}

fn is_only_taken_apart(vector: Value) -> bool {
    use Opcode::*;
    vector.users().into_iter().all(|user| match user.opcode() {
        Some(LLVMExtractElement) => user.operands()[1].as_integer().is_some(),
        Some(LLVMSExt | LLVMZExt | LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => is_only_taken_apart(user),
        _ => false,
    })
}

/// Does what the vector's users do to each of its `lanes`.
fn pass_on<'s>(session: &'s Session, vector: Value<'s>, lanes: &[Value<'s>]) {
    for user in vector.users() {
        let (builder, operands) = (Builder::before(session, user), user.operands());
        let Some(opcode) = user.opcode() else { continue };
        if opcode == Opcode::LLVMExtractElement {
            let lane = operands[1].as_integer().and_then(|lane| lanes.get(lane as usize));
            lane.inspect(|&&lane| user.replace_uses(lane));
            continue;
        }
        let result = |(at, &lane): (u32, &Value<'s>)| {
            let part =
                |operand| if operand == vector { lane } else { builder.lane(operand, number(session, at)) };
            match operands[..] {
                [left, right] => builder.binary(opcode, part(left), part(right)),
                _ => builder.cast(opcode, lane, user.type_of().parts()[0]),
            }
        };
        pass_on(session, user, &Vec::from_iter((0..).zip(lanes).map(result)));
    }
}

fn number(session: &Session, lane: u32) -> Value<'_> {
    session.integer(64).constant(lane.into())
}

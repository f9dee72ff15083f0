//! Tells the code generator that pointers loaded from memory lead to global memory, as `a[j]` does in `a[j][i]`.
//!
//! An access through any other pointer first finds out which memory it has, and an atomic one branches on that.

use std::collections::HashSet;

use crate::llvm::{Builder, Module, Opcode, Value};
use crate::memory::{GLOBAL_SPACE, is_near};

/// Returns how many such pointers there are. Not for a module that [`may_store_near_address`].
pub fn narrow_loaded_pointers(module: &Module) -> usize {
    let session = module.session;
    let is_pointer_load =
        |load: &Value| load.opcode() == Some(Opcode::LLVMLoad) && load.type_of() == session.pointer();
    let loads = Vec::from_iter(module.instructions().filter(is_pointer_load));
    for &load in &loads {
        let (users, builder) =
            (load.users(), Builder::before(session, load.next().expect("a branch follows")));
        let global = builder.cast(Opcode::LLVMAddrSpaceCast, load, session.pointer_into(GLOBAL_SPACE));
        let generic = builder.cast(Opcode::LLVMAddrSpaceCast, global, session.pointer());
        users.into_iter().for_each(|user| user.replace_operand(load, generic));
    }
    loads.len()
}

/// Whether memory may come to hold the address of something local or shared. No other kernel's is of any use.
pub fn may_store_near_address(module: &Module) -> bool {
    use Opcode::*;
    let mut pending = Vec::from_iter(module.instructions().filter(|it| it.opcode() == Some(LLVMAlloca)));
    pending.extend(module.variables().into_iter().filter(|&it| is_near(it)));
    for function in module.definitions() {
        let parameters = function.parameters().into_iter().enumerate();
        pending.extend(parameters.filter_map(|(at, copy)| function.copied_parameter(at).map(|_| copy)));
    }
    let mut seen = HashSet::new();
    while let Some(address) = pending.pop() {
        for user in address.users() {
            let operands = user.operands();
            let derived = match (user.opcode(), user.callee()) {
                (Some(LLVMLoad | LLVMICmp), _) => continue,
                (Some(LLVMStore), _) if operands[0] != address => continue,
                (Some(LLVMAtomicRMW | LLVMAtomicCmpXchg), _) if !operands[1..].contains(&address) => continue,
                (Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMPHI | LLVMSelect), _) => vec![user],
                (None, _) if user.is_compound_constant() && user.type_of().holds_pointer() => vec![user],
                (_, Some(callee)) if keeps_no_address(callee) => continue,
                (_, Some(callee)) if receives_all(callee, &operands) => {
                    let given = callee.parameters().into_iter().zip(operands);
                    given
                        .filter_map(|(parameter, operand)| (operand == address).then_some(parameter))
                        .collect()
                }
                _ => return true,
            };
            pending.extend(derived.into_iter().filter(|&next| seen.insert(next)));
        }
    }
    false
}

fn keeps_no_address(callee: Value) -> bool {
    ["llvm.lifetime.", "llvm.mem"].iter().any(|start| callee.name().starts_with(start))
}

/// Whether it has a body here, and a parameter for each argument. A call's last operand is its callee.
fn receives_all(callee: Value, operands: &[Value]) -> bool {
    callee.is_function() && !callee.is_declaration() && callee.parameters().len() + 1 == operands.len()
}

//! Narrows atomics from the whole system to the device, which is much cheaper.

use std::collections::HashSet;

use crate::llvm::Ordering::*;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::memory::SHARED_SPACE;

const SCOPE: &str = "device";

pub fn lower(module: &Module) {
    for instruction in module.instructions() {
        let Some(ordering) = instruction.ordering() else { continue };
        // With one scope, LLVM would merge atomics on the two memories into a slow one that tests its address.
        let is_shared =
            instruction.opcode() == Some(Opcode::LLVMAtomicRMW) && is_shared(instruction.operands()[0]);
        instruction.set_scope(if is_shared { "block" } else { SCOPE });
        // NVPTX drops the ordering of a read-modify-write, so fences must stand in for it.
        if instruction.opcode() != Some(Opcode::LLVMAtomicRMW) {
            continue;
        }
        let (before, after) = match ordering {
            LLVMAtomicOrderingAcquire => (None, Some(ordering)),
            LLVMAtomicOrderingRelease => (Some(ordering), None),
            LLVMAtomicOrderingAcquireRelease | LLVMAtomicOrderingSequentiallyConsistent => {
                (Some(ordering), Some(LLVMAtomicOrderingAcquire))
            }
            _ => continue,
        };
        instruction.relax();
        for (ordering, place) in
            before.zip(Some(instruction)).into_iter().chain(after.zip(instruction.next()))
        {
            Builder::before(module.session, place).fence(ordering).set_scope(SCOPE);
        }
    }
}

fn is_shared(address: Value) -> bool {
    let base = address.base();
    if base.is_compound_constant() {
        is_shared(base.operands()[0])
    } else {
        base.is_variable() && base.address_space() == SHARED_SPACE
    }
}

/// NVPTX sends the loads from a `readonly` parameter through the read-only cache, and crashes on an atomic one.
pub fn keep_loads_coherent(kernel: Value) {
    for (position, parameter) in kernel.parameters().into_iter().enumerate() {
        if is_loaded_atomically(parameter) {
            kernel.remove_parameter_flag(position, "readonly");
        }
    }
}

fn is_loaded_atomically(pointer: Value) -> bool {
    let (mut pending, mut seen) = (vec![pointer], HashSet::new());
    while let Some(address) = pending.pop() {
        for user in address.users() {
            match user.opcode() {
                Some(Opcode::LLVMLoad) if user.ordering().is_some() => return true,
                Some(
                    Opcode::LLVMGetElementPtr
                    | Opcode::LLVMAddrSpaceCast
                    | Opcode::LLVMPHI
                    | Opcode::LLVMSelect,
                ) if seen.insert(user) => pending.push(user),
                _ => {}
            }
        }
    }
    false
}

//! Puts the coefficients of double-precision functions in constant memory.
//!
//! An instruction has room for only the top half of a double. NVIDIA's assembler builds any other constant with
//! two more instructions, so a polynomial takes three issue slots a step. One load fetches it from a table.

use crate::llvm::{Builder, Module, Opcode, Value};
use crate::memory::CONSTANT_SPACE;

/// Fewer stay in registers throughout a loop, and are not worth a miss in the constant cache.
const FEWEST_IN_A_TABLE: usize = 8;
/// The cache holds 2 KB.
const MOST_IN_A_TABLE: usize = 256;

/// Returns how many constants the table has.
pub fn tabulate(module: &Module) -> usize {
    let (mut table, mut uses) = (Vec::new(), Vec::new());
    for instruction in module.instructions().filter(|&instruction| is_arithmetic(instruction)) {
        for (position, operand) in instruction.operands().into_iter().enumerate() {
            let is_long = operand.as_real().is_some_and(|real| real.to_bits() as u32 != 0);
            if is_long && !table.contains(&operand) && table.len() < MOST_IN_A_TABLE {
                table.push(operand);
            }
            let entry = is_long.then(|| table.iter().position(|&known| known == operand)).flatten();
            uses.extend(entry.map(|entry| (instruction, position, entry)));
        }
    }
    if table.len() < FEWEST_IN_A_TABLE {
        return 0;
    }
    let (session, double) = (module.session, table[0].type_of());
    let variable = module.define_variable_in(CONSTANT_SPACE, "ox_constants", session.structure(&table));
    variable.make_externally_initialized();
    for (instruction, position, entry) in uses {
        let builder = Builder::before(session, instruction);
        let address = builder.address(double, variable, &[session.integer(32).constant(entry as u64)]);
        instruction.set_operand(position, builder.load(double, address));
    }
    table.len()
}

fn is_arithmetic(instruction: Value) -> bool {
    use Opcode::*;
    let is_fused =
        |callee: Value| ["llvm.fma.", "llvm.fmuladd."].iter().any(|name| callee.name().starts_with(name));
    instruction.type_of().is_double()
        && (matches!(instruction.opcode(), Some(LLVMFAdd | LLVMFSub | LLVMFMul))
            || instruction.callee().is_some_and(is_fused))
}

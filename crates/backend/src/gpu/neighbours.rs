//! Reaches an element from the address of one that lies a constant distance away, as a stencil's points do.
//!
//! That distance costs a GPU no instruction. LLVM's code generator finds some of these too, but so late that a wide
//! stencil takes twice as long to compile.

use std::collections::HashMap;

use crate::llvm::{Builder, Module, Opcode, Value};
use crate::sums::Sums;

const WIDE_STENCIL_POINTS: usize = 20;

/// Whether straight code loads so many elements of one array that the optimiser is best given shared addresses.
pub fn has_wide_stencil(module: &Module) -> bool {
    let (mut loads, mut starts) = (HashMap::<_, usize>::new(), HashMap::new());
    for block in module.definitions().into_iter().flat_map(Value::blocks_in_order) {
        // Unrolling leaves a block for each trip.
        let start = starts.remove(&block).filter(|_| block.predecessors().len() == 1).unwrap_or(block);
        if let [next] = block.successors()[..] {
            starts.insert(next, start);
        }
        for load in
            block.first_instruction().rest_of_block().filter(|it| it.opcode() == Some(Opcode::LLVMLoad))
        {
            let array = load.operands()[0].base();
            *loads.entry((start, array)).or_default() += usize::from(array.opcode().is_none());
        }
    }
    loads.values().any(|&count| count >= WIDE_STENCIL_POINTS)
}

/// Returns how many accesses have changed.
pub fn share_addresses(module: &Module) -> usize {
    let mut shared = 0;
    let (mut sums, [byte, long]) = (Sums::new(module), [8, 64].map(|bits| module.session.integer(bits)));
    for block in module.definitions().into_iter().flat_map(Value::blocks) {
        // Only an address that has been used is sure to be valid.
        let mut used = HashMap::new();
        for access in block.first_instruction().rest_of_block() {
            let Some(position) = access.address_position() else { continue };
            let address = access.operands()[position];
            let (varying, offset) = sums.of(address).split();
            let (first, first_offset) = *used.entry(varying).or_insert((address, offset));
            if first != address && has_varying_index(address) {
                let distance = long.constant(offset.wrapping_sub(first_offset) as u64);
                let near = Builder::before(module.session, access).address(byte, first, &[distance]);
                near.rule_out_wrapping();
                access.set_operand(position, near);
                shared += 1;
            }
        }
    }
    shared
}

fn has_varying_index(address: Value) -> bool {
    address.opcode() == Some(Opcode::LLVMGetElementPtr)
        && (!address.operands()[1..].iter().all(|index| index.is_constant())
            || has_varying_index(address.operands()[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::Session;

    /// The bytes from `x[j * n + n]` to `x[(j + 1) * n + 2]`, if they come to share an address.
    fn distance(flags: &str) -> Option<i64> {
        let session = Session::new().unwrap();
        let text = format!(
            "define void @form(ptr %x, i32 %j, i32 %n) {{
                %row = mul nsw i32 %j, %n
                %first = add nsw i32 %row, %n
                %a = getelementptr float, ptr %x, i32 %first
                store float 0.0, ptr %a
                %next = add nsw i32 %j, 1
                %next_row = mul {flags} i32 %next, %n
                %second = add nsw i32 %next_row, 2
                %wide = sext i32 %second to i64
                %b = getelementptr float, ptr %x, i64 %wide
                store float 0.0, ptr %b
                ret void
            }}"
        );
        let module = session.read_text(&text).unwrap();
        share_addresses(&module);
        let last = module.instructions().filter(|it| it.address_position().is_some()).last()?;
        last.operands()[1].operands()[1].as_signed()
    }

    #[test]
    fn only_subscripts_that_cannot_wrap_share_an_address() {
        assert_eq!(["nsw", "nuw", ""].map(distance), [Some(8), None, None]);
    }
}

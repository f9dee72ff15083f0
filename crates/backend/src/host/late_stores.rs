//! Moves a CPU form's stores after the loads that follow them.
//!
//! Large arrays start at the same place in a page. A processor takes a load for dependent on a recent store whose
//! address has the same low 12 bits, as `b(i)` has with `a(i)`, and holds it back.

use std::collections::HashSet;

use crate::llvm::{Builder, Ordering, Session, Value};

/// Each waiting store holds a register.
const MOST_WAITING: usize = 4;

/// Returns how many stores have passed a load.
pub fn store_late<'s>(session: &'s Session, form: Value<'s>) -> usize {
    let (parameters, mut late) = (form.parameters(), HashSet::new());
    let array = |address: Value| parameters.iter().position(|parameter| *parameter == address.base());
    let mut waiting: Vec<(Value, usize)> = Vec::new();
    for instruction in form.instructions() {
        let is_plain = instruction.is_plain_access();
        let is_apart = |other: usize| waiting.iter().all(|&(_, stored)| stored != other);
        let operands = instruction.operands();
        let position = instruction.address_position();
        let (lets_pass, stored) = match position {
            Some(0) => (is_plain && array(operands[0]).is_some_and(is_apart), None),
            Some(_) => {
                let stored =
                    array(operands[1]).filter(|&array| is_plain && form.has_parameter_flag(array, "noalias"));
                (stored.is_some_and(is_apart) && waiting.len() < MOST_WAITING, stored)
            }
            None => (instruction.is_arithmetic(), None),
        };
        if !lets_pass {
            if waiting.first().is_some_and(|(store, _)| late.contains(store)) {
                // It is no instruction, but keeps LLVM's scheduler from moving the stores back.
                Builder::before(session, instruction)
                    .fence(Ordering::LLVMAtomicOrderingRelease)
                    .set_scope("singlethread");
            }
            waiting.drain(..).for_each(|(store, _)| Builder::before(session, instruction).take(store));
        } else if position == Some(0) {
            late.extend(waiting.iter().map(|&(store, _)| store));
        }
        waiting.extend(stored.map(|array| (instruction, array)));
    }
    late.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many instructions come between a store to `target` and the end, when `next` follows the store.
    fn left_after(target: &str, next: &str) -> usize {
        let session = Session::new().unwrap();
        let text = format!(
            "declare void @unknown()
            define void @form(ptr noalias %a, ptr noalias %b, ptr %c, ptr %d, i64 %i) {{
                %element = getelementptr i32, ptr %a, i64 %i
                %loaded = load ptr, ptr %d
                store i32 1, ptr {target}
                {next}
                ret void
            }}"
        );
        let module = session.read_text(&text).unwrap();
        let form = module.function("form").unwrap();
        let store = form.instructions()[2];
        store_late(&session, form);
        std::iter::successors(store.next(), |instruction| instruction.next()).count() - 1
    }

    #[test]
    fn a_store_passes_only_what_cannot_see_it() {
        assert_eq!(left_after("%a", "%x = load i32, ptr %b\n %y = add i32 %x, 1\n %z = load i32, ptr %c"), 0);
        for next in [
            "%x = load i32, ptr %element",
            "store i32 2, ptr %element",
            "%x = load i32, ptr %loaded",
            "%x = load volatile i32, ptr %b",
            "%x = load atomic i32, ptr %b acquire, align 4",
            "call void @unknown()",
        ] {
            assert_eq!(left_after("%a", next), 1, "{next}");
        }
        assert_eq!(left_after("%c", "%x = load i32, ptr %d"), 1);
    }
}

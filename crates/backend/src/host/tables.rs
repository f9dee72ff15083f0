//! Starts each of the runtime's tables as a copy of a constant.
//!
//! Clang stores every field of a local table if any one varies. Most do not, and those stores would take LLVM as long
//! as the user's own code does.

use std::collections::HashMap;

use crate::llvm::{Builder, Module, Opcode, Type, Value};

const TABLES: [&str; 6] = ["OxArgument", "OxData", "OxDimension", "OxDirective", "OxIndex", "OxLaunch"];
/// Fewer are as quick as the copy.
const LEAST_STORES: usize = 4;

pub fn copy_from_constants(module: &Module) {
    for start in module.function("llvm.lifetime.start.p0").map_or(Vec::new(), Value::calls) {
        let table = start.operands()[0];
        if table.opcode() != Some(Opcode::LLVMAlloca) || !is_table(table.allocated()) {
            continue;
        }
        let Initializer { fields, instructions } = Initializer::after(module, start);
        if instructions.len() >= LEAST_STORES {
            let bytes = module.size_of(table.allocated());
            let constant = module.private_constant(laid_out(module, &fields, bytes));
            let builder = Builder::before(module.session, start.next().expect("the stores follow"));
            builder.copy_bytes(table, constant, module.session.integer(64).constant(bytes));
            instructions.into_iter().for_each(delete_with_address);
        }
    }
}

fn is_table(contents: Type) -> bool {
    match contents.is_structure() {
        true => contents.name().strip_prefix("struct.").is_some_and(|name| TABLES.contains(&name)),
        false => contents.parts().pop().is_some_and(is_table),
    }
}

#[derive(Default)]
struct Initializer<'s> {
    /// The constants, each with its offset, in order.
    fields: Vec<(u64, Value<'s>)>,
    /// Those that store them, or zeros.
    instructions: Vec<Value<'s>>,
}

impl<'s> Initializer<'s> {
    /// Goes as far as the table is only written, and from front to back.
    fn after(module: &Module<'s>, start: Value<'s>) -> Initializer<'s> {
        let (mut found, mut written) = (Initializer::default(), 0);
        let mut offsets = HashMap::from([(start.operands()[0], 0)]);
        for instruction in start.rest_of_block().skip(1) {
            let operands = instruction.operands();
            let Some((position, &offset)) =
                operands.iter().enumerate().find_map(|(position, it)| Some((position, offsets.get(it)?)))
            else {
                continue;
            };
            match instruction.opcode() {
                Some(Opcode::LLVMGetElementPtr) => match module.constant_offset(instruction) {
                    Some(further) => _ = offsets.insert(instruction, offset + further),
                    None => break,
                },
                _ if offset < written => break,
                Some(Opcode::LLVMStore) if position == 1 => {
                    written = offset + module.size_of(operands[0].type_of());
                    if operands[0].is_constant() {
                        found.fields.push((offset, operands[0]));
                        found.instructions.push(instruction);
                    }
                }
                _ if is_zeroing(instruction) => found.instructions.push(instruction),
                _ => break,
            }
        }
        found
    }
}

fn is_zeroing(instruction: Value) -> bool {
    instruction.intrinsic().is_some_and(|name| name == "memset.p0")
        && instruction.operands()[1].as_integer() == Some(0)
}

/// With zeros between the fields, and after them up to `bytes`.
fn laid_out<'s>(module: &Module<'s>, fields: &[(u64, Value<'s>)], bytes: u64) -> Value<'s> {
    let zeros = |count| module.session.integer(8).array(count).zero();
    let (mut parts, mut end) = (Vec::new(), 0);
    for &(offset, value) in fields {
        parts.extend([zeros(offset - end), value]);
        end = offset + module.size_of(value.type_of());
    }
    parts.push(zeros(bytes - end));
    module.session.structure(&parts)
}

fn delete_with_address(instruction: Value) {
    let operands = instruction.operands();
    instruction.delete();
    let is_unused = |it: &Value| it.opcode() == Some(Opcode::LLVMGetElementPtr) && it.users().is_empty();
    operands.into_iter().filter(is_unused).for_each(Value::delete);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::Session;

    /// The stores that are left of `middle` and five of constants before it.
    fn stores_left(kind: &str, middle: &str) -> usize {
        let session = Session::new().unwrap();
        let store = |field: u32| {
            format!(
                "%f{field} = getelementptr [1 x %{kind}], ptr %table, i64 0, i64 0, i32 {field}
                store i32 7, ptr %f{field}\n"
            )
        };
        let text = format!(
            "%{kind} = type {{ i32, i32, i32, i32, i32, i32, i32 }}
            define void @site(i32 %n, ptr %use) {{
                %table = alloca [1 x %{kind}]
                call void @llvm.lifetime.start.p0(ptr %table)
                {} {middle}
                {} ret void
            }}",
            (0..5).map(store).collect::<String>(),
            store(6)
        );
        let module = session.read_text(&text).unwrap();
        copy_from_constants(&module);
        module.instructions().filter(|it| it.opcode() == Some(Opcode::LLVMStore)).count()
    }

    #[test]
    fn constants_are_folded_until_the_table_is_used_or_rewritten() {
        let varying = "%v = getelementptr i32, ptr %table, i64 5\n store i32 %n, ptr %v";
        assert_eq!(stores_left("struct.OxData", varying), 1);
        assert_eq!(stores_left("struct.OxData", "call void %use(ptr %table)"), 1);
        assert_eq!(stores_left("struct.OxData", "store i32 8, ptr %f2"), 2);
        assert_eq!(stores_left("struct.Oxygen", ""), 6);
    }
}

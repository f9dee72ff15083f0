//! Keeps a load of one place, under a condition that differs from lane to lane, from costing a branch for each lane.
//!
//! The place may not exist unless some lane wants it. So while the vectoriser runs, the load is a call that has
//! masked variants. Then it is a load again: of the place if any lane wants it, and otherwise of a spare one.

use super::loops::Access;
use crate::llvm::{Builder, Module, Type, Value};

const PREFIX: &str = "ox.guarded_load.";
const LANES: [u32; 5] = [2, 4, 8, 16, 32];

/// No other trip of the loop may write what the access reads.
pub fn hide<'s>(module: &Module<'s>, access: &Access<'s>) {
    let (session, load) = (module.session, access.instruction);
    let element = load.type_of();
    if !(element.is_real() || access.bytes <= 8 && element == session.integer(8 * access.bytes as u32))
        || !load.is_plain_access()
    {
        return;
    }
    let declare = |name: &str, result: Type<'s>, parameters: &[Type<'s>]| {
        module.declare_function(name, result.function(parameters)).declare_pure()
    };
    let name = format!("{PREFIX}{}{}", if element.is_real() { "real" } else { "integer" }, access.bytes);
    let variants = LANES.map(|lanes| {
        let variant = format!("{name}.{lanes}");
        declare(&variant, element.vector(lanes), &[session.pointer(), session.integer(1).vector(lanes)]);
        format!("_ZGV_LLVM_M{lanes}u_{name}({variant})")
    });
    let call =
        Builder::before(session, load).call(declare(&name, element, &[session.pointer()]), &load.operands());
    call.set_attribute("vector-function-abi-variant", &variants.join(","));
    load.replace_with(call);
}

/// The vectoriser has run. Returns how many loads serve several lanes.
pub fn restore<'s>(module: &Module<'s>, function: Value<'s>) -> usize {
    let (session, mut shared) = (module.session, 0);
    let is_hidden = |call: &Value| call.callee().is_some_and(|callee| callee.name().starts_with(PREFIX));
    for call in function.instructions().into_iter().filter(is_hidden) {
        let (builder, result) = (Builder::before(session, call), call.type_of());
        call.replace_with(match call.operands()[..] {
            [address, mask, _] => {
                shared += 1;
                let spare = module.private_constant(session.integer(64).zero());
                let address = builder.select(builder.any(session, mask), address, spare);
                builder.splat(session, builder.load_unaligned(result.parts()[0], address), result.lanes())
            }
            _ => builder.load_unaligned(result, call.operands()[0]),
        });
    }
    shared
}

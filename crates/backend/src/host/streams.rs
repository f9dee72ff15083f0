//! Writes a CPU form's long output rows straight to memory.
//!
//! A plain store first reads its cache line, which takes a quarter of the bandwidth in `c = a + b`. A streaming store
//! does not, but leaves nothing in the cache. So a loop has both kinds, and the launch decides.

use std::collections::HashMap;
use std::mem::offset_of;

use oxacc_abi::Gang;

use super::loops::{self, Access, Loop, Step};
use super::{gang, prefetch};
use crate::llvm::{Builder, Module, Opcode, Predicate, Value};

/// A core has few buffers for lines that are partly written, and its loads need them too.
const MOST_ROWS: u64 = 4;
/// A shorter row spends too long on the lines at its ends, which it writes only in part.
const SHORTEST_ROW_BYTES: u64 = 4096;

/// A loop counts from 0 to `end` in steps.
struct Length<'s> {
    /// The branch into the loop.
    entry: Value<'s>,
    end: Value<'s>,
    step: u64,
}

/// Returns how many stores may stream.
pub fn offer<'s>(module: &Module<'s>, form: Value<'s>) -> usize {
    let session = module.session;
    let loops = Vec::from_iter(loops::innermost(form).into_iter().filter_map(|found| {
        let stores = Some(outputs(module, form, &found)).filter(|stores| !stores.is_empty())?;
        Some((stores, length(&found)?, found))
    }));
    if loops.is_empty() {
        return 0;
    }
    let is_wanted = gang::flag(module, form, offset_of!(Gang, streams));
    for (stores, length, found) in &loops {
        let builder = Builder::before(session, length.entry);
        let least = length.end.type_of().constant(SHORTEST_ROW_BYTES / stores[0].bytes * length.step);
        let streams = builder.binary(
            Opcode::LLVMAnd,
            is_wanted,
            builder.compare(Predicate::LLVMIntUGE, length.end, least),
        );
        let is_output = |address: Value| stores.iter().any(|store| store.base == address.base());
        for request in Vec::from_iter(found.instructions().filter(prefetch::is_request)) {
            let (address, builder) = (request.operands()[0], Builder::before(session, request));
            if is_output(address) {
                // A request for the line would read it after all.
                request.set_operand(0, builder.select(streams, gang::of(form), address));
            }
        }
        for &Access { instruction: plain, .. } in stores {
            let streaming = Builder::before(session, plain).copy(plain, &HashMap::new());
            streaming.mark_streaming(session);
            let next = plain.next().expect("a branch follows");
            // Jumps cost nothing while a loop waits for memory.
            Builder::choose(session, next, streams, [&[streaming], &[plain]])
                .inspect(|branch| branch.mark_unlikely(session));
        }
    }
    // Other cores may otherwise see such stores late.
    for end in form.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMRet)) {
        let fence = module.declare_function("llvm.x86.sse.sfence", session.void().function(&[]));
        Builder::make_conditional(session, &[Builder::before(session, end).call(fence, &[])], is_wanted);
    }
    loops.iter().map(|(stores, ..)| stores.len()).sum()
}

fn length<'s>(found: &Loop<'s>) -> Option<Length<'s>> {
    let test = Some(found.latch.operands()[0]).filter(|test| test.opcode() == Some(Opcode::LLVMICmp))?;
    let is_inside = |value: &Value| value.opcode().is_some() && found.blocks.contains(&value.block());
    let end = test.operands().into_iter().find(|operand| !is_inside(operand))?;
    found.carried().find_map(|counter| {
        let is_tested = [counter, found.next(counter)?].iter().any(|value| test.operands().contains(value));
        let incoming = counter.incoming();
        let &(_, entry) = incoming.iter().find(|(first, _)| first.as_integer() == Some(0))?;
        let step = found.step_of(counter)?.try_into().ok()?;
        (incoming.len() == 2 && is_tested).then_some(Length { entry, end, step })
    })
}

/// The stores that fill whole rows of arrays which the form never reads.
fn outputs<'s>(module: &Module<'s>, form: Value<'s>, found: &Loop<'s>) -> Vec<Access<'s>> {
    let parameters = form.parameters();
    let position_of = |array: Value| parameters.iter().position(|&parameter| parameter == array);
    let is_only_written =
        |array| position_of(array).is_some_and(|it| form.has_parameter_flag(it, "writeonly"));
    let mut stores = found.accesses(module);
    stores.retain(|access| {
        access.is_store && access.instruction.is_plain_access() && is_only_written(access.base)
    });
    // Writing part of a line to memory takes far longer than reading it first.
    let rows_of = |array: &[Access]| {
        let Step::Fixed(step @ 1..) = array[0].step else { return None };
        let bytes: u64 = array.iter().map(|store| store.bytes).sum();
        let is_whole = |store: &Access| {
            store.step == array[0].step && store.instruction.operands()[0].type_of().lanes() > 1
        };
        (array.iter().all(is_whole) && bytes.is_multiple_of(step as u64)).then(|| bytes / step as u64)
    };
    stores.sort_by_key(|store| position_of(store.base));
    let rows: Option<u64> = stores.chunk_by(|one, next| one.base == next.base).map(rows_of).sum();
    if found.blocks.len() == 1 && rows.is_some_and(|rows| rows <= MOST_ROWS) { stores } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::{Machine, Session};

    /// The assembly of a loop that stores two doubles in each trip.
    fn offered(flags: &str, step: u32) -> String {
        let session = Session::new().unwrap();
        let text = format!(
            r#"target triple = "x86_64-unknown-linux-gnu"
            define void @form(ptr {flags} %a, i64 %n, <2 x double> %value, ptr %gang) {{
            entry:
                br label %loop
            loop:
                %i = phi i64 [0, %entry], [%next, %loop]
                %to = getelementptr double, ptr %a, i64 %i
                store <2 x double> %value, ptr %to, align 8
                %next = add i64 %i, {step}
                %goes_on = icmp slt i64 %next, %n
                br i1 %goes_on, label %loop, label %end
            end:
                ret void
            }}"#
        );
        let module = session.read_text(&text).unwrap();
        offer(&module, module.function("form").unwrap());
        Machine::host(&module, true).unwrap().assembly(&module).unwrap()
    }

    #[test]
    fn an_output_has_both_kinds_of_store_and_neither_needs_alignment() {
        let assembly = offered("writeonly", 2);
        assert!(["movnti", "movdqu", "sfence"].iter().all(|word| assembly.contains(word)), "{assembly}");
    }

    #[test]
    fn rows_with_gaps_and_arrays_that_are_read_stay_in_the_cache() {
        assert!(!offered("writeonly", 4).contains("movnt"));
        assert!(!offered("", 2).contains("movnt"));
    }
}

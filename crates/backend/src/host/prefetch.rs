//! Asks for memory ahead of a CPU form's loops, as a core's own prefetcher leaves bandwidth unused.
//!
//! That slows a loop whose data is in the cache already. So the requests stand behind one branch in each trip, and
//! the launch decides whether they are made.

use std::mem::offset_of;

use oxacc_abi::Gang;

use super::gang;
use super::loops::{self, Access, Loop, Step};
use crate::Error;
use crate::llvm::{Builder, Machine, Module, Value};

const CACHE_LINE_BYTES: u64 = 64;

/// A hint on a loop whose rows do not follow one another.
pub const UNWANTED: &str = "oxacc.no_prefetch";

/// `module` is optimised.
pub fn request<'s>(module: &Module<'s>, machine: &Machine) -> Result<(), Error> {
    // LLVM's pass overlooks masked loads, so each has a plain one beside it meanwhile.
    let is_masked = |call: &Value| call.intrinsic().is_some_and(|name| name.starts_with("masked.load"));
    let beside =
        |call: Value<'s>| Builder::before(module.session, call).load(call.type_of(), call.operands()[0]);
    let stand_ins: Vec<_> = module.instructions().filter(is_masked).map(beside).collect();
    machine.run(module, "function(loop-data-prefetch)")?;
    stand_ins.into_iter().for_each(Value::delete);
    Ok(())
}

pub fn is_request(instruction: &Value) -> bool {
    instruction.intrinsic().is_some_and(|name| name == "prefetch")
}

/// Puts a form's requests behind their branches. Returns how many there are.
pub fn guard<'s>(module: &Module<'s>, form: Value<'s>) -> usize {
    let (session, mut simd_blocks) = (module.session, Vec::new());
    for found in loops::innermost(form) {
        let requests = Vec::from_iter(found.instructions().filter(is_request));
        let is_remainder = found.latch.has_hint(session, "llvm.loop.isvectorized") && !found.is_simd();
        let is_easy = requests.len() == 1 && creeps(module, &found);
        if is_remainder || is_easy || found.latch.has_hint(session, UNWANTED) {
            requests.into_iter().for_each(Value::delete);
        } else if found.is_simd() {
            requests.into_iter().for_each(|request| add_next_line(module, request));
            simd_blocks.extend(found.blocks);
        }
    }
    let requests = Vec::from_iter(form.instructions().into_iter().filter(is_request));
    if requests.is_empty() {
        return 0;
    }
    let is_wanted = gang::flag(module, form, offset_of!(Gang, prefetches));
    let groups: Vec<_> = requests.chunk_by(|one, next| one.block() == next.block()).collect();
    for group in groups {
        let is_simd = simd_blocks.contains(&group[0].block());
        // A SIMD loop that waits for memory has time for the jumps.
        let branch = Builder::make_conditional(session, group, is_wanted).filter(|_| is_simd);
        branch.inspect(|branch| branch.mark_unlikely(session));
    }
    requests.len()
}

/// Whether it takes a line in so many trips that a core's own prefetcher keeps up.
fn creeps<'s>(module: &Module<'s>, found: &Loop<'s>) -> bool {
    let is_short = |access: &Access| matches!(access.step, Step::Fixed(-8..=8) | Step::Erratic);
    !found.is_simd() && found.accesses(module).iter().all(is_short)
}

/// LLVM asks for one line in each trip. A trip may take two, and the masked last one asks for none.
fn add_next_line<'s>(module: &Module<'s>, request: Value<'s>) {
    let (session, address) = (module.session, request.operands()[0]);
    let builder = Builder::before(session, request);
    let next =
        builder.address(session.integer(8), address, &[session.integer(64).constant(CACHE_LINE_BYTES)]);
    builder.copy(request, &[(address, next)].into());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::{Opcode, Session};

    /// A scalar loop with this body, after both steps.
    fn guarded<'s>(session: &'s Session, body: &str) -> (Module<'s>, Machine) {
        let text = format!(
            r#"target triple = "x86_64-unknown-linux-gnu"
            define void @form(ptr %a, ptr %b, i64 %n, ptr %gang) {{
            entry:
                br label %loop
            loop:
                %i = phi i64 [0, %entry], [%next, %loop]
                {body}
                %next = add i64 %i, 1
                %goes_on = icmp slt i64 %next, %n
                br i1 %goes_on, label %loop, label %end
            end:
                ret void
            }}"#
        );
        let module = session.read_text(&text).unwrap();
        let machine = Machine::host(&module, true).unwrap();
        request(&module, &machine).unwrap();
        guard(&module, module.function("form").unwrap());
        (module, machine)
    }

    #[test]
    fn a_loops_requests_stand_behind_one_branch() {
        let session = Session::new().unwrap();
        let body = "%from = getelementptr double, ptr %b, i64 %i
            %value = load double, ptr %from
            %to = getelementptr double, ptr %a, i64 %i
            store double %value, ptr %to";
        let (module, machine) = guarded(&session, body);

        let requests = module.function("llvm.prefetch.p0").unwrap().calls();
        let store = module.instructions().find(|found| found.opcode() == Some(Opcode::LLVMStore)).unwrap();
        assert_eq!(requests.len(), 2);
        assert!(requests[0].block() == requests[1].block() && requests[0].block() != store.block());
        assert!(machine.assembly(&module).unwrap().contains("prefetcht0"));
    }

    #[test]
    fn a_lone_stream_is_requested_only_if_its_steps_are_long() {
        let session = Session::new().unwrap();
        let requests = ["float", "[16 x float]"].map(|element| {
            let body = format!("%to = getelementptr {element}, ptr %a, i64 %i\nstore float 0.0, ptr %to");
            guarded(&session, &body).0.instructions().filter(is_request).count()
        });
        assert_eq!(requests, [0, 1]);
    }
}

//! A CUDA Fortran kernel needs no schedule. What is left is how its data reaches it.

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::uses::Uses;
use crate::context::Context;
use crate::explain;
use crate::model::*;
use crate::prepare::privates::privatize_loops;
use crate::schedule::arguments::written_through_pointers;
use crate::schedule::homes::routine_homes;

pub fn kernel(cx: &mut Context, mut body: Vec<Stmt>, span: Span) -> RegionPlan {
    privatize_loops(cx, &mut body);
    let arguments = arguments(cx.unit, &body);
    let code = Partitioned { body, ..Partitioned::default() };
    let homes = routine_homes(cx.unit, &code, None);
    let name = cx.kernel_name(span);
    let work = Work::Serial(code.body);
    let kernel =
        Kernel { name, span, is_cuda: true, arguments, reductions: Vec::new(), homes, registers: None, work };
    explain::cuda_kernel(cx, &kernel);
    RegionPlan { data: Vec::new(), steps: vec![Step::Launch(Box::new(kernel))] }
}

/// Nothing compares the addresses at a launch, so what another name may write counts as written.
fn arguments(unit: &Unit, body: &[Stmt]) -> Vec<Argument> {
    let uses = Uses::of(unit, body);
    let reached = written_through_pointers(unit, body, &uses);
    let argument = |var: VarId| {
        let variable = &unit.vars[var];
        let is_written = uses.changes(var) || reached.contains(&var) || variable.aliasing != Aliasing::None;
        let passing = match variable.host()?.visible_clause {
            VisibleClause::DeviceMemory => Passing::Address { is_written },
            _ => Passing::Value,
        };
        Some(Argument { var, passing })
    };
    let mut named = &uses.read | &uses.written;
    named.extend(&uses.declared);
    named.into_iter().filter_map(argument).collect()
}

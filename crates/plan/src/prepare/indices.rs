//! Gives each loop an index of its own. Where code reads the old index afterwards, it gets its last value. Where a
//! routine or a pointer may read it meanwhile, it gets each value.

use std::collections::{BTreeSet, HashMap};

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::aliasing::is_visible_to_routines;
use crate::analysis::jumps::exits;
use crate::analysis::liveness::live_after_loops;
use crate::analysis::nests::*;
use crate::analysis::uses::{Uses, Vars};
use crate::context::Context;
use crate::edit::{assign, declare, each_list, rename, when};

pub fn own_indices(cx: &mut Context, body: &mut Vec<Stmt>, live: &Vars) {
    let after = live_after_loops(cx.unit, body, live);
    let escaped = Uses::of(cx.unit, body).escaped;
    let mut epilogues: HashMap<LoopId, usize> = HashMap::new();
    each_list(body, &mut |list| {
        for mut stmt in std::mem::take(list) {
            let span = stmt.span;
            let Some(header) = as_loop_mut(&mut stmt) else {
                list.push(stmt);
                continue;
            };
            let is_watched = escaped.contains(&header.index)
                || live.contains(&header.index) && calls_may_read_index(cx.unit, header);
            let is_live =
                (is_watched || after[&header.id].contains(&header.index)) && !is_private_by_directive(header);
            if is_live {
                list.extend(freeze_bounds(cx, header, span));
            }
            let mut epilogue = lift_epilogue(cx.unit, header, &epilogues, span);
            let old = own_index(cx, header);
            if is_live {
                if is_watched || !exits(&header.body).is_empty() {
                    header.body.insert(0, assign(old, cx.unit.value(header.index), span));
                }
                epilogue.push(assign(old, index_after(cx.unit, header, header.count()), span));
            }
            epilogues.insert(header.id, epilogue.len());
            list.push(stmt);
            list.extend(epilogue);
        }
    });
}

/// Declares the index of each loop that the emitter does not share out.
pub fn declare_indices(body: &mut Vec<Stmt>, shared: &BTreeSet<LoopId>) {
    each_list(body, &mut |list| {
        for stmt in std::mem::take(list) {
            let sequential = as_loop(&stmt).filter(|header| !shared.contains(&header.id));
            list.extend(sequential.map(|header| declare(header.index, None, stmt.span)));
            list.push(stmt);
        }
    });
}

fn calls_may_read_index(unit: &Unit, header: &Loop) -> bool {
    is_visible_to_routines(&unit.vars[header.index]) && Uses::of(unit, &header.body).reach > Reach::Nothing
}

fn is_private_by_directive(header: &Loop) -> bool {
    let is_parallel = |directive: &LoopDirective| directive.mode != Some(LoopMode::Sequential);
    header.directive.as_ref().is_some_and(is_parallel) && exits(&header.body).is_empty()
}

/// Returns the old index.
fn own_index(cx: &mut Context, header: &mut Loop) -> VarId {
    let old = header.index;
    header.index = cx.local_like(old);
    rename(cx.unit, &mut header.body, [(old, header.index)].into());
    old
}

/// Moves bounds that the loop changes into variables, so that they can be read again after it.
fn freeze_bounds(cx: &mut Context, header: &mut Loop, span: Span) -> Vec<Stmt> {
    if has_invariant_bounds(cx.unit, header, &iteration_uses(cx.unit, header)) {
        return Vec::new();
    }
    let bounds = [("first", &mut header.first), ("last", &mut header.last), ("step", &mut header.step)];
    (bounds.into_iter().filter(|(_, bound)| bound.as_int().is_none()))
        .map(|(name, bound)| {
            let frozen = cx.unit.new_local(name, bound.ty.clone(), span);
            declare(frozen, Some(std::mem::replace(bound, cx.unit.value(frozen))), span)
        })
        .collect()
}

/// Takes the last values of inner indices out of a nest that is otherwise tight.
fn lift_epilogue(unit: &Unit, outer: &mut Loop, epilogues: &HashMap<LoopId, usize>, span: Span) -> Vec<Stmt> {
    let Some(inner) = outer.body.first().and_then(as_loop) else { return Vec::new() };
    if outer.body.len() == 1 || outer.body.len() != 1 + epilogues[&inner.id] || !exits(&outer.body).is_empty()
    {
        return Vec::new();
    }
    let mut nest = Uses::of(unit, &outer.body[..1]);
    nest.declared.insert(outer.index);
    let epilogue = Uses::of(unit, &outer.body[1..]);
    let is_invariant = !epilogue.read.iter().any(|&var| nest.changes(var));
    let is_unused = !epilogue.written.iter().any(|&var| nest.mentions(var));
    if !(is_invariant && is_unused && has_invariant_bounds(unit, outer, &iteration_uses(unit, outer))) {
        return Vec::new();
    }
    let runs = Expr::binary(BinaryOp::Greater, outer.count(), Expr::int(0, Type::I64));
    vec![when(runs, outer.body.split_off(1), span)]
}

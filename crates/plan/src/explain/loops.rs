//! Remarks on whether loops are parallel.

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::dependence::{Assumptions, Mention, Obstacle};
use crate::analysis::nests::iteration_uses;
use crate::analysis::reduction::reductions;
use crate::analysis::uses::Uses;
use crate::context::{Context, Fusion, Order, Verdict};
use crate::schedule::tuning;
use crate::schedule::versions::Version;

pub fn verdict(cx: &mut Context, header: &Loop) {
    let decision = &cx.decisions[&header.id];
    let reason = match &decision.verdict {
        Verdict::Promised | Verdict::Proved(_) => return cx.remark(decision.span, "Loop is parallelizable"),
        Verdict::Blocked(obstacle) => describe(cx, header, obstacle),
        Verdict::Sequential(Order::SeqRoutine | Order::Planner) => return,
        Verdict::Sequential(order) => order_reason(*order).to_owned(),
    };
    cx.remark(decision.span, format!("Loop over {} runs sequentially: {reason}", cx.name(header.index)));
}

pub fn host_loop(cx: &mut Context, header: &Loop) {
    let reason = if cx.is_parallel(header) { ", which make better use of the gangs" } else { "" };
    let text = format!(
        "Loop over {} runs on the host: each iteration launches the kernels inside it{reason}",
        cx.name(header.index)
    );
    cx.remark(cx.decisions[&header.id].span, text);
}

pub fn host_while(cx: &mut Context, span: Span) {
    cx.remark(span, "Loop runs on the host: it has no count, and each trip launches the kernels inside it");
}

pub fn fused(cx: &mut Context, headers: &[Loop], leaders: &[Loop]) {
    for (header, leader) in headers.iter().zip(leaders) {
        let [span, other] = [header, leader].map(|header| cx.decisions[&header.id].span);
        if cx.line(span) != cx.line(other) {
            cx.remark(
                span,
                format!("Loop fused with the one at line {}, and scheduled as that is", cx.line(other)),
            );
        }
    }
}

pub fn loop_reductions(cx: &mut Context, header: &Loop) {
    let decision = cx.decisions[&header.id].clone();
    // Fusion has told of each on its own line.
    if let Some(Fusion::Through { .. }) = decision.fusion {
        return;
    }
    for (position, Reduction { op, item }) in reductions(header).iter().enumerate() {
        let is_stated = position < decision.stated_reductions && decision.is_marked;
        let symbol = match (cx.unit.language, op) {
            (Language::Fortran, BinaryOp::And) => ".and.",
            (Language::Fortran, BinaryOp::Or) => ".or.",
            (Language::Fortran, BinaryOp::BitAnd) => "iand",
            (Language::Fortran, BinaryOp::BitOr) => "ior",
            (Language::Fortran, BinaryOp::BitXor) => "ieor",
            _ => op.symbol(),
        };
        let origin = if is_stated { "" } else { "implicit " };
        cx.remark(
            decision.span,
            format!("Generating {origin}reduction({symbol}:{})", cx.unit.show_item(item)),
        );
    }
}

pub fn launch_test(cx: &mut Context, assumptions: &Assumptions, span: Span) {
    if !assumptions.provisos.is_empty() {
        let provisos: Vec<String> =
            assumptions.provisos.iter().map(|proviso| cx.unit.show_expr(proviso)).collect();
        let text = format!(
            "Checking at launch that {}, so that rows do not meet: if not, the next version runs; `independent` removes the check",
            provisos.join(", ")
        );
        cx.remark(span, text);
    }
    if !assumptions.apart.is_empty() {
        overlap_test(cx, assumptions, span);
    }
}

pub fn version(cx: &mut Context, version: Version, span: Span) {
    let (rows, long, short) = (tuning::MOST_FEW_ROWS, tuning::GANG_THREADS, tuning::LONGEST_SHORT_ROW);
    let text = match version {
        Version::FewAndLong => format!(
            "On a GPU the next version runs instead if this loop has at most {rows} iterations, each reducing {long} or more"
        ),
        Version::ManyAndLeaping => format!(
            "The next version runs instead if this loop has more than {rows} iterations, since its accesses are contiguous"
        ),
        Version::ManyWithLists => format!(
            "The next version runs instead if this loop has more than {rows} iterations, since its inner loops may be short"
        ),
        Version::Short => {
            format!("The next version runs instead if the vector loops have at most {short} iterations")
        }
    };
    cx.remark(span, text);
}

fn overlap_test(cx: &mut Context, assumptions: &Assumptions, span: Span) {
    let pairs: Vec<String> =
        assumptions.apart.iter().map(|&[a, b]| format!("{} and {}", cx.name(a), cx.name(b))).collect();
    let cure =
        if cx.unit.language == Language::Fortran { "`independent`" } else { "`restrict` or `independent`" };
    let text = format!(
        "Checking at launch that {} do not overlap: if they do, the next version runs; {cure} removes the check",
        pairs.join(", ")
    );
    cx.remark(span, text);
}

fn order_reason(order: Order) -> &'static str {
    match order {
        Order::SeqClause => "it has a `seq` clause",
        Order::SerialConstruct => "its construct has one thread",
        Order::SeqRoutine => "it is in a `seq` routine",
        Order::Planner => "it only copies a private array",
        Order::NoDirective => "it has no `loop` directive",
        Order::RowsMeet => "the rows of a linearised array may run into each other",
        Order::Overlap => "its pointers overlap",
    }
}

/// Whether it is the same element in every iteration.
fn is_fixed(cx: &Context, header: &Loop, place: &Place) -> bool {
    let is_call = |expr: &Expr| matches!(expr.kind, ExprKind::Call(..) | ExprKind::Verbatim(_));
    !place.indices().any(|index| index.any(&is_call))
        && Uses::of_exprs(cx.unit, place.indices()).is_invariant_in(&iteration_uses(cx.unit, header))
        && !Uses::of(cx.unit, &header.body).declared.contains(&place.var)
}

fn describe(cx: &Context, header: &Loop, obstacle: &Obstacle) -> String {
    let place = |mention: &Mention| cx.unit.show_place(&mention.place);
    let verb = |mention: &Mention| if mention.writes { "written" } else { "read" };
    match obstacle {
        Obstacle::Carried { earlier, later, distance } => {
            let (touched, before) = (place(later), place(earlier));
            let how = format!("{} at line {}", verb(earlier), cx.line(earlier.span));
            let cure = match (earlier.writes, later.writes) {
                (true, false) => "only another method would lift that",
                (false, _) => "reading from a copy of the array would lift that",
                (true, true) => "writing each element once would lift that",
            };
            let when = match distance {
                Some(1) => format!("is {how} one iteration earlier; {cure}"),
                Some(distance) => format!("is {how} {distance} iterations earlier; {cure}"),
                None if touched == before && is_fixed(cx, header, &later.place) => {
                    let cure = "if it is a sum, gather it in a scalar; if it is scratch space, add `private`";
                    format!("is {how} in every iteration; {cure}")
                }
                None => {
                    let other_name = if touched == before { String::new() } else { format!(", as {before}") };
                    let cure = "if it never is, add `independent`; if it is scratch space, add `private`";
                    format!("may be {how} in an earlier iteration{other_name}; {cure}")
                }
            };
            format!("{touched}, {} at line {}, {when}", verb(later), cx.line(later.span))
        }
        Obstacle::MayAlias(write, other) => format!(
            "{}, written at line {}, may be the same memory as {}, {} at line {}; if it is not, add `independent`",
            place(write),
            cx.line(write.span),
            place(other),
            verb(other),
            cx.line(other.span)
        ),
        Obstacle::OpaqueCall(call, span) => format!(
            "{}, at line {}, may touch memory that other iterations use; if it does not, add `independent`",
            Some(cx.unit.show_expr(call))
                .filter(|text| !text.starts_with("({"))
                .unwrap_or("a statement".into()),
            cx.line(*span)
        ),
        Obstacle::Volatile(mention) => {
            format!("{}, at line {}, is volatile", place(mention), cx.line(mention.span))
        }
        Obstacle::EarlyExit(span) => {
            format!("line {} may leave it early; a reduction can do a search's work instead", cx.line(*span))
        }
        Obstacle::CarriedScalar(var) => format!(
            "{} may be read before an iteration sets it; if no value passes between iterations, add `private`",
            cx.name(*var)
        ),
        Obstacle::LastValue(var) => format!(
            "{} may be read after the loop, and not every iteration sets it; \
             if its value is not needed, add `private`",
            cx.name(*var)
        ),
    }
}

//! Remarks on schedules, read from the finished plan so that the two cannot disagree.

use std::collections::BTreeSet;

use oxacc_ir::visit::each_stmt;
use oxacc_ir::*;
use oxacc_source::Span;

use super::level_name;
use crate::analysis::nests::{as_loop, tight_nest};
use crate::analysis::references::{Reference, References, Selector};
use crate::analysis::strides::{Stride, stride};
use crate::analysis::uses::{Uses, is_local_array};
use crate::context::{Context, Fusion};
use crate::model::*;
use crate::schedule::homes::constant_bytes;
use crate::schedule::{parallel_loops, shared_loops};

type Details = Vec<(u32, String)>;

pub fn kernel(cx: &mut Context, kernel: &Kernel) {
    let (details, suffix) = match &kernel.work {
        Work::Serial(body) => (
            sequential_loops(cx, body, &BTreeSet::new()),
            ", run by one thread: its statements are in no parallel loop".to_owned(),
        ),
        Work::Nest(nest) => {
            let fused = match cx.decisions[&nest.axes[0].header.id].fusion {
                Some(Fusion::Fallback { .. }) => return,
                Some(Fusion::Through { last, .. }) => {
                    format!(", fusing lines {}-{}", cx.line(kernel.span), cx.line(last))
                }
                None => String::new(),
            };
            ([axes(cx, nest), sequential_loops(cx, &nest.body, &BTreeSet::new())].concat(), fused)
        }
        Work::Gangs(gangs) => {
            let sizes = [gangs.workers.as_ref(), gangs.vector_length.as_ref()];
            (
                partitions(cx, &gangs.code, sizes),
                if gangs.is_one_gang() {
                    ", run by one gang: no loop in it can be shared among gangs"
                } else {
                    ""
                }
                .to_owned(),
            )
        }
    };
    if cx.options.multicore {
        // Beside a GPU's schedule, a second list of the same loops would only distract.
        let (details, suffix) =
            if cx.options.gpu { Default::default() } else { (on_cores(cx, &kernel.work), suffix.as_str()) };
        cx.remark_with(
            kernel.span,
            format!("Generating Multicore code: kernel {}{suffix}", kernel.name),
            details,
        );
    }
    if cx.options.gpu {
        cx.remark_with(
            kernel.span,
            format!("Generating NVIDIA GPU code: kernel {}{suffix}", kernel.name),
            details,
        );
        if let Work::Nest(nest) = &kernel.work {
            memory_traffic(cx, nest, kernel.span);
        }
        if let Some(count) = kernel.registers {
            cx.remark(
                kernel.span,
                format!("A thread may have {count} registers, to keep more loads in flight"),
            );
        }
        let reason = match &kernel.work {
            Work::Nest(nest) => {
                format!(", because loop {} is gang, vector", cx.name(nest.axes[0].header.index))
            }
            _ => String::new(),
        };
        private_arrays(cx, &kernel.work.code(), &kernel.homes, &parallel_loops(&kernel.work), &reason);
    }
}

/// The user has chosen all else.
pub fn cuda_kernel(cx: &mut Context, kernel: &Kernel) {
    let text =
        format!("Generating NVIDIA GPU code: kernel {}, on the grid that each call gives", kernel.name);
    cx.remark(kernel.span, text);
    private_arrays(cx, &kernel.work.code(), &kernel.homes, &BTreeSet::new(), "");
}

pub fn routine(cx: &mut Context, plan: &RoutinePlan, level: Option<Level>, span: Span) {
    let details = partitions(cx, &plan.code, [None, None]);
    cx.remark_with(span, format!("Generating acc routine {}", level.map_or("seq", level_name)), details);
    if cx.options.gpu {
        private_arrays(cx, &plan.code.body, &plan.homes, &shared_loops(&plan.code), "");
    }
}

fn memory_traffic(cx: &mut Context, nest: &Nest, span: Span) {
    let names =
        |cx: &Context, rows: &[Row]| rows.iter().map(|row| cx.name(row.var())).collect::<Vec<_>>().join(", ");
    for &var in &nest.tallies {
        let name = cx.name(var);
        let unless = if cx.unit.vars[var].is_array() { ", unless it is large" } else { "" };
        cx.remark(
            span,
            format!("Atomic additions to {name} are gathered in each block's shared memory{unless}"),
        );
    }
    if nest.is_spread {
        let text =
            "The short inner loop's trips are dealt out across the block to coalesce, unless arrays overlap";
        cx.remark(span, text.to_owned());
    }
    if !nest.wide.is_empty() {
        let (names, items) = (names(cx, &nest.wide), nest.axes[0].items);
        cx.remark(
            span,
            format!("Wide accesses move {items} elements of {names} at once, where they are aligned"),
        );
    }
    for (id, Staging { rows, width }) in &nest.staged {
        let text = format!(
            "Staging {} in CUDA shared memory, {width} elements a thread, so that accesses coalesce",
            names(cx, rows)
        );
        cx.remark(cx.decisions[id].span, text);
    }
}

fn on_cores(cx: &Context, work: &Work) -> Details {
    const SHARED: &str = "shared among the cores";
    const SIMD: &str = "SIMD where its statements allow";
    let mut details = sequential_loops(cx, &work.code(), &parallel_loops(work));
    match work {
        Work::Serial(_) => {}
        Work::Nest(nest) => details.extend(nest.axes.iter().enumerate().map(|(position, axis)| {
            let text = match (position, nest.cpu_items) {
                (0, 1) => format!("{SHARED}; {SIMD}"),
                (0, items) => format!("{SHARED}; {items} iterations go through the inner loops together"),
                _ => SHARED.to_owned(),
            };
            detail(cx, &axis.header, &text)
        })),
        Work::Gangs(gangs) => each_stmt(&gangs.code.body, &mut |stmt| {
            let Some(outer) = as_loop(stmt) else { return };
            let Some(partition) = gangs.code.loops.get(&outer.id) else { return };
            let place = if partition.outermost == Level::Gang { SHARED } else { "on one core" };
            for (depth, header) in tight_nest(outer).take(partition.inner_loops + 1).enumerate() {
                let is_lanes = partition.innermost == Level::Vector && depth == partition.inner_loops;
                details.push(detail(
                    cx,
                    header,
                    &if is_lanes { format!("{place}; {SIMD}") } else { place.to_owned() },
                ));
            }
        }),
    }
    details.sort_by_key(|(line, _)| *line);
    details
}

fn axes(cx: &Context, nest: &Nest) -> Details {
    let wrap = |body, axis: &Axis| {
        vec![StmtKind::Loop(Box::new(Loop { body, ..axis.header.clone() })).at(Span::default())]
    };
    let references = References::of(cx.unit, &cx.views, &nest.axes.iter().fold(nest.body.clone(), wrap));
    let describe = |(position, axis): (usize, &Axis)| {
        let letter = ["x", "y", "z"][position.min(2)];
        let size = axis.threads.as_ref().or(nest.threads.as_ref().filter(|_| nest.axes.len() == 1));
        let mut text = match position < 2 || size.is_some() {
            true => {
                format!("gang, {} /* blockIdx.{letter} threadIdx.{letter} */", sized(cx, Level::Vector, size))
            }
            false => format!("gang /* blockIdx.{letter} */"),
        };
        if position == 0 {
            text += &contiguity(cx, &references, &axis.header);
        }
        if axis.items > 1 {
            text += &format!("; {} iterations a thread", axis.items);
        }
        detail(cx, &axis.header, &text)
    };
    let mut details: Details = nest.axes.iter().enumerate().map(describe).collect();
    details.sort_by_key(|(line, _)| *line);
    details
}

fn partitions(cx: &Context, code: &Partitioned, [workers, lanes]: [Option<&Expr>; 2]) -> Details {
    let references = References::of(cx.unit, &cx.views, &code.body);
    let mut details = sequential_loops(cx, &code.body, &shared_loops(code));
    each_stmt(&code.body, &mut |stmt| {
        let Some((header, partition)) =
            as_loop(stmt).and_then(|header| Some((header, code.loops.get(&header.id)?)))
        else {
            return;
        };
        let gang_axis =
            ["blockIdx.x", "blockIdx.y", "blockIdx.z"][usize::from(partition.gang_dimension).min(2)];
        let levels = [
            (Level::Gang, None, gang_axis),
            (Level::Worker, workers, "threadIdx.y"),
            (Level::Vector, lanes, "threadIdx.x"),
        ];
        let (names, axes): (Vec<String>, Vec<&str>) = (levels.into_iter())
            .filter(|(level, ..)| (partition.innermost..=partition.outermost).contains(level))
            .filter(|(level, size, _)| {
                *level == partition.innermost || size.and_then(Expr::as_int) != Some(1)
            })
            .map(|(level, size, axis)| (sized(cx, level, size), axis))
            .unzip();
        for (depth, header) in tight_nest(header).take(partition.inner_loops + 1).enumerate() {
            let collapsed = if partition.inner_loops > 0 { " collapsed" } else { "" };
            let is_lanes = partition.innermost == Level::Vector && depth == partition.inner_loops;
            let contiguity = if is_lanes { contiguity(cx, &references, header) } else { String::new() };
            let items = if partition.items > 1 {
                format!("; {} iterations a thread", partition.items)
            } else {
                String::new()
            };
            let chunks = if partition.chunk.is_some() { "; gangs take chunks in turn" } else { "" };
            details.push(detail(
                cx,
                header,
                &format!(
                    "{}{collapsed} /* {} */{contiguity}{items}{chunks}",
                    names.join(", "),
                    axes.join(" ")
                ),
            ));
        }
    });
    details.sort_by_key(|(line, _)| *line);
    details
}

fn sequential_loops(cx: &Context, body: &[Stmt], shared: &BTreeSet<LoopId>) -> Details {
    let mut details = Details::new();
    each_stmt(body, &mut |stmt| {
        if let Some(header) = as_loop(stmt).filter(|header| !shared.contains(&header.id)) {
            let reason =
                if cx.is_parallel(header) { ", since the loops around it keep the threads busy" } else { "" };
            details.push(detail(cx, header, &format!("seq{reason}")));
        } else if let StmtKind::While { .. } = stmt.kind {
            details.push((
                cx.line(stmt.span),
                "loop: seq, since its number of trips is not known when it starts".into(),
            ));
        }
    });
    details
}

fn detail(cx: &Context, header: &Loop, text: &str) -> (u32, String) {
    let subject = match header.directive.as_ref().map(|directive| directive.origin) {
        Some(LoopOrigin::Implied { dimension }) => format!("dimension {dimension}"),
        _ => format!("loop {}", cx.name(header.index)),
    };
    (cx.line(cx.decisions[&header.id].span), format!("{subject}: {text}"))
}

fn sized(cx: &Context, level: Level, size: Option<&Expr>) -> String {
    size.map_or(level_name(level).to_owned(), |size| {
        format!("{}({})", level_name(level), cx.unit.show_expr(size))
    })
}

/// Whether neighbouring lanes touch neighbouring elements of each array.
fn contiguity(cx: &Context, references: &References, lanes: &Loop) -> String {
    let kind = |reference: &Reference| match stride(references, reference, lanes.index) {
        Stride::Leaping(_) => Some("not coalesced"),
        _ if is_irregular(reference) => Some("irregular"),
        Stride::Contiguous if is_member(reference) => Some("a structure apart"),
        Stride::Contiguous => Some("contiguous"),
        Stride::None => None,
    };
    let describe = |wanted: &str| {
        let mut names: Vec<&str> = Vec::new();
        // An array of pointers is described by what they lead to.
        let is_pointer =
            |reference: &Reference| matches!(cx.unit.type_of(&reference.place), Type::Pointer(_));
        for reference in references.all.iter().filter(|it| kind(it) == Some(wanted) && !is_pointer(it)) {
            if !names.contains(&cx.name(reference.place.var)) {
                names.push(cx.name(reference.place.var));
            }
        }
        (!names.is_empty()).then(|| format!(" {wanted} in {}", names.join(", ")))
    };
    ["contiguous", "a structure apart", "not coalesced", "irregular"]
        .into_iter()
        .filter_map(describe)
        .collect::<Vec<_>>()
        .join(";")
}

fn is_member(reference: &Reference) -> bool {
    matches!(reference.place.path.last(), Some(Projection::Field(..) | Projection::Member(..)))
}

/// A subscript is loaded from memory, or is no polynomial in the loops' indices.
fn is_irregular(reference: &Reference) -> bool {
    let is_unknown = |step: &Selector| matches!(step, Selector::Index(None));
    !reference.place.subscripts.is_empty() && reference.location.steps.iter().any(is_unknown)
}

fn private_arrays(cx: &mut Context, code: &[Stmt], homes: &Homes, shared: &BTreeSet<LoopId>, reason: &str) {
    let is_array = |var: &VarId| is_local_array(&cx.unit.vars[*var]);
    let vars: BTreeSet<VarId> =
        Uses::of(cx.unit, code).declared.into_iter().filter(is_array).chain(homes.keys().copied()).collect();
    for var in vars {
        let home = homes.get(&var);
        let memory = match home.map(|home| home.memory) {
            None => "Local memory",
            Some(Memory::Shared) => "CUDA shared memory",
            Some(Memory::Scratch { is_interleaved: true }) => "Interleaved device memory",
            Some(Memory::Scratch { .. }) => "Device memory",
            Some(Memory::Dynamic) => "Device memory allocated on entry",
        };
        let owner = match home.map(|home| home.owner).filter(|&owner| owner > Level::Vector) {
            Some(owner) => format!("each {} has one{}", level_name(owner), sharer(cx, code, shared, var)),
            None => format!("each thread has its own{reason}"),
        };
        let why = home.map_or(String::new(), |home| why_not_nearer(cx, var, home));
        cx.remark(cx.unit.vars[var].span, format!("{memory} used for {}: {owner}{why}", cx.name(var)));
    }
}

/// What keeps a variable out of local or shared memory.
fn why_not_nearer(cx: &Context, var: VarId, home: &Home) -> String {
    match (home.memory, constant_bytes(cx.unit, &cx.unit.vars[var]), home.owner) {
        (Memory::Shared, ..) => String::new(),
        (_, None, _) => "; its size is not a constant".into(),
        (_, _, Level::Worker) => "; only a gang can own shared memory".into(),
        (_, Some(bytes), Level::Gang) => format!("; shared memory has no room for its {bytes} bytes"),
        (_, Some(bytes), Level::Vector) => format!("; {bytes} bytes are too many for local memory"),
    }
}

fn sharer(cx: &Context, code: &[Stmt], shared: &BTreeSet<LoopId>, var: VarId) -> String {
    let mut line = None;
    each_stmt(code, &mut |stmt| {
        let shares = |header: &Loop| {
            shared.contains(&header.id)
                && Uses::of(cx.unit, &header.body).outputs().any(|output| output == var)
        };
        line = line.or(as_loop(stmt).is_some_and(shares).then(|| cx.line(stmt.span)));
    });
    line.map_or(String::new(), |line| format!(", shared by the vector loop at line {line}"))
}

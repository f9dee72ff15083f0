//! Private copies for reductions, and their combination in a fixed order.

use oxacc_ir::*;
use oxacc_plan::{Accumulator, Kernel, Work};

use super::builder::{is_below, is_zero, support};
use super::gangs::Group;
use super::{Builder, Interface};
use crate::c::LoopStyle;

/// Among which threads values are combined.
#[derive(Clone, Copy)]
pub enum Among {
    Group(Group),
    /// A block, once for the kernel, so that less code is worth more than speed.
    BlockAtEnd,
}

/// One scalar of a reduction's variable.
#[derive(Clone)]
struct Leaf<'a> {
    of: &'a Accumulator,
    subscripts: Vec<Expr>,
    path: Vec<Projection>,
    ty: Type,
}

impl Builder<'_> {
    /// Declares the private copies, and sets them to their identities.
    pub fn begin_reductions(&mut self, reductions: &[Accumulator]) -> Vec<Stmt> {
        let mut body: Vec<Stmt> =
            reductions.iter().map(|reduction| self.declare(reduction.private, None)).collect();
        body.extend(self.each_leaf(reductions, &mut |builder, _, leaf| {
            vec![builder.assign(leaf.private(), leaf.identity())]
        }));
        body
    }

    pub fn add_to_targets(&mut self, reductions: &[Accumulator]) -> Vec<Stmt> {
        self.each_leaf(reductions, &mut |builder, _, leaf| {
            vec![
                builder
                    .assign(leaf.target(), leaf.combine(leaf.load(leaf.target()), leaf.load(leaf.private()))),
            ]
        })
    }

    /// Leaves in each thread's copy the combination of them all. Only those that `counts` take part.
    pub fn reduce_among(
        &mut self,
        reductions: &[Accumulator],
        among: Among,
        counts: Option<Expr>,
    ) -> Vec<Stmt> {
        self.each_leaf(reductions, &mut |builder, _, leaf| {
            let own = leaf.load(leaf.private());
            let own = counts.clone().map_or(own.clone(), |counts| Expr::select(counts, own, leaf.identity()));
            let mut body = Vec::new();
            let value = builder.variable(&mut body, "value", leaf.ty.clone(), Some(own));
            body.push(builder.reduce(leaf, value, among));
            body.push(builder.assign(leaf.private(), builder.unit.value(value)));
            vec![builder.block(body)]
        })
    }

    /// Each block stores its result as that of `gang`, and the block that finishes last combines them all with the target.
    pub fn finish_on_gpu(&mut self, kernel: &Kernel, interface: &Interface, gang: Expr) -> Vec<Stmt> {
        let Some(counter) = interface.counter else { return Vec::new() };
        let is_nest = matches!(kernel.work, Work::Nest(_));
        let mut body = match is_nest {
            true => self.reduce_among(&kernel.reductions, Among::BlockAtEnd, None),
            false => vec![self.perform("ox_sync_block", Vec::new())],
        };
        let thread = self.named(&mut body, "thread", support("ox_thread_in_block", Vec::new(), Type::I32));
        let stores = self.store_partials(kernel, interface, gang);
        body.push(self.when(is_zero(thread.clone()), stores));
        let mut gather = Vec::new();
        let blocks = support("ox_blocks_in_grid", Vec::new(), Type::I64);
        // A nest has only a few waves of blocks, and wide indices would cost the whole kernel registers.
        let blocks = if is_nest { blocks.cast(Type::I32) } else { blocks };
        let blocks = self.named(&mut gather, "blocks", blocks);
        let threads =
            self.named(&mut gather, "threads", support("ox_threads_in_block", Vec::new(), Type::I32));
        gather.extend(self.each_leaf(&kernel.reductions, &mut |builder, number, leaf| {
            let mut body = Vec::new();
            // The target may be in host memory, so its slow load starts first.
            let initial = Expr::select(is_zero(thread.clone()), leaf.load(leaf.target()), leaf.identity());
            let initial = builder.named(&mut body, "initial", initial);
            let value = builder.variable(&mut body, "value", leaf.ty.clone(), Some(leaf.identity()));
            let bounds = [thread.clone(), blocks.clone(), threads.clone()];
            let partials = interface.partials[number];
            body.push(match leaf.kind().filter(|_| is_nest && leaf.is_whole()) {
                Some(kind) => {
                    let first = leaf.partial(partials, Expr::int(0, Type::I32));
                    let results = vec![builder.unit.address(first, Access::Read), blocks.clone()];
                    builder.total(format!("ox_total_gangs_{kind}"), value, results)
                }
                None => builder.gather(leaf, partials, value, bounds),
            });
            body.push(builder.reduce(leaf, value, Among::BlockAtEnd));
            let store = builder.assign(leaf.target(), leaf.combine(initial, builder.unit.value(value)));
            body.push(builder.when(is_zero(thread.clone()), vec![store]));
            vec![builder.block(body)]
        }));
        let counter = self.unit.address(counter.into(), Access::ReadWrite);
        body.push(self.when(support("ox_is_last_block", vec![counter], Type::Bool), gather));
        body
    }

    /// The same for gangs on the CPU.
    pub fn finish_on_cpu(&mut self, kernel: &Kernel, interface: &Interface) -> Vec<Stmt> {
        let Some(counter) = interface.counter else { return Vec::new() };
        let [gang, gangs] = ["ox_gang_number", "ox_gang_total"].map(super::cpu::of_gang);
        let mut body = self.store_partials(kernel, interface, gang);
        let gather = self.each_leaf(&kernel.reductions, &mut |builder, number, leaf| {
            let mut body = Vec::new();
            let value = builder.variable(&mut body, "value", leaf.ty.clone(), Some(leaf.load(leaf.target())));
            let bounds = [Expr::int(0, Type::I64), gangs.clone(), Expr::int(1, Type::I64)];
            body.push(builder.gather(leaf, interface.partials[number], value, bounds));
            body.push(builder.assign(leaf.target(), builder.unit.value(value)));
            vec![builder.block(body)]
        });
        let counter = self.unit.address(counter.into(), Access::ReadWrite);
        body.push(self.when(support("ox_finishes_last", vec![counter, gangs], Type::Bool), gather));
        body
    }

    fn store_partials(&mut self, kernel: &Kernel, interface: &Interface, gang: Expr) -> Vec<Stmt> {
        self.each_leaf(&kernel.reductions, &mut |builder, number, leaf| {
            vec![
                builder.assign(
                    leaf.partial(interface.partials[number], gang.clone()),
                    leaf.load(leaf.private()),
                ),
            ]
        })
    }

    /// Combines `value` with the results of a range of gangs.
    fn gather(&mut self, leaf: &Leaf, partials: VarId, value: VarId, gangs: [Expr; 3]) -> Stmt {
        const LOADS_IN_FLIGHT: i64 = 8;
        let [first, end, step] = gangs;
        let batches = [first, end.clone(), step.clone() * LOADS_IN_FLIGHT];
        self.up_to("batch", LoopStyle::Striding, batches, |builder, batch| {
            let mut body = Vec::new();
            let loaded = builder.array(&mut body, "results", leaf.ty.clone(), LOADS_IN_FLIGHT);
            let gang = |item: &Expr| batch.clone() + item.clone() * step.clone();
            let items = [0, LOADS_IN_FLIGHT, 1].map(|bound| Expr::int(bound, Type::I32));
            // NVIDIA's assembler would wait for each conditional load before it made the next.
            body.push(builder.up_to("item", LoopStyle::Unrolled, items.clone(), |builder, item| {
                let gang = Expr::binary(BinaryOp::Min, gang(&item), end.clone() - 1);
                vec![
                    builder
                        .assign(Place::element(loaded, vec![item]), leaf.load(leaf.partial(partials, gang))),
                ]
            }));
            body.push(builder.up_to("item", LoopStyle::Unrolled, items, |builder, item| {
                let exists = is_below(gang(&item), end);
                let result =
                    Expr::select(exists, leaf.load(Place::element(loaded, vec![item])), leaf.identity());
                vec![builder.assign(value, leaf.combine(builder.unit.value(value), result))]
            }));
            body
        })
    }

    fn reduce(&self, leaf: &Leaf, value: VarId, among: Among) -> Stmt {
        if let (Among::BlockAtEnd, Some(kind)) = (among, leaf.kind()) {
            return self.total(format!("ox_total_block_{kind}"), value, Vec::new());
        }
        let (value, other) = (self.unit.value(value), Expr::verbatim("ox_other", leaf.ty.clone()));
        let name = match among {
            Among::Group(Group::Worker) => "OX_REDUCE_WORKER",
            Among::Group(Group::Block) => "OX_REDUCE_BLOCK",
            Among::BlockAtEnd => "OX_REDUCE_BLOCK_ROLLED",
        };
        self.perform(name, vec![value.clone(), other.clone(), leaf.combine(value, other)])
    }

    /// Passes `value` through a function of totals.h.
    fn total(&self, name: String, value: VarId, others: Vec<Expr>) -> Stmt {
        let own = self.unit.value(value);
        let ty = own.ty.clone();
        self.assign(value, Expr::call(Callee::Effect(name), [vec![own], others].concat(), ty))
    }

    /// Code that does `action`, which is told the reduction's position, for each element and member.
    fn each_leaf(
        &mut self,
        reductions: &[Accumulator],
        action: &mut dyn FnMut(&mut Self, usize, &Leaf) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let mut body = Vec::new();
        for (number, of) in reductions.iter().enumerate() {
            let private = self.unit.vars[of.private].clone();
            let whole = Leaf { of, subscripts: Vec::new(), path: Vec::new(), ty: private.ty };
            body.extend(
                self.descend(whole, &private.dims, &mut |builder, leaf| action(builder, number, leaf)),
            );
        }
        body
    }

    fn descend(
        &mut self,
        mut leaf: Leaf,
        dims: &[Dim],
        action: &mut dyn FnMut(&mut Self, &Leaf) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let [zero, one] = [0, 1].map(|value| Expr::int(value, Type::I64));
        if let Some((dim, inner)) = dims.split_last() {
            let first = dim.lower.clone().cast(Type::I64);
            let end = first.clone() + dim.extent.clone().unwrap_or(zero);
            return vec![self.up_to(
                "element",
                LoopStyle::Ascending,
                [first, end, one],
                |builder, element| {
                    leaf.subscripts.insert(0, element);
                    builder.descend(leaf, inner, action)
                },
            )];
        }
        match leaf.ty.clone() {
            Type::Array(element, length) => {
                let bounds = [zero, Expr::int(length as i64, Type::I64), one];
                vec![self.up_to("element", LoopStyle::Ascending, bounds, |builder, index| {
                    builder.descend(leaf.within(Projection::Element(index), *element), &[], action)
                })]
            }
            Type::Struct(id) => (self.unit.structs[id].fields.clone().into_iter().enumerate())
                .flat_map(|(index, field)| {
                    self.descend(leaf.within(Projection::Field(id, index), field.ty), &[], action)
                })
                .collect(),
            _ => action(self, &leaf),
        }
    }
}

impl<'a> Leaf<'a> {
    fn within(&self, projection: Projection, ty: Type) -> Leaf<'a> {
        Leaf { path: [self.path.clone(), vec![projection]].concat(), ty, ..self.clone() }
    }

    fn private(&self) -> Place {
        Place { var: self.of.private, subscripts: self.subscripts.clone(), path: self.path.clone() }
    }

    fn target(&self) -> Place {
        let mut place = self.of.target.clone();
        place.subscripts.extend_from_slice(&self.subscripts);
        place.path.extend_from_slice(&self.path);
        place
    }

    fn partial(&self, partials: VarId, gang: Expr) -> Place {
        Place {
            var: partials,
            subscripts: [self.subscripts.clone(), vec![gang]].concat(),
            path: self.path.clone(),
        }
    }

    fn load(&self, place: Place) -> Expr {
        Expr::load(place, self.ty.clone())
    }

    fn combine(&self, left: Expr, right: Expr) -> Expr {
        Expr::binary(self.of.op, left, right)
    }

    fn is_whole(&self) -> bool {
        self.subscripts.is_empty() && self.path.is_empty()
    }

    /// What totals.h calls this kind of reduction, if it has it.
    fn kind(&self) -> Option<String> {
        let operation = match self.of.op {
            BinaryOp::Add => "sum",
            BinaryOp::Min => "min",
            BinaryOp::Max => "max",
            _ => return None,
        };
        let ty = match self.ty {
            Type::I32 => "int",
            Type::I64 => "long",
            Type::Real(4) => "float",
            Type::Real(8) => "double",
            _ => return None,
        };
        Some(format!("{operation}_{ty}"))
    }

    fn identity(&self) -> Expr {
        let ty = self.ty.clone();
        let number = |value| Expr::int(value, Type::I32).cast(self.ty.clone());
        let is_min = self.of.op == BinaryOp::Min;
        let of_own_type = |name| {
            let own_type = support("__typeof__", vec![self.load(self.private())], Type::Void);
            support(name, vec![own_type], self.ty.clone())
        };
        match (self.of.op, &self.ty) {
            (BinaryOp::Min | BinaryOp::Max, Type::Real(_)) => {
                Expr::real(if is_min { f64::INFINITY } else { f64::NEG_INFINITY }, ty)
            }
            (BinaryOp::Min | BinaryOp::Max, Type::Bool) => number(is_min.into()),
            (BinaryOp::Min | BinaryOp::Max, _) => {
                of_own_type(if is_min { "OX_LARGEST" } else { "OX_SMALLEST" })
            }
            (BinaryOp::Add, Type::Opaque(_)) => of_own_type("OX_ZERO"),
            (BinaryOp::Multiply | BinaryOp::And | BinaryOp::Equivalent, _) => number(1),
            (BinaryOp::BitAnd, _) => number(-1),
            _ => number(0),
        }
    }
}

//! Gathers a block's atomic additions in shared memory, where they contend far less. On the CPU, a gang
//! gathers its own in memory of its own, with plain additions.
//!
//! The first elements of the variable have a slot each. Additions to later ones go straight to memory.

use oxacc_ir::visit::each_stmt_mut;
use oxacc_ir::*;

use super::Builder;
use super::builder::{is_below, is_zero, support};
use super::cpu::of_gang;
use crate::c::{LoopStyle, Side};

pub const TALLY_BYTES: u64 = 8 * 1024;

impl Builder<'_> {
    /// Redirects the additions to `var` in a thread's `work`, if `gathers` is not 0.
    pub fn tally_on_gpu(&mut self, var: VarId, gathers: VarId, work: Vec<Stmt>) -> Vec<Stmt> {
        let gathers = Expr::binary(BinaryOp::NotEqual, self.unit.value(gathers), Expr::int(0, Type::I32));
        let (slots, bytes) = self.least_slots(var);
        let memory = self.shared_memory(var, Expr::int(slots * bytes, Type::I32));
        self.tally(var, (Some(memory), Expr::int(slots, Type::I32)), Some(gathers), work)
    }

    /// The same for a gang's `work`. `elements` is the array's size, or 0 if that is unknown.
    pub fn tally_on_cpu(
        &mut self,
        var: VarId,
        elements: VarId,
        additions: Expr,
        work: Vec<Stmt>,
    ) -> Vec<Stmt> {
        self.remark(&format!("Each core gathers its atomic additions to {}", self.unit.vars[var].name));
        if !self.unit.vars[var].is_array() {
            return self.tally(var, (None, Expr::int(1, Type::I32)), None, work);
        }
        let (mut body, (least, bytes)) = (Vec::new(), self.least_slots(var));
        let arguments =
            vec![self.unit.value(elements), Expr::int(least, Type::I32), additions, of_gang("ox_gang_total")];
        let slots = self.named(&mut body, "slots", support("ox_tally_slots", arguments, Type::I32));
        let memory = support(
            "ox_allocate",
            vec![slots.clone().cast(Type::I64) * bytes],
            Type::Opaque("OX_ALLOCATION".into()),
        );
        let memory = self.named(&mut body, "tally_memory", memory);
        body.extend(self.tally(var, (Some(memory), slots), None, work));
        vec![self.block(body)]
    }

    /// With the size of each.
    fn least_slots(&self, var: VarId) -> (i64, i64) {
        let bytes = self.unit.size_of(&self.unit.vars[var].ty).unwrap_or(8);
        (if self.unit.vars[var].is_array() { TALLY_BYTES / bytes } else { 1 } as i64, bytes as i64)
    }

    /// With no `memory`, the slots are a local array.
    fn tally(
        &mut self,
        var: VarId,
        (memory, slots): (Option<Expr>, Expr),
        gathers: Option<Expr>,
        mut work: Vec<Stmt>,
    ) -> Vec<Stmt> {
        let [tally, flat] = ["tally", "elements"].map(|role| self.flat_view(var, role));
        let start = self.unit.address(var.into(), Access::ReadWrite);
        let is_on_gpu = self.variant.side == Side::Gpu;
        if memory.is_none() {
            self.unit.vars[tally].storage = Storage::Local;
            self.unit.vars[tally].dims[0].extent = Some(slots.clone().cast(Type::I64));
        }
        let ty = self.unit.vars[var].ty.clone();
        // Only a negative zero changes no real number that it is added to.
        let is_real = matches!(ty, Type::Real(_));
        let zero = if is_real { Expr::real(-0.0, ty) } else { Expr::int(0, Type::I32).cast(ty) };

        each_stmt_mut(&mut work, &mut |stmt| {
            if let StmtKind::Atomic(atomic) = &stmt.kind
                && atomic.target.var == var
            {
                self.span = stmt.span;
                *stmt = self.redirected(atomic, start.clone(), [tally, flat], &slots, gathers.clone());
            }
        });
        let clear = self.each_slot(&slots, |builder, slot| {
            builder.assign(Place::element(tally, vec![slot]), zero.clone())
        });
        let pass_on = self.each_slot(&slots, |builder, slot| {
            let operand = builder.unit.load(Place::element(tally, vec![slot.clone()]));
            let mut is_used = Expr::binary(BinaryOp::NotEqual, operand.clone(), zero);
            if is_real {
                let is_positive = is_zero(support("__builtin_signbit", vec![operand.clone()], Type::I32));
                is_used = Expr::binary(BinaryOp::Or, is_used, is_positive);
            }
            let change = Some(AtomicChange::Update { op: BinaryOp::Add, operand, is_reversed: false });
            let add = Atomic { target: Place::element(flat, vec![slot]), change, capture: None };
            builder.when(is_used, vec![StmtKind::Atomic(Box::new(add)).at(builder.span)])
        });
        let barrier = Vec::from_iter(is_on_gpu.then(|| self.perform("ox_sync_block", Vec::new())));
        let [before, after] =
            [[vec![clear], barrier.clone()], [barrier, vec![pass_on]]].map(|parts| match &gathers {
                Some(gathers) => vec![self.when(gathers.clone(), parts.concat())],
                None => parts.concat(),
            });
        [vec![self.declare(tally, memory), self.declare(flat, Some(start))], before, work, after].concat()
    }

    fn redirected(
        &mut self,
        atomic: &Atomic,
        start: Expr,
        views: [VarId; 2],
        slots: &Expr,
        gathers: Option<Expr>,
    ) -> Stmt {
        let address = self.unit.address(atomic.target.clone(), Access::ReadWrite);
        let mut body = Vec::new();
        let slot = self.named(&mut body, "slot", Expr { ty: Type::I64, ..address - start });
        let [own, common] = views.map(|view| Place::element(view, vec![slot.clone()]));
        let atomic_on =
            |target| vec![StmtKind::Atomic(Box::new(Atomic { target, ..atomic.clone() })).at(self.span)];
        let then = match &atomic.change {
            Some(AtomicChange::Update { op, operand, .. }) if self.variant.side == Side::Cpu => {
                vec![self.assign(own.clone(), Expr::binary(*op, self.unit.load(own), operand.clone()))]
            }
            _ => atomic_on(own),
        };
        let otherwise = atomic_on(common);
        let unsigned = Type::Int { bytes: 8, signed: false };
        let condition = is_below(slot.cast(unsigned.clone()), slots.clone().cast(unsigned));
        let condition = gathers
            .into_iter()
            .fold(condition, |has_slot, gathers| Expr::binary(BinaryOp::And, gathers, has_slot));
        let condition = match self.variant.side {
            Side::Cpu => support("__builtin_expect", vec![condition, Expr::int(1, Type::I32)], Type::Bool),
            _ => condition,
        };
        body.push(StmtKind::If { condition, then, otherwise }.at(self.span));
        self.block(body)
    }

    fn each_slot(&mut self, slots: &Expr, action: impl FnOnce(&mut Self, Expr) -> Stmt) -> Stmt {
        let [thread, threads] =
            ["ox_thread_in_block", "ox_threads_in_block"].map(|name| support(name, Vec::new(), Type::I32));
        let ([zero, one], end) = ([0, 1].map(|bound| Expr::int(bound, Type::I32)), slots.clone());
        let (style, bounds) = match self.variant.side {
            Side::Gpu => (LoopStyle::Striding, [thread, end, threads]),
            _ => (LoopStyle::Ascending, [zero, end, one]),
        };
        self.up_to("slot", style, bounds, |builder, slot| vec![action(builder, slot)])
    }
}

/// About how many additions to `var` the code makes.
pub fn additions_in(body: &[Stmt], var: VarId) -> i64 {
    const USUAL_TRIPS: i64 = 8;
    const MOST: i64 = 1 << 16;
    let of_stmt = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Atomic(atomic) => (atomic.target.var == var).into(),
        StmtKind::Loop(header) => {
            additions_in(&header.body, var) * header.count().as_int().unwrap_or(USUAL_TRIPS).min(MOST)
        }
        _ => stmt.bodies().into_iter().map(|inner| additions_in(inner, var)).sum(),
    };
    body.iter().map(of_stmt).sum::<i64>().min(MOST)
}

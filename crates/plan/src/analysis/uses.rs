//! Which variables a piece of code reads, writes and declares.

use std::collections::BTreeSet;

use oxacc_ir::visit::{Part, each_part, each_stmt};
use oxacc_ir::*;

pub type Vars = BTreeSet<VarId>;

#[derive(Clone, Debug)]
pub struct Uses {
    pub read: Vars,
    /// Those whose own memory may change.
    pub written: Vars,
    /// Those that hold a pointer through which something may be written.
    pub written_behind: Vars,
    /// What it accesses behind pointers: the variable that holds each, the type, and how.
    pointees: Vec<(VarId, Type, Access)>,
    /// Loop indices too.
    pub declared: Vars,
    pub addressed: Vars,
    /// Those whose address may outlive the statement that takes it.
    pub escaped: Vars,
    pub atomic: Vars,
    pub reach: Reach,
    /// The outermost level of any routine that it calls.
    pub routine_level: Option<Level>,
}

impl Uses {
    pub fn of(unit: &Unit, body: &[Stmt]) -> Uses {
        let mut uses = Uses::none();
        each_stmt(body, &mut |stmt| uses.add_stmt(unit, stmt));
        uses
    }

    pub fn of_stmt(unit: &Unit, stmt: &Stmt) -> Uses {
        Uses::of(unit, std::slice::from_ref(stmt))
    }

    /// Leaves out the statements inside it.
    pub fn of_own_parts(unit: &Unit, stmt: &Stmt) -> Uses {
        let mut uses = Uses::none();
        uses.add_stmt(unit, stmt);
        uses
    }

    pub fn of_exprs<'a>(unit: &Unit, exprs: impl IntoIterator<Item = &'a Expr>) -> Uses {
        let mut uses = Uses::none();
        exprs.into_iter().for_each(|expr| uses.add_part(unit, Part::Expr(expr)));
        uses
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.read.contains(&var) || self.written.contains(&var)
    }

    pub fn changes(&self, var: VarId) -> bool {
        self.written.contains(&var) || self.declared.contains(&var)
    }

    /// The variables that it uses and does not declare.
    pub fn free(&self) -> impl Iterator<Item = VarId> {
        self.read.union(&self.written).copied().filter(|var| !self.declared.contains(var))
    }

    /// The variables that it writes and does not declare.
    pub fn outputs(&self) -> impl Iterator<Item = VarId> {
        self.written.difference(&self.declared).copied()
    }

    pub fn is_pure(&self) -> bool {
        self.written.is_empty() && self.written_behind.is_empty() && self.reach < Reach::Writes
    }

    /// Whether this code gives the same result before, within and after `other`, aliasing aside.
    pub fn is_invariant_in(&self, other: &Uses) -> bool {
        let is_overwritten = |(var, ty, _): &(VarId, Type, Access)| {
            let mut writes =
                other.pointees.iter().filter(|(holder, _, access)| holder == var && access.writes());
            writes.any(|(_, written, _)| written == ty || !written.is_primitive() || !ty.is_primitive())
        };
        self.is_pure()
            && !self.read.iter().any(|&var| other.changes(var))
            && !self.pointees.iter().any(is_overwritten)
    }

    fn none() -> Uses {
        Uses {
            read: Vars::new(),
            written: Vars::new(),
            written_behind: Vars::new(),
            pointees: Vec::new(),
            declared: Vars::new(),
            addressed: Vars::new(),
            escaped: Vars::new(),
            atomic: Vars::new(),
            reach: Reach::Nothing,
            routine_level: None,
        }
    }

    fn add_stmt(&mut self, unit: &Unit, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Declare(var, value) => {
                self.declared.insert(*var);
                self.add_dims(unit, *var);
                value.iter().for_each(|value| self.add_escapes(unit, value));
            }
            StmtKind::Assign(_, value) => self.add_escapes(unit, value),
            StmtKind::Loop(header) => {
                self.declared.insert(header.index);
                let reductions = header.directive.iter().flat_map(|directive| &directive.reductions);
                for range in reductions.flat_map(|reduction| &reduction.item.section) {
                    self.add_part(unit, Part::Expr(&range.first));
                    self.add_part(unit, Part::Expr(&range.count));
                }
            }
            StmtKind::Atomic(atomic) => _ = self.atomic.insert(atomic.target.var),
            _ => {}
        }
        stmt.parts().into_iter().for_each(|part| self.add_part(unit, part));
    }

    fn add_part(&mut self, unit: &Unit, part: Part<&Expr, &Place>) {
        each_part(part, &mut |part| match part {
            Part::Place(place, access) => self.add_place(unit, place, access),
            Part::Expr(expr) => self.add_node(unit, expr),
        });
    }

    fn add_place(&mut self, unit: &Unit, place: &Place, access: Access) {
        let is_behind_pointer = unit.is_behind_pointer(place);
        if is_behind_pointer {
            let pointee = (place.var, unit.type_of(place), access);
            if !self.pointees.contains(&pointee) {
                self.pointees.push(pointee);
            }
        }
        if access.reads() || is_behind_pointer {
            self.read.insert(place.var);
        }
        if access.writes() {
            if is_behind_pointer { &mut self.written_behind } else { &mut self.written }.insert(place.var);
        }
        self.add_dims(unit, place.var);
    }

    fn add_node(&mut self, unit: &Unit, expr: &Expr) {
        self.reach = self.reach.max(unit.reach(expr));
        match &expr.kind {
            ExprKind::Address(place, _) => _ = self.addressed.insert(place.var),
            ExprKind::Verbatim(verbatim) => {
                self.addressed.extend(verbatim.pieces.iter().filter_map(|piece| match piece {
                    Piece::Place(place, _) => Some(place.var),
                    _ => None,
                }));
            }
            ExprKind::Call(Callee::Function(id), _) => {
                self.routine_level = self.routine_level.max(unit.functions[*id].level);
            }
            _ => {}
        }
    }

    fn add_dims(&mut self, unit: &Unit, var: VarId) {
        if unit.vars[var].host().is_none() {
            dim_exprs(&unit.vars[var]).for_each(|expr| self.add_part(unit, Part::Expr(expr)));
        }
    }

    /// `value` is stored, and with it any address that it holds.
    fn add_escapes(&mut self, unit: &Unit, value: &Expr) {
        match &value.kind {
            ExprKind::Address(place, _) => _ = self.escaped.insert(place.var),
            ExprKind::Load(_) => {}
            // A lambda or an object may keep a reference.
            ExprKind::Verbatim(_) if !value.ty.is_primitive() => value.each_var(&mut |var, _| {
                let is_target = is_scalar(&unit.vars[var]) && unit.vars[var].aliasing == Aliasing::Target;
                self.escaped.extend(is_target.then_some(var));
            }),
            ExprKind::Call(..) | ExprKind::Verbatim(_) if !matches!(value.ty, Type::Pointer(_)) => {}
            _ => value.parts().into_iter().for_each(|part| match part {
                Part::Expr(expr) => self.add_escapes(unit, expr),
                Part::Place(place, _) => _ = self.escaped.insert(place.var),
            }),
        }
    }
}

pub fn dim_exprs(var: &Var) -> impl Iterator<Item = &Expr> {
    var.dims.iter().flat_map(|dim| [&dim.lower, &dim.stride].into_iter().chain(&dim.extent))
}

pub fn bounds(header: &Loop) -> [&Expr; 3] {
    [&header.first, &header.last, &header.step]
}

pub fn is_local_array(var: &Var) -> bool {
    var.is_array() && matches!(var.storage, Storage::Local)
}

/// A variable that is copied by its bits and has no parts to share out.
pub fn is_scalar(var: &Var) -> bool {
    !var.is_array() && var.ty.is_primitive()
}

/// Whether working it out cannot fail, wherever that is done.
pub fn is_harmless(value: &Expr) -> bool {
    let may_fail = |expr: &Expr| match &expr.kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => divisor.as_int().is_none(),
        ExprKind::Load(place) => place.as_var().is_none(),
        kind => matches!(kind, ExprKind::Call(..) | ExprKind::Verbatim(_)),
    };
    !value.any(&may_fail)
}

/// Whether the host can evaluate it between kernels, as [`crate::Step`] describes.
pub fn is_host_code(unit: &Unit, expr: &Expr) -> bool {
    let is_readable = |place: &Place| {
        let var = &unit.vars[place.var];
        let is_on_host = match var.storage {
            Storage::Local => !var.is_array(),
            Storage::Indirect | Storage::Global { .. } => false,
            Storage::Host(ref host) => host.visible_clause != VisibleClause::DevicePointer || !var.is_array(),
            Storage::Value(_) | Storage::Constant(_) => true,
        };
        is_on_host && !var.is_volatile && !unit.is_behind_pointer(place)
    };
    !expr.any(&|expr| match &expr.kind {
        ExprKind::Load(place) => !is_readable(place),
        ExprKind::Address(..) => true,
        ExprKind::Verbatim(verbatim)
            if verbatim.pieces.iter().any(|piece| matches!(piece, Piece::Place(..))) =>
        {
            true
        }
        _ => unit.reach(expr) != Reach::Nothing,
    })
}

pub fn without_casts(mut expr: &Expr) -> &Expr {
    while let ExprKind::Cast(operand) = &expr.kind {
        expr = operand;
    }
    expr
}

use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::visit::{Part, each_var};
use oxacc_ir::*;

use super::names::identifier;
use super::types::declarator;
use super::{LoopStyle, Printer, Side};

impl Printer<'_> {
    pub fn body(&mut self, body: &[Stmt]) {
        let joined = self.declared_when_set(body);
        for (position, stmt) in body.iter().enumerate() {
            match &stmt.kind {
                StmtKind::Declare(var, None) if joined.contains_key(var) => {}
                StmtKind::Assign(place, value) if joined.get(&place.var) == Some(&position) => {
                    self.mark_line(stmt.span);
                    self.declare(place.var, Some(value));
                }
                _ => self.stmt(stmt),
            }
        }
    }

    /// The numbers that `body` declares and then first names by setting them, each with that statement's position.
    fn declared_when_set(&self, body: &[Stmt]) -> BTreeMap<VarId, usize> {
        let (mut waiting, mut joined) = (BTreeSet::new(), BTreeMap::new());
        // C++ forbids a jump past an initialiser.
        if self.unit.language == Language::Cxx || self.style.side == Side::Host {
            return joined;
        }
        for (position, stmt) in body.iter().enumerate() {
            match &stmt.kind {
                StmtKind::Declare(var, None) if self.is_plain_number(*var) => _ = waiting.insert(*var),
                StmtKind::Label(_) => return BTreeMap::new(),
                _ if waiting.is_empty() => {}
                StmtKind::Assign(place, value) if let Some(var) = place.as_var() => {
                    value.each_var(&mut |var, _| self.forget(var, &mut waiting));
                    joined.extend(waiting.take(&var).map(|var| (var, position)));
                }
                _ => each_var(std::slice::from_ref(stmt), &mut |var, _| self.forget(var, &mut waiting)),
            }
        }
        joined
    }

    /// To name an array is to name the variables in its bounds too.
    fn forget(&self, var: VarId, waiting: &mut BTreeSet<VarId>) {
        waiting.remove(&var);
        for dim in &self.unit.vars[var].dims {
            for bound in [&dim.lower, &dim.stride].into_iter().chain(&dim.extent) {
                bound.each_var(&mut |var, _| _ = waiting.remove(&var));
            }
        }
    }

    fn is_plain_number(&self, var: VarId) -> bool {
        let is_number = matches!(self.unit.vars[var].ty, Type::Bool | Type::Int { .. } | Type::Real(_));
        is_number && !self.unit.vars[var].is_array() && !self.is_pointer(var)
    }

    fn stmt(&mut self, stmt: &Stmt) {
        if !matches!(stmt.kind, StmtKind::Block(..) | StmtKind::Declare(_, None) | StmtKind::Label(_)) {
            self.mark_line(stmt.span);
        }
        match &stmt.kind {
            StmtKind::Declare(var, value) => self.declare(*var, value.as_ref()),
            StmtKind::Assign(place, value) => self.assign(place, value),
            StmtKind::Evaluate(value) => {
                let value = self.expr(value);
                self.line(value + ";");
            }
            StmtKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            StmtKind::Loop(header) => self.counted_loop(header, None),
            StmtKind::While { condition, body } => self.while_loop(condition, body, None),
            StmtKind::Block(label, body) => self.block(*label, body),
            StmtKind::Leave(label) => self.leave(*label),
            StmtKind::Label(label) => {
                let name = self.label(*label, "label");
                self.line(name + ":;");
            }
            StmtKind::Goto(label) => {
                let name = self.label(*label, "label");
                self.line(format!("goto {name};"));
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| format!(" {}", self.expr(value)));
                self.line(format!("return{};", value.unwrap_or_default()));
            }
            StmtKind::Atomic(atomic) => self.atomic(atomic),
        }
    }

    pub fn declare(&mut self, var: VarId, value: Option<&Expr>) {
        let unit = self.unit;
        let text = if matches!(unit.vars[var].storage, Storage::Indirect) {
            // Its address may hold its size.
            let (ty, name) = (self.pointer_type(var), self.bind(var));
            let value = value.map(|value| format!(" = {}", self.text_of(value).cast(&ty).0));
            declarator(&ty, &name) + &value.unwrap_or_default()
        } else if let Some(value) = value.filter(|_| unit.vars[var].typing == Typing::Deduced) {
            let (value, name) = (self.initializer(value), self.bind(var));
            let alias =
                unit.vars[var].spelling.as_ref().map(|alias| format!("; typedef __typeof__({name}) {alias}"));
            format!("{} {name} = {value}{}", self.inferred_type(), alias.unwrap_or_default())
        } else {
            let count = unit.vars[var].element_count().filter(|_| unit.vars[var].is_array());
            let count =
                count.map(|count| format!("[{}]", self.long(&Expr::binary(BinaryOp::Max, count, one()))));
            let value = value.map(|value| format!(" = {}", self.initializer(value)));
            let name = self.bind(var) + &count.unwrap_or_default();
            declarator(&self.element_type(var), &name) + &value.unwrap_or_default()
        };
        self.line(text + ";");
    }

    pub fn assign(&mut self, place: &Place, value: &Expr) {
        let ty = self.unit.type_of(place);
        let (value, target) = (self.expr(value), self.place(place));
        self.line(match ty {
            _ if self.is_fetched(place) => {
                format!("OX_STORE({}, {target}, {value});", self.macro_argument(self.spell(&ty)))
            }
            Type::Array(..) => format!("__builtin_memmove({target}, {value}, sizeof({}));", self.spell(&ty)),
            _ => format!("{target} = {value};"),
        });
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], mut otherwise: &[Stmt]) {
        let condition = self.expr(condition);
        self.open(&format!("if ({condition})"));
        self.body(then);
        while let [Stmt { kind: StmtKind::If { condition, then, otherwise: rest }, span }] = otherwise {
            self.mark_line(*span);
            let condition = self.expr(condition);
            self.reopen(&format!("else if ({condition})"));
            self.body(then);
            otherwise = rest;
        }
        if !otherwise.is_empty() {
            self.reopen("else");
            self.body(otherwise);
        }
        self.close();
    }

    fn block(&mut self, label: Option<LabelId>, body: &[Stmt]) {
        self.braces("", |printer| match body {
            [Stmt { kind: StmtKind::Loop(header), span }] => {
                printer.mark_line(*span);
                printer.counted_loop(header, label);
            }
            [Stmt { kind: StmtKind::While { condition, body }, .. }] => {
                printer.while_loop(condition, body, label)
            }
            _ => printer.body(body),
        });
        self.end_of_block(label);
    }

    /// Forgets the label's name, since a block may be printed more than once.
    fn end_of_block(&mut self, label: Option<LabelId>) {
        if let Some(name) = label.and_then(|label| self.labels.remove(&label)) {
            self.line(name + ":;");
        }
    }

    fn leave(&mut self, label: LabelId) {
        let text = match self.loop_exits.last() {
            Some([Some(around), _]) if *around == label => "break;".into(),
            Some([_, Some(inside)]) if *inside == label => "continue;".into(),
            _ => format!("goto {};", self.label(label, "done")),
        };
        self.line(text);
    }

    fn label(&mut self, label: LabelId, wanted: &str) -> String {
        self.labels.entry(label).or_insert_with(|| self.names.unique(wanted)).clone()
    }

    fn while_loop(&mut self, condition: &Expr, body: &[Stmt], around: Option<LabelId>) {
        let head = format!("while ({})", self.expr(condition));
        self.braces(&head, |printer| printer.loop_body(body, around));
    }

    fn counted_loop(&mut self, header: &Loop, around: Option<LabelId>) {
        let mut written = BTreeSet::from([header.index]);
        each_var(&header.body, &mut |var, access| written.extend(access.writes().then_some(var)));
        let is_steady = [&header.last, &header.step].iter().all(|bound| self.is_steady(bound, &written));
        let opened = self.open_loop(header, is_steady);
        let head = self.current;
        self.loop_body(&header.body, around);
        self.current = head;
        (0..opened).for_each(|_| self.close());
    }

    fn loop_body(&mut self, body: &[Stmt], around: Option<LabelId>) {
        let (inside, body) = match body {
            [Stmt { kind: StmtKind::Block(label, body), .. }] => (*label, body.as_slice()),
            _ => (None, body),
        };
        self.loop_exits.push([around, inside]);
        let is_left_from_afar = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. });
        // C++ forbids a jump past a declaration into its scope.
        if inside.is_some() && visit::any_stmt(body, &is_left_from_afar) {
            self.braces("", |printer| printer.body(body));
        } else {
            self.body(body);
        }
        self.loop_exits.pop();
        self.end_of_block(inside);
    }

    /// Prints a loop up to its body, and says how many scopes that opened. Bounds that are not steady are saved first.
    pub fn open_loop(&mut self, header: &Loop, is_steady: bool) -> usize {
        let direction = match (self.style.loops.get(&header.id), &self.unit.vars[header.index].ty) {
            (Some(LoopStyle::Striding | LoopStyle::Ascending), _) => {
                return self.open_loop_to_bound(header, 1);
            }
            (_, Type::Int { bytes: 4.., signed: true }) => header.step.as_int(),
            _ => None,
        };
        let open = |printer: &mut Self, header: &Loop| match direction {
            Some(step) if !printer.may_overflow(header, step) => {
                Some(printer.open_loop_to_bound(header, step))
            }
            Some(1 | -1) => Some(printer.open_do_loop(header)),
            _ => None,
        };
        if is_steady && let Some(opened) = open(self, header) {
            return opened;
        }
        self.open("");
        let mut saved = header.clone_without_body();
        let name = identifier(&self.unit.vars[header.index].name);
        for (bound, role) in
            [(&mut saved.first, "first"), (&mut saved.last, "last"), (&mut saved.step, "step")]
        {
            if bound.as_int().is_none() {
                *bound = self.constant(&format!("ox_{name}_{role}"), bound);
            }
        }
        1 + open(self, &saved).unwrap_or_else(|| self.open_loop_by_count(&saved))
    }

    /// Whether the step after the last trip may leave the range of the index. In C the user has ruled that out.
    fn may_overflow(&self, header: &Loop, step: i64) -> bool {
        let (last, ty) = (&header.last, &self.unit.vars[header.index].ty);
        let has_room = match &last.kind {
            ExprKind::Int(last) => (Expr::int(*last, ty.clone()) + step).as_int().is_some(),
            ExprKind::Binary(BinaryOp::Subtract, _, margin) if last.ty == *ty => {
                margin.as_int().is_some_and(|margin| (1..=margin).contains(&step))
            }
            _ => false,
        };
        self.unit.language == Language::Fortran && !has_room
    }

    fn open_do_loop(&mut self, header: &Loop) -> usize {
        let [first, last] = [&header.first, &header.last].map(|bound| self.expr(bound));
        let declares_index = self.style.loops.contains_key(&header.id);
        if declares_index {
            self.open("");
            self.declare(header.index, None);
        }
        let name = if header.step.as_int() == Some(1) { "OX_DO" } else { "OX_DO_DOWN" };
        let head = format!("{name}({}, {first}, {last})", self.place(&header.index.into()));
        self.pragma(header);
        self.open(&head);
        1 + usize::from(declares_index)
    }

    fn open_loop_to_bound(&mut self, header: &Loop, direction: i64) -> usize {
        let index = self.unit.value(header.index);
        let test = match &header.last.kind {
            _ if direction < 0 => Expr::binary(BinaryOp::GreaterOrEqual, index, header.last.clone()),
            ExprKind::Binary(BinaryOp::Subtract, end, one) if one.as_int() == Some(1) => {
                Expr::binary(BinaryOp::Less, index, (**end).clone())
            }
            _ => Expr::binary(BinaryOp::LessOrEqual, index, header.last.clone()),
        };
        let head =
            format!("for ({}; {}; {})", self.loop_start(header), self.expr(&test), self.advance(header));
        self.open_with_pragma(header, &head)
    }

    /// For a step of unknown sign, or an index that could wrap around before it passes the bound.
    fn open_loop_by_count(&mut self, header: &Loop) -> usize {
        let left = self.names.scoped("ox_left");
        let count = self.expr(&header.count());
        self.line(format!("long {left} = {count};"));
        let head =
            format!("for ({}; {left} > 0; {left}--, {})", self.loop_start(header), self.advance(header));
        self.open_with_pragma(header, &head)
    }

    fn loop_start(&mut self, header: &Loop) -> String {
        let first = self.expr(&header.first);
        if self.style.loops.contains_key(&header.id) {
            format!("{} = {first}", declarator(&self.element_type(header.index), &self.bind(header.index)))
        } else {
            format!("{} = {first}", self.place(&header.index.into()))
        }
    }

    fn advance(&mut self, header: &Loop) -> String {
        let index = self.place(&header.index.into());
        match header.step.as_int() {
            Some(1) => format!("++{index}"),
            Some(-1) => format!("--{index}"),
            _ => format!("{index} += {}", self.expr(&header.step)),
        }
    }

    fn open_with_pragma(&mut self, header: &Loop, head: &str) -> usize {
        self.pragma(header);
        self.open(head);
        if self.style.loops.contains_key(&header.id) {
            self.names.move_last_into_scope();
        }
        1
    }

    fn pragma(&mut self, header: &Loop) {
        match self.style.loops.get(&header.id).copied() {
            Some(LoopStyle::Unrolled) => self.line("#pragma unroll"),
            Some(LoopStyle::Rolled | LoopStyle::Striding) => self.line("#pragma unroll 1"),
            None if self.style.unrolled.contains(&header.id) => self.line("#pragma unroll"),
            None if self.style.rolled.contains(&header.id) => self.line("#pragma unroll 1"),
            Some(LoopStyle::Scalar) => self.line("#pragma clang loop vectorize(disable) unroll(disable)"),
            Some(LoopStyle::Simd) => self.line("#pragma clang loop vectorize(assume_safety)"),
            // The back end knows such a loop by its second hint.
            Some(LoopStyle::SimdInRegisters) => {
                self.line("#pragma clang loop vectorize(assume_safety) distribute(disable)")
            }
            Some(LoopStyle::Reducing) => self.line("#pragma clang loop vectorize(enable)"),
            _ => {}
        }
    }

    /// Declares a constant that holds the value, and gives an expression for it.
    pub(super) fn constant(&mut self, wanted: &str, value: &Expr) -> Expr {
        let text = self.expr(value);
        let name = self.names.scoped(wanted);
        let ty = if matches!(value.ty, Type::Opaque(_)) {
            self.inferred_type().into()
        } else {
            self.spell(&value.ty)
        };
        self.line(format!("{} = {text};", declarator(&ty, &name)));
        Expr::verbatim(name, value.ty.clone())
    }

    pub(super) fn inferred_type(&self) -> &'static str {
        if self.unit.language == Language::Cxx { "auto" } else { "__auto_type" }
    }

    /// Whether a bound is cheap, and keeps its value while `written` change.
    fn is_steady(&self, bound: &Expr, written: &BTreeSet<VarId>) -> bool {
        let may_change = |part: Part<&Expr, &Place>| match part {
            Part::Place(place, _) => place.as_var().is_none_or(|var| {
                written.contains(&var)
                    || self.is_pointer(var)
                    || self.unit.vars[var].aliasing != Aliasing::None
            }),
            Part::Expr(_) => false,
        };
        !bound.any(&|expr| {
            matches!(expr.kind, ExprKind::Call(..) | ExprKind::Verbatim(_))
                || expr.parts().into_iter().any(may_change)
        })
    }
}

fn one() -> Expr {
    Expr::int(1, Type::I64)
}

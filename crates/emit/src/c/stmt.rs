use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::visit::each_var;
use oxacc_ir::*;

use super::types::declarator;
use super::{Printer, Side};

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
    pub(super) fn end_of_block(&mut self, label: Option<LabelId>) {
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
}

fn one() -> Expr {
    Expr::int(1, Type::I64)
}

//! What all passes over one unit share.

use std::collections::{BTreeMap, HashMap};

use oxacc_ir::*;
use oxacc_source::{Code, Diagnostic, SourceText, Span};

use crate::analysis::dependence::{Assumptions, DependenceTest, Obstacle};
use crate::analysis::effects::{GlobalReads, infer_effects};
use crate::analysis::references::{References, Views};
use crate::analysis::uses::Vars;
use crate::{Condition, Doubts, Options, Remark};

pub struct Context<'a> {
    pub unit: &'a mut Unit,
    pub source: &'a SourceText,
    pub options: &'a Options,
    pub global_reads: GlobalReads,
    pub views: Views,
    pub decisions: HashMap<LoopId, Decision>,
    /// The procedure being planned, as the user knows it.
    pub function: String,
    pub doubts: Doubts,
    pub lone_copies: BTreeMap<FunctionId, FunctionId>,
    pub remarks: Vec<Remark>,
    pub diagnostics: Vec<Diagnostic>,
    kernel_names: HashMap<String, u32>,
    host_tests: HashMap<VarId, Condition>,
}

/// What is known of a loop before it is given a schedule.
#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    /// Whether the user wrote a directive for it.
    pub is_marked: bool,
    /// How many of its reductions, from the first, the user wrote.
    pub stated_reductions: usize,
    pub span: Span,
    pub fusion: Option<Fusion>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fusion {
    /// It stands for the nests from its own to this one.
    /// With edges, its body is a branch between the iterations that all of them have and the rest.
    Through { last: Span, has_edges: bool },
    /// It runs on its own only when a test at run time rules the fused nest out.
    Fallback { is_rare: bool },
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// The directive or the language says that the iterations are independent.
    Promised,
    Proved(Assumptions),
    Blocked(Box<Obstacle>),
    Sequential(Order),
}

/// Who asked for a loop to run in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    SeqClause,
    SerialConstruct,
    SeqRoutine,
    NoDirective,
    /// It is not a loop of the user's.
    Planner,
    /// This is the version for pointers that do overlap.
    Overlap,
    /// The rows of a linearised array run into each other, or the host cannot tell.
    RowsMeet,
}

impl<'a> Context<'a> {
    pub fn new(unit: &'a mut Unit, source: &'a SourceText, options: &'a Options) -> Context<'a> {
        Context {
            global_reads: infer_effects(unit),
            unit,
            source,
            options,
            views: Views::new(),
            decisions: HashMap::new(),
            function: String::new(),
            doubts: Doubts::new(),
            lone_copies: BTreeMap::new(),
            remarks: Vec::new(),
            diagnostics: Vec::new(),
            kernel_names: HashMap::new(),
            host_tests: HashMap::new(),
        }
    }

    pub fn is_parallel(&self, header: &Loop) -> bool {
        matches!(self.decisions[&header.id].verdict, Verdict::Promised | Verdict::Proved(_))
    }

    /// Parallel with no test at run time.
    pub fn is_always_parallel(&self, header: &Loop) -> bool {
        self.is_parallel(header) && self.assumptions(header.id).is_empty()
    }

    pub fn assumptions(&self, id: LoopId) -> Assumptions {
        match &self.decisions[&id].verdict {
            Verdict::Proved(assumptions) => assumptions.clone(),
            _ => Assumptions::default(),
        }
    }

    pub fn holds_parallel_loop(&self, body: &[Stmt]) -> bool {
        visit::any_stmt(
            body,
            &|stmt| matches!(&stmt.kind, StmtKind::Loop(header) if self.is_parallel(header)),
        )
    }

    pub fn references(&self, stmt: &Stmt) -> References {
        References::of(self.unit, &self.views, std::slice::from_ref(stmt))
    }

    /// Tests the loop that `stmt` is.
    pub fn test_dependence(&self, stmt: &Stmt, privates: &Vars) -> Result<Assumptions, Box<Obstacle>> {
        let references = &self.references(stmt);
        DependenceTest { unit: self.unit, global_reads: &self.global_reads, references, privates }.run()
    }

    /// A local variable that stands in for `var`, with its name, type and dimensions.
    pub fn local_like(&mut self, var: VarId) -> VarId {
        let original = self.unit.vars[var].clone();
        let typing = original.typing.of_copy();
        self.unit.vars.push(Var { storage: Storage::Local, aliasing: Aliasing::None, typing, ..original })
    }

    /// Turns a host expression of the site into code that steps and kernels can use.
    pub fn capture(&mut self, name: impl Into<String>, value: &Expr, span: Span) -> Expr {
        let is_text =
            |verbatim: &Verbatim| verbatim.pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
        let needs_host = value.any(&|expr| match &expr.kind {
            ExprKind::Verbatim(verbatim) => is_text(verbatim),
            kind => matches!(kind, ExprKind::Operand(_)),
        });
        if !needs_host {
            return value.clone();
        }
        let var = self.unit.vars.push(Var::new(name, value.ty.clone(), Storage::Value(value.clone()), span));
        self.unit.value(var)
    }

    /// An expression that stands for the condition where the host branches on it. In a kernel it is false.
    pub fn host_test(&mut self, condition: Condition, span: Span) -> Expr {
        let never = Storage::Value(Expr::int(0, Type::I32));
        let var = self.unit.vars.push(Var::new("can_fuse", Type::I32, never, span));
        self.host_tests.insert(var, condition);
        self.unit.value(var)
    }

    pub fn host_test_behind(&self, test: &Expr) -> Option<&Condition> {
        self.host_tests.get(&test.as_var()?)
    }

    pub fn line(&self, span: Span) -> u32 {
        self.source.location(span.start).line
    }

    pub fn name(&self, var: VarId) -> &str {
        &self.unit.vars[var].name
    }

    pub fn remark(&mut self, span: Span, text: impl Into<String>) {
        self.remark_with(span, text, Vec::new());
    }

    pub fn remark_with(&mut self, span: Span, text: impl Into<String>, details: Vec<(u32, String)>) {
        let (function, line) = (self.function.clone(), self.line(span));
        self.remarks.push(Remark { function, line, text: text.into(), details });
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>, help: &str) {
        let error = Diagnostic::error(span, message).with_help(help).coded(code);
        if !self.diagnostics.contains(&error) {
            self.diagnostics.push(error);
        }
    }

    pub fn kernel_name(&mut self, span: Span) -> String {
        let words = self
            .function
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let stem = words.collect::<Vec<_>>().join("_");
        let stem = if stem.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            stem
        } else {
            format!("kernel{stem}")
        };
        let name = format!("{stem}_{}", self.line(span));
        let uses = self.kernel_names.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}_part{uses}") }
    }
}

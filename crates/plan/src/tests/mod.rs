//! Tests on hand-built IR. The programs under the repository's `tests` folder run the plans.

mod dependence;
mod plans;

use oxacc_ir::*;
use oxacc_source::{SourceText, Span};

use crate::{Options, Plan, RegionPlan};

const REAL: Type = Type::Real(8);

struct Builder {
    unit: Unit,
}

impl Builder {
    fn new(language: Language) -> Builder {
        Builder { unit: Unit::new(language) }
    }

    fn host(&mut self, name: &str, ty: Type, dims: Vec<Dim>) -> VarId {
        let host = HostVar {
            address: Expr { kind: ExprKind::Operand(0), ty: ty.clone().pointer() },
            pointer: None,
            element_bytes: None,
            is_aggregate: !dims.is_empty(),
            visible_clause: VisibleClause::None,
            is_read_by_host: false,
            is_global: false,
            identity: self.unit.vars.len() as u32,
        };
        self.unit
            .vars
            .push(Var { dims, ..Var::new(name, ty, Storage::Host(Box::new(host)), Span::default()) })
    }

    fn integers<const N: usize>(&mut self, names: [&str; N]) -> [VarId; N] {
        names.map(|name| self.host(name, Type::I32, Vec::new()))
    }

    /// A real scalar that the host reads afterwards.
    fn result(&mut self, name: &str) -> VarId {
        let var = self.host(name, REAL, Vec::new());
        if let Storage::Host(host) = &mut self.unit.vars[var].storage {
            host.is_read_by_host = true;
        }
        var
    }

    fn array(&mut self, name: &str, rank: usize) -> VarId {
        self.host(name, REAL, Dim::dense(vec![(int(1), int(1000)); rank]))
    }

    fn pointer(&mut self, name: &str) -> VarId {
        let var = self.host(name, REAL, vec![Dim { lower: int(0), extent: None, stride: int(1) }]);
        self.unit.vars[var].aliasing = Aliasing::Pointer;
        var
    }

    fn count(&mut self, index: VarId, [first, last]: [Expr; 2], body: Vec<Stmt>) -> Stmt {
        let header =
            Loop { id: self.unit.new_loop(), index, first, last, step: int(1), body, directive: None };
        StmtKind::Loop(Box::new(header)).at(Span::default())
    }

    fn plan(&mut self, construct: Construct, body: Vec<Stmt>) -> Plan {
        let region = Region {
            construct,
            clauses: Vec::new(),
            default: None,
            privates: Vec::new(),
            firstprivates: Vec::new(),
            reductions: Vec::new(),
            num_gangs: Vec::new(),
            num_workers: None,
            vector_length: None,
            on_host: None,
            requirements: Vec::new(),
            routes: Vec::new(),
            body,
        };
        let kind = SiteKind::Compute(Box::new(region));
        let (function, span) = ("test".to_owned(), Span::default());
        self.unit.sites.push(Site { kind, condition: None, queue: None, wait: None, function, span });
        crate::plan(&mut self.unit, &SourceText::new("test.f90", "\n"), &Options::default())
    }

    fn region(&mut self, construct: Construct, body: Vec<Stmt>) -> RegionPlan {
        let mut plan = self.plan(construct, body);
        assert_eq!(plan.diagnostics, []);
        plan.regions.pop_first().unwrap().1
    }
}

fn int(value: i64) -> Expr {
    Expr::int(value, Type::I32)
}

fn var(var: VarId) -> Expr {
    Expr::load(var.into(), Type::I32)
}

fn real(var: VarId) -> Expr {
    Expr::load(var.into(), REAL)
}

fn get<const N: usize>(array: VarId, subscripts: [Expr; N]) -> Expr {
    Expr::load(Place::element(array, subscripts.into()), REAL)
}

fn set<const N: usize>(array: VarId, subscripts: [Expr; N], value: Expr) -> Stmt {
    StmtKind::Assign(Place::element(array, subscripts.into()), value).at(Span::default())
}

fn header(stmt: &mut Stmt) -> &mut Loop {
    crate::analysis::nests::as_loop_mut(stmt).unwrap()
}

fn marked(mut stmt: Stmt, levels: &[Level]) -> Stmt {
    let clause = |level| levels.contains(&level).then(LevelClause::default);
    let [gang, worker, vector] = [Level::Gang, Level::Worker, Level::Vector].map(clause);
    header(&mut stmt).directive = Some(LoopDirective { gang, worker, vector, ..Default::default() });
    stmt
}

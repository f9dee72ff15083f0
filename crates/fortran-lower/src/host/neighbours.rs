//! Notes which compute regions follow one another with at most scalar assignments between them.

use std::collections::BTreeSet;

use oxacc_fortran_sema::{Assignment, Attributes, Expr, ExprKind, ScopeId, SymbolId, SymbolKind};
use oxacc_fortran_syntax::ast::{Stmt, StmtKind};
use oxacc_ir::{Aliasing, Neighbour, SiteId};
use oxacc_source::{Span, words};

use super::Host;
use super::block::Block;
use super::site::Call;
use crate::device::Operand;

/// The latest compute region in a statement list, and what has come since.
pub struct Previous {
    site: SiteId,
    /// Where it ends in the source.
    end: u32,
    /// Those of it and of the regions that it follows, by their numbers.
    operands: Vec<Operand>,
    read: BTreeSet<u32>,
    written: BTreeSet<u32>,
}

impl Host<'_, '_> {
    /// Takes the region that one which starts here would follow, and gives its numbers to the next site's operands.
    pub(super) fn region_before(&mut self, start: u32) -> Option<Previous> {
        // OpenMP's directives and conditional lines are only comments to the parser.
        let is_adjacent = |previous: &Previous| {
            previous.end <= start
                && !self.source.slice(Span { start: previous.end, end: start }).contains(&b'$')
        };
        let previous = self.previous.take().filter(is_adjacent)?;
        self.lowerer.numbered_operands = previous.operands.clone();
        Some(previous)
    }

    pub(super) fn note_region(
        &mut self,
        scope: ScopeId,
        call: &Call,
        previous: Option<Previous>,
        body: &[Stmt],
        end: u32,
    ) {
        let has_label = body.iter().any(|statement| statement.label.is_some());
        if has_label || !self.stand_ins.is_empty() || Block::new(self.sema, scope).must_be_pure() {
            return;
        }
        let Some(evaluated) = self.evaluated(scope, &call.operands) else { return };
        let mut neighbour = Neighbour { evaluated, ..Neighbour::default() };
        let mut operands = call.operands.clone();
        neighbour.operands = (0..)
            .zip(&operands)
            .filter(|(_, it)| **it != Operand::Result)
            .map(|(number, _)| number)
            .collect();
        if let Some(previous) = previous {
            (neighbour.read_before, neighbour.written_before) = (previous.read, previous.written);
            neighbour.follows = Some(previous.site);
            operands.splice(..previous.operands.len(), previous.operands);
        }
        self.lowerer.unit.neighbours.insert(call.site, neighbour);
        let (read, written) = Default::default();
        self.previous = Some(Previous { site: call.site, end, operands, read, written });
    }

    /// A statement that is not part of a region. The next region follows the last only across a scalar assignment.
    pub(super) fn note_between(
        &mut self,
        scope: ScopeId,
        statement: &Stmt,
        previous: Option<Previous>,
    ) -> Option<Previous> {
        let mut previous = previous.filter(|_| statement.label.is_none())?;
        let StmtKind::Assignment { target, value } = &statement.kind else { return None };
        let Ok(Assignment::Intrinsic { target, value }) = self.sema.assignment(scope, target, value) else {
            return None;
        };
        self.add_scalars(&target, &mut previous.written)?;
        self.add_scalars(&value, &mut previous.read)?;
        Some(previous)
    }

    /// Fails unless the expression is arithmetic on plain scalars.
    fn add_scalars(&mut self, expr: &Expr, scalars: &mut BTreeSet<u32>) -> Option<()> {
        let operands: Vec<&Expr> = match &expr.kind {
            ExprKind::Constant(_) => Vec::new(),
            ExprKind::Designator(designator)
                if designator.parts.len() == 1 && designator.suffix.is_none() =>
            {
                // A module may have another name for part of a common block.
                self.sema.symbol(designator.root()).common.is_none().then_some(())?;
                scalars.insert(self.plain_scalar(designator.root())?);
                Vec::new()
            }
            ExprKind::Negate(operand)
            | ExprKind::Not(operand)
            | ExprKind::Parentheses(operand)
            | ExprKind::Convert(operand) => {
                vec![operand]
            }
            ExprKind::Binary(_, left, right) => vec![left, right],
            // One with no arguments can only be asking about the world outside.
            ExprKind::Intrinsic(call) if call.arguments.iter().any(Option::is_some) => {
                call.arguments.iter().flatten().collect()
            }
            _ => return None,
        };
        operands.into_iter().try_for_each(|operand| self.add_scalars(operand, scalars))
    }

    /// The scalars in a site's operands, if those name nothing else but constants.
    fn evaluated(&mut self, scope: ScopeId, operands: &[Operand]) -> Option<BTreeSet<u32>> {
        let sema = self.sema;
        let names = operands.iter().flat_map(Operand::texts).flat_map(|text| words(text));
        let names = names.filter(|word| word.starts_with(|letter: char| !letter.is_ascii_digit()));
        let symbols = names.map(|name| sema.lookup(scope, name)).collect::<Option<Vec<_>>>()?;
        let is_constant = |&symbol: &SymbolId| sema.symbol(symbol).kind == SymbolKind::Parameter;
        symbols
            .into_iter()
            .filter(|symbol| !is_constant(symbol))
            .map(|symbol| self.plain_scalar(symbol))
            .collect()
    }

    /// The identity of a number or truth value that no other name reaches.
    fn plain_scalar(&mut self, id: SymbolId) -> Option<u32> {
        let symbol = self.sema.symbol(id);
        let variable = (symbol.kind == SymbolKind::Variable).then(|| self.sema.variable(id).ok())??;
        let special =
            Attributes::VOLATILE | Attributes::ALLOCATABLE | Attributes::ASSOCIATE | Attributes::CUDA;
        let is_plain = variable.rank == 0
            && (variable.ty.is_numeric() || variable.ty.is_logical())
            && !symbol.has(special)
            && self.lowerer.aliasing(id) == Aliasing::None;
        is_plain.then(|| self.lowerer.host_uses.identity(vec![id]))
    }
}

//! Range-based `for` loops.

use clang_sys::*;
use oxacc_ir::*;
use oxacc_source::Code;

use super::count::difference;
use super::loops::Direction;
use super::reference::bound_members;
use super::stmt::is_self_contained;
use super::verbatim::{joined, text};
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::tree::Node;
use crate::types::DEDUCED;

impl Scope<'_, '_> {
    pub(super) fn range_loop(&mut self, node: Node, direction: Direction, out: &mut Vec<Stmt>) -> Result<()> {
        let parts: Vec<Node> = node.children().collect();
        let [ref start @ .., variable, range, body] = parts[..] else { return Ok(()) };
        let sequence = self.sequence(range)?;
        let has_name = variable.kind() == CXCursor_VarDecl;
        let has_objects =
            |(first, _): &(View, Expr)| self.file.unit.vars[first.var].dims.len() == first.subscripts.len();
        let sequence = sequence.filter(|sequence| has_name || has_objects(sequence));
        if sequence.is_none() && !direction.is_covered && is_self_contained(node) {
            out.push(self.verbatim_statement(node)?);
            return Ok(());
        }
        if !has_name && sequence.is_none() || !self.is_pure(range) || range.text().starts_with('{') {
            return Err(range
                .error("here a range-based loop needs one variable, and a range that has a name")
                .coded(Code::LOOP_FORM));
        }
        start.iter().try_for_each(|&start| self.statement(start, out))?;
        let (mut declaration, mut binding) = (Vec::new(), Vec::new());
        let index = self.counter(variable, Type::I64, &mut declaration);
        self.index_declarations(&direction, out).append(&mut declaration);
        self.file.unit.vars[index].name += "_index";
        self.steady.insert(index);
        let position = self.file.unit.value(index);
        let length = match sequence {
            Some((first, length)) => {
                self.bind_element(variable, self.dereference(first.offset(position)), &mut binding)?;
                length
            }
            None => {
                self.bind_iterated(variable, range, position, &mut binding)?;
                difference(self.range_end("end", range)?, self.range_end("begin", range)?)
            }
        };
        self.jumps.breaks.push(None);
        let body = self.iteration(binding, body)?;
        let [first, step] = [0, 1].map(|value| Expr::int(value, Type::I64));
        let (id, directive) = (self.file.unit.new_loop(), direction.directive);
        self.push_loop(
            StmtKind::Loop(Box::new(Loop { id, index, first, last: length - 1, step, body, directive })),
            node,
            out,
        );
        Ok(())
    }

    fn range_end(&mut self, end: &str, range: Node) -> Result<Expr> {
        self.surrounded(
            &format!("ox_range_{end}("),
            range,
            range.span(),
            ")",
            Type::Opaque(DEDUCED.to_owned()),
        )
    }

    fn bind_element(&mut self, variable: Node, element: Lvalue, out: &mut Vec<Stmt>) -> Result<()> {
        let ty = variable.ty();
        match element {
            Lvalue::Place(place) if variable.kind() != CXCursor_VarDecl => {
                if ty.is_reference()
                    && let Some(members) = bound_members(variable)
                {
                    self.bind_members(members, &place);
                    return Ok(());
                }
                let unit = &self.file.unit;
                let whole = if ty.is_reference() {
                    unit.address(place, if ty.leads_to_const() { Access::Read } else { Access::ReadWrite })
                } else {
                    unit.load(place)
                };
                self.bind_parts(variable, whole, ty.is_reference(), out);
            }
            Lvalue::Place(place) => {
                let value = self.file.unit.load(place.clone());
                let is_converted =
                    self.file.number(ty.non_reference()).is_some_and(|number| number != value.ty);
                match ty.is_reference() && !is_converted {
                    true => self.bind(variable, Binding::Lvalue(Lvalue::Place(place))),
                    false => _ = self.declare(variable, Some(value), out)?,
                }
            }
            Lvalue::Array(row) if ty.is_reference() => {
                self.bind(variable, Binding::Lvalue(Lvalue::Array(row)))
            }
            Lvalue::Array(row) => self.bind(variable, Binding::Pointer(row.decay())),
        }
        Ok(())
    }

    fn bind_iterated(
        &mut self,
        variable: Node,
        range: Node,
        position: Expr,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let ty = variable.ty();
        let is_lvalue = ty.kind() == CXType_LValueReference && !ty.leads_to_const();
        let begin = Piece::Value(self.range_end("begin", range)?);
        let pieces = [
            text(if is_lvalue { "&*(" } else { "*(" }),
            begin,
            text(" + "),
            Piece::Value(position),
            text(")"),
        ];
        let value = joined(pieces, Reach::Reads, self.file.lower_type(ty));
        if ty.is_reference() {
            let address = if is_lvalue { value } else { self.held(variable, value, out) };
            self.reference_through(variable, address, out);
        } else {
            self.declare(variable, Some(value), out)?;
        }
        Ok(())
    }
}

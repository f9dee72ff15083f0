//! Lambdas that device code defines.
//!
//! The user's captures name variables that are gone from the kernel. So each lambda takes by reference what
//! its holes name, and has an initialised capture for each variable that it copied.

use clang_sys::*;
use oxacc_ir::Piece;
use oxacc_source::{Span, without_blanks};

use super::Scope;
use super::verbatim::{Holes, text};
use crate::Result;
use crate::text::{bracketed, split_at_commas};
use crate::tree::Node;
use crate::usage::Usage;

impl Scope<'_, '_> {
    pub(super) fn lambda(&mut self, node: Node, outer: &mut Holes) -> Result<Vec<Piece>> {
        let bytes = self.file.probe.source.bytes();
        let list = bracketed(bytes, node.span().start as usize)
            .ok_or_else(|| node.error("expected a lambda's captures"))?;
        let rest = Span { start: list.end as u32 + 1, end: node.span().end };
        let items: Vec<Span> =
            split_at_commas(bytes, list).into_iter().map(|item| Span::new(item.start, item.end)).collect();
        let names: Vec<String> =
            items.iter().map(|item| without_blanks(&node.text_between(item.start, item.end))).collect();
        let (mut holes, mut captures) = (Holes::conditional(), Vec::new());
        for (&item, _) in
            items.iter().zip(&names).filter(|(_, name)| name.len() > 1 && name.contains(['=', '(', '{']))
        {
            node.expressions()
                .filter(|value| item.contains(value.span()))
                .try_for_each(|value| self.find_holes(value, &mut holes))?;
            captures.extend([text(", ")].into_iter().chain(holes.fill(node, item)));
        }
        let outer_hidden = self.hidden.len();
        for name in node
            .descendants()
            .filter(|name| rest.contains(name.span()) && name.kind() == CXCursor_DeclRefExpr)
        {
            let is_array = name.ty().is_array();
            if self.needs_copy(name, node, &names) && (!is_array || self.may_outdate_copy(name, node)) {
                self.find_holes(name, &mut holes)?;
                let opening = format!(", {} = {}", name.name(), if is_array { "ox_copy_array(" } else { "" });
                captures.extend([text(opening)].into_iter().chain(holes.fill(node, name.span())));
                captures.extend(is_array.then(|| text(")")));
                self.hidden.extend(name.variable());
            }
            if is_array && name.variable().is_some_and(|array| self.hidden[outer_hidden..].contains(&array)) {
                holes.append(name.span(), ".object");
            }
        }
        node.children()
            .filter(|part| rest.contains(part.span()))
            .try_for_each(|part| self.find_holes(part, &mut holes))?;
        self.hidden.truncate(outer_hidden);
        outer.reach = outer.reach.max(holes.reach);
        let body = holes.fill(node, rest);
        let is_closed = names.concat().is_empty() && body.iter().all(|piece| matches!(piece, Piece::Text(_)));
        Ok([vec![text(if is_closed { "[" } else { "[&" })], captures, vec![text("]")], body].concat())
    }

    /// Whether an array may change while the lambda has a copy of it. Otherwise the original serves.
    fn may_outdate_copy(&self, name: Node, lambda: Node) -> bool {
        let is_kept = lambda.dressed().parent().is_some_and(|user| user.kind() == CXCursor_VarDecl);
        let is_capture = |other: Node| {
            let mut around = other.ancestors().take_while(|outer| outer.kind() != CXCursor_CompoundStmt);
            around.any(|outer| outer.kind() == CXCursor_LambdaExpr)
        };
        let changes_it = |other: Node| {
            other.kind() == CXCursor_DeclRefExpr
                && other.variable() == name.variable()
                && (lambda.contains(other) || is_kept && other.span().start > lambda.span().start)
                && other.usage() != Usage::Read
                && !is_capture(other)
        };
        self.root.descendants().any(changes_it)
    }

    /// Whether this is the first use in `lambda` of a variable that it copies, and that may then differ.
    fn needs_copy(&self, name: Node, lambda: Node, captures: &[String]) -> bool {
        let is_candidate = self.constant(name).is_none();
        let Some(variable) =
            name.variable().filter(|variable| is_candidate && !variable.has_static_storage())
        else {
            return false;
        };
        let is_listed = |item: &str| captures.iter().any(|capture| capture == item);
        let is_by_copy =
            is_listed(&name.name()) || is_listed("=") && !is_listed(&format!("&{}", name.name()));
        let is_own =
            self.file.probe.position(variable).is_some_and(|declared| lambda.span().contains(declared));
        let has_changing_member =
            name.ty().is_record() && name.path().is_some_and(|it| self.survey.changes(&it));
        let may_differ = self.declares(variable)
            || self.habits.changed.contains(&variable) && (!name.is_path_prefix() || has_changing_member);
        is_by_copy && may_differ && !is_own && !self.hidden.contains(&variable)
    }
}

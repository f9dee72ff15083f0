//! The user's text, with a hole wherever it names a variable.

use clang_sys::*;
use oxacc_directive::Kind;
use oxacc_ir::*;
use oxacc_source::{Code, Span, quoted};

use super::capture::Aspect;
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::atomic::{AtomicForm, Fragment};
use crate::routine::Substitute;
use crate::sequential::shadows;
use crate::tree::Node;
use crate::types::{Holder, Shape};

/// What takes the place of parts of a node's text.
pub struct Holes {
    spans: Vec<(Span, Vec<Piece>)>,
    pub reach: Reach,
    /// Whether the text that is being searched may be passed over.
    is_conditional: bool,
}

impl Holes {
    pub fn conditional() -> Holes {
        Holes { is_conditional: true, ..Holes::new() }
    }

    pub fn new() -> Holes {
        Holes { spans: Vec::new(), reach: Reach::Nothing, is_conditional: false }
    }

    /// Puts text just after a span.
    pub fn append(&mut self, span: Span, suffix: &str) {
        self.spans.push((Span { start: span.end, ..span }, vec![text(suffix)]));
    }

    /// The text of a span in `node`, around the holes that lie in it.
    pub fn fill(&mut self, node: Node, span: Span) -> Vec<Piece> {
        let mut holes: Vec<_> = self.spans.extract_if(.., |(hole, _)| span.contains(*hole)).collect();
        holes.sort_by_key(|(hole, _)| (hole.start, hole.start != hole.end, !hole.end));
        // Libclang lists some expressions twice.
        holes.dedup_by_key(|(hole, _)| *hole);
        let (mut pieces, mut offset) = (Vec::new(), span.start);
        for (hole, filling) in holes {
            if hole.start >= offset {
                pieces.push(text(node.text_between(offset, hole.start)));
                pieces.extend(filling);
                offset = hole.end;
            }
        }
        pieces.push(text(node.text_between(offset, span.end)));
        pieces
    }
}

pub fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

pub fn joined(pieces: impl IntoIterator<Item = Piece>, reach: Reach, ty: Type) -> Expr {
    let mut merged: Vec<Piece> = Vec::new();
    for piece in pieces {
        match (merged.last_mut(), piece) {
            (Some(Piece::Text(before)), Piece::Text(text)) => *before += &text,
            (_, Piece::Text(text)) if text.is_empty() => {}
            (_, piece) => merged.push(piece),
        }
    }
    Expr { kind: ExprKind::Verbatim(Verbatim { pieces: merged, reach }), ty }
}

/// `[n][m]`.
pub fn brackets(dims: &[Dim]) -> Vec<Piece> {
    let bracket = |dim: &Dim| [Some(text("[")), dim.extent.clone().map(Piece::Value), Some(text("]"))];
    dims.iter().rev().flat_map(bracket).flatten().collect()
}

impl Scope<'_, '_> {
    pub(super) fn verbatim(&mut self, node: Node) -> Result<Expr> {
        let ty = self.file.lower_type(node.ty());
        self.surrounded("", node, node.span(), "", ty)
    }

    /// A statement that nothing jumps into or out of.
    pub(super) fn verbatim_statement(&mut self, node: Node) -> Result<Stmt> {
        let value = self.surrounded("({ ", node, node.statement_span(), " (void)0; })", Type::Void)?;
        Ok(StmtKind::Evaluate(value).at(node.span()))
    }

    /// The part `span` of a node, between two texts.
    pub(super) fn surrounded(
        &mut self,
        before: &str,
        node: Node,
        span: Span,
        after: &str,
        ty: Type,
    ) -> Result<Expr> {
        let mut holes = Holes::new();
        self.find_holes(node, &mut holes)?;
        Ok(joined(
            [text(before)].into_iter().chain(holes.fill(node, span)).chain([text(after)]),
            holes.reach,
            ty,
        ))
    }

    pub(super) fn address_of(&mut self, node: Node) -> Result<Expr> {
        let access = if node.ty().is_const() { Access::Read } else { Access::ReadWrite };
        match self.lvalue(node)? {
            Some(Lvalue::Place(place)) => Ok(self.file.unit.address(place, access)),
            Some(Lvalue::Array(view)) => Ok(self.address(&view, access)),
            None => {
                let ty = self.file.lower_type(node.ty()).pointer();
                self.surrounded("__builtin_addressof(", node, node.span(), ")", ty)
            }
        }
    }

    pub(super) fn atomic_in_place(&mut self, form: &AtomicForm, holes: &mut Holes) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for fragment in form.in_place() {
            match fragment {
                Fragment::Text(fixed) => pieces.push(text(fixed)),
                Fragment::Expression(node) => {
                    self.find_holes(node, holes)?;
                    pieces.extend(holes.fill(node, node.span()));
                }
            }
        }
        holes.reach = Reach::Writes;
        Ok(pieces)
    }

    pub(super) fn find_holes(&mut self, node: Node, holes: &mut Holes) -> Result<()> {
        if let Some(pieces) = self.hole(node, holes)? {
            holes
                .spans
                .push((if node.pragma().is_some() { node.statement_span() } else { node.span() }, pieces));
            return Ok(());
        }
        holes.reach = holes.reach.max(self.file.effects.of_node(node));
        if node.member().is_some_and(|member| member.object.is_none() && node.variable().is_none()) {
            let this = self.this(node.span());
            let address = self.address(&this, node.member_usage().access());
            holes.spans.push((
                Span { end: node.span().start, ..node.span() },
                vec![Piece::Value(address), text("->")],
            ));
        }
        if let Some(callee) = node.called_name()
            && let Some(Substitute::Name(name)) = self.file.substitute(node)?
        {
            holes.spans.push((callee.span(), vec![text(name)]));
            let mut arguments = node.arguments().into_iter().filter(|argument| !argument.contains(callee));
            return arguments.try_for_each(|argument| self.find_holes(argument, holes));
        }
        let outer = holes.is_conditional;
        holes.is_conditional |= node.may_pass_over_parts();
        node.children().try_for_each(|child| self.find_holes(child, holes))?;
        holes.is_conditional = outer;
        Ok(())
    }

    /// A pointer with the type that the user's `node` has.
    pub(super) fn pointer_pieces(&mut self, view: &View, node: Node, access: Access) -> Vec<Piece> {
        let (ty, shape) = (node.ty(), Shape::of_elements(node.ty()));
        let is_spelled = !ty.is_dependent() && node.kind() != CXCursor_CXXThisExpr;
        let pointer = self.typed_address(view, shape.element.is_const() || ty.leads_to_const(), access);
        match self.file.spell(ty).filter(|_| is_spelled) {
            Some(iterator) if shape.holder == Holder::Iterator => {
                [vec![text(iterator + "(")], pointer, vec![text(")")]].concat()
            }
            Some(spelling) if ty.is_pointer() => {
                vec![text(format!("(({spelling})")), Piece::Value(self.address(view, access)), text(")")]
            }
            _ => pointer,
        }
    }

    /// What stands for a whole node; `None` if its own text does.
    fn hole(&mut self, node: Node, holes: &mut Holes) -> Result<Option<Vec<Piece>>> {
        let fixed = |fixed: String| Ok(Some(vec![text(fixed)]));
        match node.kind() {
            _ if let Some(pragma) = node.pragma() => match pragma.kind() {
                Kind::Atomic(_) => self.atomic_in_place(&AtomicForm::of(node)?, holes).map(Some),
                Kind::Loop => self.loop_in_text(node, holes),
                Kind::Cache => Ok(None),
                _ => Err(pragma.error("cannot stand in device code")),
            },
            CXCursor_AsmStmt | CXCursor_MSAsmStmt => {
                Err(node.error("inline assembly cannot run on a device").coded(Code::HOST_ONLY))
            }
            CXCursor_LambdaExpr => self.lambda(node, holes).map(Some),
            CXCursor_TypeRef => Ok(self.type_name(node).map(|name| vec![text(name)])),
            CXCursor_UnexposedExpr if node.is_function_name() => {
                fixed(quoted(self.surroundings.function.rsplit("::").next().unwrap_or_default().as_bytes()))
            }
            _ if !node.is_expression() || node.wrapped().is_some() => Ok(None),
            _ if let Some(constant) = self.constant_text(node) => fixed(constant),
            _ if node.descendants().any(|inner| self.is_named_in_text(inner)) => Ok(None),
            CXCursor_CallExpr if let Some(Substitute::Function(function)) = self.file.substitute(node)? => {
                Ok(Some(vec![Piece::Value(self.routine_call(node, function)?)]))
            }
            _ if let Some(length) = self.container_size(node)? => Ok(Some(vec![Piece::Value(length)])),
            _ if node.variable().is_some_and(|variable| self.is_unfolded_constant(variable)) => {
                fixed(self.unfolded_constant_text(node))
            }
            _ => self.variable_hole(node, holes.is_conditional),
        }
    }

    /// One thread runs a loop in a lambda, with its own copies of the private variables.
    fn loop_in_text(&mut self, directive: Node, holes: &mut Holes) -> Result<Option<Vec<Piece>>> {
        let shadows = shadows(directive)?;
        let Some(statement) = directive.children().next().filter(|_| !shadows.is_empty()) else {
            return Ok(None);
        };
        if let Some(outer) = shadows.iter().find(|shadow| !self.is_named_in_text(shadow.name)) {
            let error = outer.name.error("in a lambda, `private` can name only the lambda's own variables");
            return Err(error.coded(Code::CLAUSE_ARGUMENT).with_help("declare the variable in the loop"));
        }
        self.find_holes(statement, holes)?;
        let copies = shadows.into_iter().map(|shadow| text(shadow.declaration));
        let statement = holes.fill(statement, statement.statement_span());
        Ok(Some([text("{ ")].into_iter().chain(copies).chain(statement).chain([text(" }")]).collect()))
    }

    fn variable_hole(&mut self, node: Node, is_conditional: bool) -> Result<Option<Vec<Piece>>> {
        self.redeclare_function(node);
        let lvalue = match self.binding(node)? {
            Some(Binding::Value(value)) => return Ok(Some(self.typed_value(value, node))),
            Some(Binding::Container(_)) => {
                let object = self.host_object(node);
                if let Binding::Lvalue(whole) = self.capture_as(&object, Aspect::Itself)? {
                    Some(whole)
                } else {
                    None
                }
            }
            _ => self.lvalue(node)?,
        };
        Ok(match lvalue {
            Some(Lvalue::Place(place)) => {
                // A stand-in that calls may change holds only a reference.
                let is_callee = self.stand_ins.contains(&place.var) && node.call().is_some();
                let access = match node.usage().access() {
                    _ if is_callee => Access::Read,
                    Access::Write if is_conditional && place.as_var().is_some() => Access::ReadWrite,
                    access => access,
                };
                Some(vec![Piece::Place(place, access)])
            }
            Some(Lvalue::Array(view)) => Some(self.array_pieces(view, node)),
            None => self
                .pointer(node)?
                .map(|view| self.pointer_pieces(&view, node, node.pointee_usage().access())),
        })
    }

    /// Whether it names a variable that verbatim text declares, and that the IR therefore does not know.
    fn is_named_in_text(&self, node: Node) -> bool {
        let Some(variable) = node.variable().filter(|_| node.is_expression()) else { return false };
        let is_constant = || self.constant(node).is_some() || self.is_unfolded_constant(variable);
        self.hidden.contains(&variable)
            || !self.bindings.contains_key(&variable) && self.declares(variable) && !is_constant()
    }

    /// The IR has no `long long`, which an overloaded function or a template would tell from `long`.
    fn typed_value(&mut self, value: Expr, node: Node) -> Vec<Piece> {
        match self.file.spell(node.ty()).filter(|_| value.ty.is_integer()) {
            Some(ty) => vec![text(format!("(({ty})")), Piece::Value(value), text(")")],
            None => vec![Piece::Value(value)],
        }
    }

    fn array_pieces(&mut self, view: View, node: Node) -> Vec<Piece> {
        let (ty, access) = (node.ty(), node.usage().access());
        let access = if access.writes() { Access::ReadWrite } else { access };
        let is_measured = node.dressed().parent().is_some_and(|parent| parent.kind() == CXCursor_UnaryExpr);
        let pointer = match ty.kind() {
            CXType_VariableArray | CXType_IncompleteArray if !is_measured => {
                return self.typed_address(&view.decay(), ty.is_const(), access);
            }
            _ if ty.is_array() => self.typed_address(&view, ty.is_const(), access),
            _ => {
                let class = self.file.spell(ty).unwrap_or_else(|| self.alias(&node.text()));
                vec![text(format!("({class} *)")), Piece::Value(self.address(&view, access))]
            }
        };
        [vec![text("(*")], pointer, vec![text(")")]].concat()
    }

    /// A pointer to what a view names, whose type has the dimensions that remain.
    fn typed_address(&self, view: &View, is_const: bool, access: Access) -> Vec<Piece> {
        let array = &self.file.unit.vars[view.var];
        let element = format!(
            "{}{}",
            array.spelling.as_deref().unwrap_or("char"),
            if is_const { " const" } else { "" }
        );
        let remaining = &array.dims[..array.dims.len() - view.subscripts.len()];
        let start = text(format!("(({element} {}", if remaining.is_empty() { "*" } else { "(*)" }));
        [
            vec![start],
            brackets(remaining),
            vec![text(")"), Piece::Value(self.address(view, access)), text(")")],
        ]
        .concat()
    }

    /// What a C kernel calls a type that only its function can name.
    fn type_name(&mut self, node: Node) -> Option<String> {
        let is_c = self.file.unit.language == Language::C;
        let declaration =
            node.cursor().referenced().filter(|declaration| is_c && declaration.is_in_function())?;
        let spelling = self.file.spell(node.ty())?;
        // The keyword before a tag stays.
        match declaration.kind() {
            CXCursor_TypedefDecl => Some(format!("__typeof__({spelling})")),
            CXCursor_EnumDecl => {
                let tag = format!("ox_enum_{}", self.file.new_number());
                self.file.declare_before_function(format!("enum {tag} : {spelling} {{ {tag}_zero }};"));
                Some(tag)
            }
            _ => spelling.split(' ').next_back().map(str::to_owned),
        }
    }

    /// A C kernel cannot see a function that was declared in a block, or not at all.
    fn redeclare_function(&mut self, node: Node) {
        let is_c_name = self.file.unit.language == Language::C && node.kind() == CXCursor_DeclRefExpr;
        let outermost = || self.root.ancestors().last().unwrap_or(self.root);
        if let Some(function) =
            node.cursor().referenced().filter(|function| is_c_name && function.is_function())
            && function != outermost().cursor()
            && !function.name().starts_with("__")
            && self.file.probe.position(function).is_some_and(|name| outermost().span().contains(name))
            && let Some(ty) = self.file.spell(function.written_type())
        {
            self.file.declare_before_function(format!("extern {ty} {};", function.name()));
        }
    }
}

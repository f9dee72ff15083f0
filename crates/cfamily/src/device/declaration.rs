//! The variables and types that device code declares.

use std::fmt::Write;

use clang_sys::*;
use oxacc_ir::*;
use oxacc_source::{Code, Span};

use super::verbatim::{joined, text};
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::clang::Ty;
use crate::text::next_token;
use crate::tree::Node;
use crate::types::{DEDUCED, Shape};

impl Scope<'_, '_> {
    /// Binds a routine's parameters.
    pub fn parameters(&mut self) -> Result<Vec<VarId>> {
        let parameters = self.root.children().filter(|child| child.kind() == CXCursor_ParmDecl);
        parameters.map(|parameter| self.parameter(parameter)).collect()
    }

    pub(super) fn declaration(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let (cursor, ty) = (node.cursor(), node.ty());
        match node.kind() {
            CXCursor_VarDecl if self.is_unfolded_constant(cursor) => self.hoist(node),
            CXCursor_VarDecl if cursor.has_static_storage() && !ty.is_const() => {
                let error = node
                    .error("device code cannot declare a `static` or `extern` variable")
                    .coded(Code::UNSUPPORTED);
                Err(error.with_help("declare it at file scope"))
            }
            CXCursor_VarDecl if ty.is_reference() => self.reference(node, out),
            CXCursor_VarDecl if ty.is_array() => self.array(node, out),
            CXCursor_VarDecl if ty.is_pointer() && self.fixed_pointer(node, out)? => Ok(()),
            CXCursor_VarDecl => {
                let value = self.initial_value(node)?;
                self.declare(node, value, out)?;
                // The planner must not repeat, drop or reorder what a constructor or destructor does.
                if self.file.effects.of_lifetime(node) == Reach::Writes {
                    let effects = joined([text("(void)0")], Reach::Writes, Type::Void);
                    out.push(StmtKind::Evaluate(effects).at(node.span()));
                }
                Ok(())
            }
            CXCursor_UnexposedDecl => self.structured_binding(node, out),
            // A C kernel gets what it needs of these where it names them.
            _ if self.file.unit.language == Language::C => Ok(()),
            _ => self.hoist(node),
        }
    }

    /// Declares a variable without dimensions.
    pub(super) fn declare(&mut self, node: Node, value: Option<Expr>, out: &mut Vec<Stmt>) -> Result<VarId> {
        let mut var = self.local(node, node.ty().non_reference(), Storage::Local)?;
        if let (None, Some(Expr { kind: ExprKind::Load(place), ty })) = (&var.spelling, &value)
            && place.path.is_empty()
        {
            let original = &self.file.unit.vars[place.var];
            (var.ty, var.spelling, var.typing) =
                (ty.clone(), original.spelling.clone(), original.typing.of_copy());
        }
        let var = if var.spelling.is_none() { self.deduced(var) } else { var };
        let var = self.file.unit.vars.push(var);
        if self.is_fixed(node) {
            self.steady.insert(var);
        }
        self.bind(node, Binding::Lvalue(Lvalue::Place(var.into())));
        out.push(StmtKind::Declare(var, value).at(node.span()));
        Ok(var)
    }

    /// Declares a variable that takes its type from its value.
    pub(super) fn declare_deduced(
        &mut self,
        name: String,
        value: Expr,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> VarId {
        let var = self.deduced(Var::new(name, value.ty.clone(), Storage::Local, span));
        let var = self.file.unit.vars.push(var);
        out.push(StmtKind::Declare(var, Some(value)).at(span));
        var
    }

    fn deduced(&mut self, var: Var) -> Var {
        let spelling = format!("ox_type_{}", self.file.new_number());
        let ty = if matches!(var.ty, Type::Opaque(_)) { Type::Opaque(spelling.clone()) } else { var.ty };
        Var { ty, spelling: Some(spelling), typing: Typing::Deduced, ..var }
    }

    pub(super) fn bind(&mut self, node: Node, binding: Binding) {
        self.bindings.extend(node.variable().map(|variable| (variable, binding)));
    }

    /// An expression that keeps the value that `value` has now.
    pub(super) fn snapshot(&mut self, name: &str, value: Expr, span: Span, out: &mut Vec<Stmt>) -> Expr {
        let varies = |part: &Expr| match &part.kind {
            ExprKind::Load(place) => !place.as_var().is_some_and(|var| self.steady.contains(&var)),
            kind => matches!(kind, ExprKind::Call(..) | ExprKind::Verbatim(_)),
        };
        if !value.any(&varies) {
            return value;
        }
        let var = self.file.unit.new_local(name, value.ty.clone(), span);
        self.steady.insert(var);
        out.push(StmtKind::Declare(var, Some(value)).at(span));
        self.file.unit.value(var)
    }

    pub(super) fn is_fixed(&self, node: Node) -> bool {
        node.variable().is_some_and(|variable| !self.habits.changed.contains(&variable))
    }

    fn local(&mut self, node: Node, element: Ty, storage: Storage) -> Result<Var> {
        let spelling = self.file.spell(element);
        let has_value = node.initializer().is_some()
            || node.parent().is_some_and(|parent| parent.kind() == CXCursor_CXXForRangeStmt);
        if spelling.is_none()
            && (self.file.unit.language == Language::C || !has_value || node.ty().is_array())
        {
            return Err(node
                .error(format!("device code cannot declare a variable of type `{}`", node.ty().spelling()))
                .coded(Code::UNSUPPORTED));
        }
        let aliasing = match storage {
            Storage::Indirect if node.ty().is_restrict() => Aliasing::None,
            Storage::Indirect => Aliasing::Pointer,
            _ if node.variable().is_some_and(|variable| self.habits.lent.contains(&variable)) => {
                Aliasing::Target
            }
            _ => Aliasing::None,
        };
        let ty =
            if spelling.is_some() { self.file.lower_type(element) } else { Type::Opaque(DEDUCED.to_owned()) };
        Ok(Var {
            spelling,
            aliasing,
            is_volatile: element.is_volatile(),
            ..Var::new(node.cursor().name(), ty, storage, node.span())
        })
    }

    /// An array, or the memory behind a pointer or reference.
    pub(super) fn shaped_local(
        &mut self,
        node: Node,
        shape: &Shape,
        storage: Storage,
        out: Option<&mut Vec<Stmt>>,
    ) -> Result<VarId> {
        let var =
            Var { dims: self.local_dims(node, shape, out)?, ..self.local(node, shape.element, storage)? };
        Ok(self.file.unit.vars.push(var))
    }

    fn parameter(&mut self, node: Node) -> Result<VarId> {
        let ty = node.ty();
        let shape =
            if ty.is_pointer() { Shape::of_elements(ty) } else { Shape::of_object(ty.non_reference()) };
        let is_array = ty.is_pointer()
            && self.is_fixed(node)
            && shape.element.kind() != CXType_Void
            && !shape.extents.is_empty();
        let is_number = ty.leads_to_const() && self.file.number(ty.non_reference()).is_some();
        if !is_array && (!ty.is_reference() || is_number) {
            return self.declare(node, None, &mut Vec::new());
        }
        let var = self.shaped_local(node, &shape, Storage::Indirect, None)?;
        self.bind(
            node,
            if is_array { Binding::Pointer(View::start(var)) } else { Binding::Lvalue(self.whole(var)) },
        );
        Ok(var)
    }

    /// The initialiser of something that is not an array, as an expression.
    pub(super) fn initial_value(&mut self, node: Node) -> Result<Option<Expr>> {
        let Some(value) = node.initializer() else { return Ok(None) };
        let bytes = self.file.probe.source.bytes();
        let name_end = self
            .file
            .probe
            .position(node.cursor())
            .map_or(0, |name| name.start as usize + node.cursor().name().len());
        // The span of a constructor's call starts with the variable's name.
        let mut start = next_token(bytes, name_end.max(value.span().start as usize));
        let is_direct = start == next_token(bytes, name_end) && bytes.get(start) != Some(&b'=');
        if bytes.get(start) == Some(&b'=') {
            start = next_token(bytes, start + 1);
        }
        let span = Span::new(start, value.span().end as usize);
        if span.start >= span.end {
            return Ok(None);
        }
        if !is_direct && bytes[start] != b'{' && span == value.span() {
            return self.value(value).map(Some);
        }
        let ty = self.file.lower_type(node.ty());
        let constructor = match self.file.spell(node.ty()) {
            _ if !is_direct && bytes[start] != b'{' => String::new(),
            Some(spelling) if self.file.unit.language == Language::C => format!("({spelling})"),
            Some(spelling) => format!("OxSame<{spelling}>"),
            None => return value.expressions().next().map(|only| self.value(only)).transpose(),
        };
        self.surrounded(&constructor, value, span, "", ty).map(Some)
    }

    /// Once hoisted, a name would hide its namesake in all of the device code.
    fn refuse_hiding(&self, declaration: Node) -> Result<()> {
        let enumerators = declaration.children().filter(|child| child.kind() == CXCursor_EnumConstantDecl);
        let names: Vec<String> = enumerators.chain([declaration]).map(|it| it.cursor().name()).collect();
        let is_hidden = |name: &Node| {
            matches!(name.kind(), CXCursor_TypeRef | CXCursor_DeclRefExpr)
                && names.contains(&name.text())
                && name.cursor().referenced().is_some_and(|named| !self.declares(named))
        };
        let Some(hidden) = self.root.descendants().find(is_hidden) else { return Ok(()) };
        let message = format!("this hides another `{}` that the same device code uses", hidden.text());
        Err(declaration.error(message).coded(Code::UNSUPPORTED).with_help("give it a name of its own"))
    }

    /// A type or a constant moves to the host's side, where the kernel's lambda sees it.
    fn hoist(&mut self, node: Node) -> Result<()> {
        self.refuse_hiding(node)?;
        let declaration = match node.initializer() {
            Some(value) => {
                let ty = self.file.spell(node.ty()).unwrap_or_else(|| DEDUCED.to_owned());
                let start = format!("static constexpr {ty} {} = ", node.cursor().name());
                self.surrounded(&start, value, value.span(), ";", Type::Void)?
            }
            None => self.surrounded("", node, node.span(), ";", Type::Void)?,
        };
        match &declaration.kind {
            ExprKind::Verbatim(Verbatim { pieces, .. }) if let [Piece::Text(whole)] = &pieces[..] => {
                let _ = writeln!(self.setup, "{whole}");
                Ok(())
            }
            _ => Err(node
                .error("in device code, this kind of declaration cannot name a variable")
                .coded(Code::UNSUPPORTED)),
        }
    }
}

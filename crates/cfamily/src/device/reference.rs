//! The references and pointers that device code declares, as other names for what they lead to.

use clang_sys::*;
use oxacc_ir::*;
use oxacc_source::Code;

use super::verbatim::{joined, text};
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::clang::Cursor;
use crate::syntax::Operation;
use crate::tree::Node;
use crate::types::{DEDUCED, Shape};

impl Scope<'_, '_> {
    /// Binds a reference to an lvalue that only `address` can find.
    pub(super) fn reference_through(&mut self, node: Node, mut address: Expr, out: &mut Vec<Stmt>) {
        address.ty = self.file.lower_type(node.ty()).pointer();
        let pointer = self.declare_deduced(node.name(), address, node.span(), out);
        let place = Place::from(pointer).then(Projection::Element(Expr::int(0, Type::I32)));
        self.bind(node, Binding::Lvalue(Lvalue::Place(place)));
    }

    pub(super) fn reference(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let value = node.initializer().ok_or_else(|| node.error("a reference needs an initialiser"))?;
        let (ty, object) = (node.ty().non_reference(), value.bare());
        let is_same_type =
            ty.is_dependent() || object.ty().is_dependent() || ty.is_same(object.ty()) || !ty.is_const();
        let mut fix = |scope: &mut Self, index: &mut Expr| {
            *index = scope.snapshot(&format!("{}_index", node.name()), index.clone(), node.span(), out);
        };
        match self.lvalue(object)?.filter(|_| is_same_type) {
            Some(Lvalue::Array(mut view)) => {
                view.subscripts.iter_mut().for_each(|index| fix(self, index));
                self.bind(node, Binding::Lvalue(Lvalue::Array(view)));
            }
            Some(Lvalue::Place(mut place)) if !self.file.unit.is_behind_pointer(&place) => {
                place.indices_mut().for_each(|index| fix(self, index));
                self.bind(node, Binding::Lvalue(Lvalue::Place(place)));
            }
            _ => match self.referent(node, value, out)? {
                Some(address) => self.reference_through(node, address, out),
                None => {
                    let value = self.initial_value(node)?;
                    self.declare(node, value, out)?;
                }
            },
        }
        Ok(())
    }

    /// The address of what a reference is bound to. `None` for a temporary, for which a copy can stand.
    fn referent(&mut self, reference: Node, value: Node, out: &mut Vec<Stmt>) -> Result<Option<Expr>> {
        let (ty, object) = (reference.ty().non_reference(), value.bare());
        let may_bind_temporary = ty.is_const() || reference.ty().kind() == CXType_RValueReference;
        let is_open = ty.is_dependent() || object.ty().is_dependent();
        if !may_bind_temporary || (is_open || ty.is_same(object.ty())) && self.is_lvalue(object)? {
            return self.address_of(value).map(Some);
        }
        let is_arithmetic = matches!(object.operation(), Operation::Binary(..));
        let may_be_base = ty.is_record() && self.is_lvalue(object)?;
        if !may_be_base
            && (!object.ty().is_dependent() || is_arithmetic || self.may_give_temporary(object)?)
        {
            return Ok(None);
        }
        let value = self.verbatim(value)?;
        Ok(Some(self.held(reference, value, out)))
    }

    /// The address of what a reference is bound to, where only Clang can tell whether that is a temporary.
    pub(super) fn held(&mut self, reference: Node, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        let ty = reference.ty().non_reference();
        let target = self.file.spell(ty).filter(|_| ty.is_const() && reference.kind() == CXCursor_VarDecl);
        let opening = target.map_or("ox_hold(".to_owned(), |target| format!("ox_hold<{target} const>("));
        let pieces = [text(opening), Piece::Value(value), text(")")];
        let holder = joined(pieces, Reach::Nothing, Type::Opaque(DEDUCED.to_owned()));
        let holder = self.declare_deduced("held".to_owned(), holder, reference.span(), out);
        let object = Projection::Member("object".to_owned(), self.file.lower_type(ty));
        self.file.unit.address(Place::from(holder).then(object), Access::ReadWrite)
    }

    /// Whether it is certain to name an object that outlives its statement.
    fn is_lvalue(&mut self, node: Node) -> Result<bool> {
        let node = node.bare();
        let gives_reference = |target: &Cursor| target.result_type().kind() == CXType_LValueReference;
        Ok(match node.kind() {
            _ if self.lvalue(node)?.is_some() => true,
            CXCursor_ConditionalOperator if let Some([_, then, otherwise]) = node.operands() => {
                [then, otherwise].iter().all(|arm| arm.bare().ty().is_same(node.ty()))
                    && !node.ty().is_dependent()
                    && self.is_lvalue(then)?
                    && self.is_lvalue(otherwise)?
            }
            CXCursor_CallExpr => {
                let targets = node.targets();
                !targets.is_empty()
                    && targets.iter().all(gives_reference)
                    && !self.may_give_temporary(node)?
            }
            CXCursor_MemberRefExpr
                if let Some(member) = node.member().filter(|_| node.is_separate_member()) =>
            {
                member.is_arrow || member.object.map_or(Ok(true), |object| self.is_lvalue(object))?
            }
            _ => match node.operation() {
                Operation::Subscript(base, _) | Operation::Dereference(base) => {
                    base.bare().ty().is_pointer() || base.bare().ty().is_array() && self.is_lvalue(base)?
                }
                _ => false,
            },
        })
    }

    /// Whether a call may hand back an argument that is gone afterwards, as `std::max(n, 1)` may.
    fn may_give_temporary(&mut self, call: Node) -> Result<bool> {
        let may_be_result = |argument: &Node| {
            call.takes_references() && (call.ty().is_dependent() || argument.ty().is_same(call.ty()))
        };
        for argument in call.arguments().into_iter().filter(may_be_result) {
            if !self.is_lvalue(argument)? || !argument.ty().is_same(argument.bare().ty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each name is a reference into one object, which is a copy unless the declaration says otherwise.
    pub(super) fn structured_binding(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let value = node.expressions().last().ok_or_else(|| {
            node.error("device code cannot hold this kind of declaration").coded(Code::UNSUPPORTED)
        })?;
        if let Some(mut place) = self.place(value)?.filter(|place| !self.file.unit.is_behind_pointer(place))
            && node.ty().is_reference()
            && let Some(members) = bound_members(node)
        {
            for index in place.indices_mut() {
                *index = self.snapshot("whole_index", index.clone(), node.span(), out);
            }
            self.bind_members(members, &place);
            return Ok(());
        }
        let address = if node.ty().is_reference() { self.referent(node, value, out)? } else { None };
        let is_address = address.is_some();
        let whole = address.map_or_else(|| self.value(value), Ok)?;
        self.bind_parts(node, whole, is_address, out);
        Ok(())
    }

    pub(super) fn bind_members(&mut self, members: Vec<(Node, Cursor)>, whole: &Place) {
        for (name, field) in members {
            let member = Projection::Member(field.name(), self.file.lower_type(field.written_type()));
            self.bind(name, Binding::Lvalue(Lvalue::Place(whole.clone().then(member))));
        }
    }

    pub(super) fn bind_parts(&mut self, node: Node, whole: Expr, is_address: bool, out: &mut Vec<Stmt>) {
        let names = bound_names(node);
        let operator = if is_address { "*" } else { "" };
        let whole = self.declare_deduced("whole".to_owned(), whole, node.span(), out);
        self.file.unit.vars[whole].aliasing = Aliasing::Target;
        let list = names.iter().map(|name| name.name()).collect::<Vec<_>>().join(", ");
        for name in names {
            let pieces = [
                text(format!("({{ auto &[{list}] = {operator}")),
                Piece::Place(whole.into(), Access::ReadWrite),
                text(format!("; &{}; }})", name.name())),
            ];
            self.reference_through(name, joined(pieces, Reach::Nothing, Type::Void), out);
        }
    }

    /// A pointer that keeps its first value is another name for part of an array. False for any other.
    pub(super) fn fixed_pointer(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<bool> {
        let Some(value) = node.initializer().filter(|_| self.is_fixed(node)) else { return Ok(false) };
        // A pointer into a row is often used to run on into the next ones, so only one subscript will do.
        if let Some(mut view) =
            self.pointer(value)?.filter(|view| points_alike(node, value) && view.subscripts.len() == 1)
        {
            view.subscripts[0] = self.snapshot(
                &format!("{}_offset", node.name()),
                view.subscripts[0].clone(),
                node.span(),
                out,
            );
            self.bind(node, Binding::Pointer(view));
        } else if node.ty().is_variably_modified() {
            let var =
                self.shaped_local(node, &Shape::of_elements(node.ty()), Storage::Indirect, Some(out))?;
            out.push(StmtKind::Declare(var, Some(self.value(value)?)).at(node.span()));
            self.bind(node, Binding::Pointer(View::start(var)));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

fn bound_names(binding: Node) -> Vec<Node> {
    binding.children().filter(|name| name.kind() == CXCursor_UnexposedDecl).collect()
}

/// Each name of a structured binding with its member. `None` if the class might give its parts in another way.
pub fn bound_members(binding: Node) -> Option<Vec<(Node, Cursor)>> {
    let class = binding.ty().non_reference();
    let (fields, members) = (class.fields(), class.declaration().map(Cursor::children).unwrap_or_default());
    let names = bound_names(binding);
    let is_plain = |field: &Cursor| {
        let ty = field.written_type();
        field.is_public() && field.bit_width().is_none() && !ty.is_reference() && !ty.is_array()
    };
    let is_memberwise = names.len() == fields.len()
        && fields.iter().all(is_plain)
        && !members.iter().any(|member| member.name() == "get");
    is_memberwise.then(|| names.into_iter().zip(fields).collect())
}

/// Whether `value` becomes the value of `pointer` without a change in what it points to.
pub fn points_alike(pointer: Node, value: Node) -> bool {
    pointer.ty().inner().zip(value.bare().ty().inner()).is_none_or(|(own, other)| own.is_same(other))
}

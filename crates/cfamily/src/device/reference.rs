//! The references and pointers that device code declares, as other names for what they lead to.

use clang_sys::*;
use oxacc_ir::*;
use oxacc_source::Code;

use super::verbatim::{joined, text};
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::tree::Node;
use crate::types::Shape;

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
            lvalue => {
                let gives_reference =
                    object.targets().iter().any(|target| target.result_type().is_reference());
                let may_bind_temporary = ty.is_const() || node.ty().kind() == CXType_RValueReference;
                if lvalue.is_some()
                    || gives_reference
                        && is_same_type
                        && !(ty.is_const() && self.may_give_temporary(object)?)
                    || !may_bind_temporary
                {
                    let address = self.address_of(value)?;
                    self.reference_through(node, address, out);
                } else {
                    let value = self.initial_value(node)?;
                    self.declare(node, value, out)?;
                }
            }
        }
        Ok(())
    }

    /// Whether a call may hand back an argument that is gone afterwards, as `std::max(n, 1)` may.
    fn may_give_temporary(&mut self, call: Node) -> Result<bool> {
        for argument in call.arguments().into_iter().filter(|_| call.takes_references()) {
            if self.lvalue(argument)?.is_none() || !argument.ty().is_same(argument.bare().ty()) {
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
        let whole = if binds_original(node) { self.address_of(value)? } else { self.value(value)? };
        self.bind_parts(node, whole, out);
        Ok(())
    }

    /// `whole` is an address if the declaration [`binds_original`], and else a value.
    pub(super) fn bind_parts(&mut self, node: Node, whole: Expr, out: &mut Vec<Stmt>) {
        let names: Vec<Node> = node.children().filter(|name| name.kind() == CXCursor_UnexposedDecl).collect();
        let operator = if binds_original(node) { "*" } else { "" };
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

/// Whether `value` becomes the value of `pointer` without a change in what it points to.
pub fn points_alike(pointer: Node, value: Node) -> bool {
    pointer.ty().inner().zip(value.bare().ty().inner()).is_none_or(|(own, other)| own.is_same(other))
}

/// Whether the names of a structured binding can change what it is initialised from.
pub fn binds_original(declaration: Node) -> bool {
    declaration.ty().kind() == CXType_LValueReference && !declaration.ty().leads_to_const()
}

//! Assignment to and from memory that is not the host's own. The host evaluates expressions.

use oxacc_fortran_sema::{self as sema, Assignment, Attributes, Residence, Result, Type};
use oxacc_fortran_syntax::ast::Expr;
use oxacc_source::{Code, Diagnostic, Span};

use super::transfer::{End, Holder, is_regular};
use super::uses::Prologue;
use crate::host::Host;

/// One side of an assignment.
struct Side<'e> {
    syntax: &'e Expr,
    typed: sema::Expr,
    residence: Residence,
}

impl<'a> Host<'a, '_> {
    pub(super) fn cuda_assignment(
        &mut self,
        at: &mut Prologue<'a>,
        span: Span,
        target: &Expr,
        value: &Expr,
    ) -> Result<()> {
        let side = |syntax| {
            let typed = self.typed(syntax)?;
            Some(Side { syntax, residence: self.sema.residence_of(&typed), typed })
        };
        let (Some(to), from) = (side(target), side(value)) else { return self.read_all(at, [target, value]) };
        let Some(from) = from else {
            self.read(at, value)?;
            return match self.sema.expr(at.block.scope, value) {
                Err(fault) if to.residence == Residence::Device => Err(fault),
                _ => self.name(at, target, &to.typed),
            };
        };
        if let Ok(Assignment::Defined(call)) = self.sema.assignment(at.block.scope, target, value) {
            return self.check_arguments(at, &call, [target, value]);
        }
        let is_copy = self.is_plain_copy(&to, &from);
        let is_transfer = to.residence == Residence::Device
            || (from.residence == Residence::Device && is_copy)
            || (self
                .reallocated_holder(&to, &from)
                .is_some_and(|holder| holder.residence != Residence::Host)
                && self.allocatable_component(to.typed.ty, &|_| true).is_none());
        if is_transfer {
            self.transfer(at, span, &to, &from, is_copy)
        } else {
            self.host_assignment(at, &to, &from)
        }
    }

    pub(super) fn cuda_pointer_assignment(
        &mut self,
        at: &mut Prologue<'a>,
        pointer: &Expr,
        target: &Expr,
    ) -> Result<()> {
        let residence = |expr| {
            self.typed(expr)
                .filter(|it| it.designator().is_some())
                .map(|it| self.sema.residence_of_actual(&it))
        };
        match residence(pointer).zip(residence(target)) {
            Some((Residence::Host | Residence::Managed, Residence::Device)) => {
                let message = format!("`{pointer}` needs the `device` attribute to point at device data");
                Err(Diagnostic::error(pointer.span, message).coded(Code::CUDA_ON_HOST))
            }
            Some((Residence::Device, Residence::Host)) if !self.cuda_state.is_heap_managed => {
                Err(Diagnostic::error(
                    target.span,
                    format!("a device pointer cannot point at the host's `{target}`"),
                )
                .coded(Code::CUDA_ON_HOST))
            }
            _ => [pointer, target].into_iter().try_for_each(|side| self.name_or_read(at, side)),
        }
    }

    /// gfortran would copy such a component on the host, and into the host's heap.
    pub(super) fn refuse_deep_copy(&self, ty: Type, span: Span) -> Result<()> {
        let is_on_device = |component| self.sema.residence([component]).is_on_device();
        let Some(component) = self.allocatable_component(ty, &is_on_device) else { return Ok(()) };
        let name = &self.sema.symbol(component).name;
        let message = format!("a whole value cannot be copied when its component `{name}` is on the device");
        Err(Diagnostic::error(span, message)
            .coded(Code::CUDA_ON_HOST)
            .with_help("assign the components one by one"))
    }

    fn host_assignment(&mut self, at: &mut Prologue<'a>, to: &Side, from: &Side) -> Result<()> {
        // gfortran moves the components of a scalar result.
        if !matches!(from.typed.kind, sema::ExprKind::Call(_))
            || to.typed.rank > 0
            || to.typed.ty.is_polymorphic()
        {
            self.refuse_deep_copy(to.typed.ty, from.syntax.span)?;
        }
        at.waits |= to.residence == Residence::Managed && to.typed.rank > 0;
        self.name(at, to.syntax, &to.typed)?;
        self.read(at, from.syntax)
    }

    fn transfer(
        &mut self,
        at: &mut Prologue<'a>,
        span: Span,
        to: &Side,
        from: &Side,
        is_copy: bool,
    ) -> Result<()> {
        if let Some(lent) =
            [to, from].iter().find(|it| self.sema.residence_of_actual(&it.typed) != it.residence)
        {
            let message =
                format!("a copy to or from device data cannot take `{}` from `use_device`", lent.syntax);
            return Err(Diagnostic::error(lent.syntax.span, message)
                .coded(Code::CUDA_ON_HOST)
                .with_help("make the assignment in a `kernels` region instead"));
        }
        if from.typed.rank != 0 && from.typed.rank != to.typed.rank {
            let message =
                format!("a value of rank {} is assigned to rank {}", from.typed.rank, to.typed.rank);
            return Err(Diagnostic::error(span, message).coded(Code::CUDA_ON_HOST));
        }
        self.sema.convert(from.typed.clone(), to.typed.ty)?;
        let target = self.end_of_transfer(at, to.syntax, &to.typed)?;
        let source = if is_copy {
            self.editor.patch(span, "continue");
            self.end_of_transfer(at, from.syntax, &from.typed)?
        } else {
            self.refuse_deep_copy(to.typed.ty, from.syntax.span)?;
            self.read(at, from.syntax)?;
            let text = at.temporary(&to.typed, from.typed.rank)?;
            self.editor.patch(to.syntax.span, &text);
            End { text, rank: from.typed.rank }
        };
        at.afterwards(|block| {
            let fit = match self.reallocated_holder(to, from) {
                Some(holder) => {
                    let keeper = (is_copy && self.may_be_alias(from)).then_some(to.typed.ty);
                    self.reallocation(block, &holder, source.rank, keeper, to.syntax.span)?
                }
                None => String::new(),
            };
            self.copy(block, &target, &source, &fit, to.syntax.span);
            Ok(())
        })
    }

    /// Whether the bytes of one variable are all that the other needs, and outlive its reallocation.
    fn is_plain_copy(&self, to: &Side, from: &Side) -> bool {
        let last = |side: &Side| side.typed.designator().map(|designator| designator.last().symbol);
        let may_free_source = self.reallocated_holder(to, from).is_some()
            && last(to) == last(from)
            && from.typed.designator().is_some_and(|it| !it.last().subscripts.is_empty());
        let has_fixed_size =
            !to.typed.ty.is_polymorphic() && !matches!(to.typed.ty, Type::Character { length: None, .. });
        to.typed.ty == from.typed.ty
            && has_fixed_size
            && is_regular(&to.typed)
            && is_regular(&from.typed)
            && !may_free_source
    }

    fn may_be_alias(&self, side: &Side) -> bool {
        let mut parts = side.typed.designator().into_iter().flat_map(|designator| &designator.parts);
        parts.any(|part| self.sema.symbol(part.symbol).has(Attributes::POINTER | Attributes::ASSOCIATE))
    }

    /// The target, if the assignment may allocate it.
    fn reallocated_holder(&self, to: &Side, from: &Side) -> Option<Holder> {
        let last = to.typed.designator().filter(|designator| designator.suffix.is_none())?.last();
        let is_whole =
            last.subscripts.is_empty() && self.sema.symbol(last.symbol).has(Attributes::ALLOCATABLE);
        self.holder(to.syntax, &to.typed).filter(|_| is_whole && from.typed.rank == to.typed.rank)
    }
}

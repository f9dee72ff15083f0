//! Finds the device data that an expression reads, and has it copied or reduced before the statement runs.

use oxacc_fortran_sema::{
    self as sema, Attributes, Intrinsic, IntrinsicCall, IntrinsicClass, Residence, Result, ScopeId, Sema,
};
use oxacc_fortran_syntax::ast::{Arg, Expr, ExprKind};
use oxacc_ir::{Site, SiteKind};
use oxacc_source::{Code, Diagnostic, Span};

use crate::host::Host;
use crate::host::block::{Block, deferred_shape};

/// The device works these out where their result is a scalar.
const REDUCTIONS: &[Intrinsic] = &[
    Intrinsic::All,
    Intrinsic::Any,
    Intrinsic::Count,
    Intrinsic::DotProduct,
    Intrinsic::Maxval,
    Intrinsic::Minval,
    Intrinsic::Product,
    Intrinsic::Sum,
];

/// The code that goes around one statement.
pub struct Prologue<'a> {
    pub block: Block<'a>,
    /// Whether what is read now may be read before the statement.
    pub may_copy: bool,
    /// Whether kernels must finish first, because the host uses a managed array.
    pub waits: bool,
    pub after: String,
    /// The variables that the statement has set by now.
    changed: Vec<String>,
}

impl<'a> Prologue<'a> {
    pub fn new(sema: &'a Sema<'a>, scope: ScopeId, may_copy: bool) -> Prologue<'a> {
        Prologue {
            block: Block::new(sema, scope),
            may_copy,
            waits: false,
            after: String::new(),
            changed: Vec::new(),
        }
    }

    pub fn is_needed(&self) -> bool {
        self.waits || !self.block.is_empty() || !self.after.is_empty()
    }

    /// Passes an item of an input or output list.
    pub fn note_item(&mut self, item: &Expr, is_input: bool) {
        match &item.kind {
            ExprKind::ImpliedDo { items, control } => {
                self.changed.push(control.variable.text.clone());
                items.iter().for_each(|inner| self.note_item(inner, is_input));
            }
            _ => self.changed.extend(item.base_name().filter(|_| is_input).map(str::to_owned)),
        }
    }

    /// Whether `expr` has the value here that it had before the statement.
    fn may_evaluate(&self, expr: &Expr) -> bool {
        let mut is_changed = false;
        expr.walk(&mut |part| is_changed |= self.changed.iter().any(|name| part.as_name() == Some(name)));
        self.may_copy && !is_changed
    }

    /// What `write` adds to the block runs after the statement.
    pub fn afterwards(&mut self, write: impl FnOnce(&mut Block<'a>) -> Result<()>) -> Result<()> {
        let before = self.block.take_statements();
        write(&mut self.block)?;
        self.after += &self.block.take_statements();
        self.block.push(before);
        Ok(())
    }

    /// The text before the statement, and that after it.
    pub fn finish(mut self) -> (String, String) {
        let statements = self.block.take_statements();
        let wait = if self.waits { "call oxacc_cuda_wait()\n" } else { "" };
        (self.block.opening() + wait + &statements, self.after + Block::END)
    }

    /// Declares a variable on the host for a value, and gives its name.
    pub fn temporary(&mut self, value: &sema::Expr, rank: u8) -> Result<String> {
        let name = format!("oxacc_value_{}", value.span.start);
        let attributes = if rank > 0 { "allocatable, target" } else { "target" };
        let Some(ty) = self.block.type_text(value.ty).filter(|_| !value.ty.is_polymorphic()) else {
            let error =
                Diagnostic::error(value.span, "this cannot be copied between the host and the device")
                    .coded(Code::CUDA_ON_HOST);
            return Err(error.with_help("it needs a type of fixed size whose name is visible here"));
        };
        self.block.declare(format!("{ty}, {attributes} :: {name}{}", deferred_shape(rank)));
        Ok(name)
    }
}

impl<'a> Host<'a, '_> {
    /// An expression whose value the host needs.
    pub(super) fn read(&mut self, at: &mut Prologue<'a>, expr: &Expr) -> Result<()> {
        if let Some((reduction, stream)) = self.reduction_on_stream(expr) {
            return match at.may_evaluate(expr) {
                true => self.reduce_on_device(at, &reduction, Some(stream)),
                false => Err(untranslatable(expr.span, &self.text(expr.span))),
            };
        }
        let typed = match &expr.kind {
            ExprKind::Name(_) | ExprKind::Component { .. } | ExprKind::Apply { .. } => self.typed(expr),
            ExprKind::ImpliedDo { .. } => {
                return self.without_copies(at, |host, at| host.read_all(at, expr.children()));
            }
            _ => return self.read_all(at, expr.children()),
        };
        match (&typed, &expr.kind) {
            (Some(typed), _) if typed.designator().is_some() => self.read_variable(at, expr, typed),
            (Some(typed), _) if typed.constant().is_some() => Ok(()),
            (Some(result), _) if self.sema.residence_of(result) == Residence::Device => {
                let error = Diagnostic::error(
                    expr.span,
                    "the host cannot use a function's result that is on the device",
                );
                Err(error.with_help("make it an argument of a subroutine instead"))
            }
            (Some(sema::Expr { kind: sema::ExprKind::Call(call), .. }), ExprKind::Apply { base, args }) => {
                self.check_call(at, base, call, args.iter().filter_map(Arg::as_expr))
            }
            (
                Some(whole @ sema::Expr { kind: sema::ExprKind::Intrinsic(call), .. }),
                ExprKind::Apply { args, .. },
            ) => self.read_intrinsic(at, expr, whole, call, args),
            (Some(_), ExprKind::Apply { args, .. }) => self.read_all(at, args.iter().flat_map(Arg::exprs)),
            _ => {
                // A function's name alone would be typed as a variable.
                let is_call = matches!(&expr.kind, ExprKind::Apply { base, .. } if base.as_name().is_some());
                expr.children().into_iter().skip(is_call.into()).try_for_each(|it| self.name_or_read(at, it))
            }
        }
    }

    /// A variable or a result that is only named, or else an expression.
    pub(super) fn name_or_read(&mut self, at: &mut Prologue<'a>, expr: &Expr) -> Result<()> {
        match (self.typed(expr), &expr.kind) {
            (Some(typed), _) if typed.designator().is_some() => self.name(at, expr, &typed),
            (Some(sema::Expr { kind: sema::ExprKind::Call(call), .. }), ExprKind::Apply { base, args }) => {
                self.check_call(at, base, &call, args.iter().filter_map(Arg::as_expr))
            }
            _ => self.read(at, expr),
        }
    }

    /// A variable whose address the host needs.
    pub(super) fn name(&mut self, at: &mut Prologue<'a>, expr: &Expr, typed: &sema::Expr) -> Result<()> {
        let parts = typed.designator().map_or(&[][..], |designator| &designator.parts);
        for (position, part) in parts.iter().enumerate().skip(1) {
            let parent = self.sema.residence(parts[..position].iter().map(|part| part.symbol));
            if parent == Residence::Device
                && self.sema.symbol(part.symbol).has(Attributes::ALLOCATABLE | Attributes::POINTER)
            {
                let message = format!(
                    "the host cannot follow `{}`, whose parent is in device memory",
                    self.text(part.span)
                );
                return Err(Diagnostic::error(part.span, message)
                    .coded(Code::CUDA_ON_HOST)
                    .with_help("make the parent `managed`, or keep it on the host"));
            }
        }
        let mut rest = expr;
        while let ExprKind::Apply { base, .. } | ExprKind::Component { base, .. } = &rest.kind {
            self.read_all(at, rest.children().into_iter().skip(1))?;
            rest = base;
        }
        Ok(())
    }

    /// As [`Self::name`], for one whose text is to be repeated.
    pub(super) fn name_again(
        &mut self,
        at: &mut Prologue<'a>,
        expr: &Expr,
        typed: &sema::Expr,
    ) -> Result<String> {
        self.without_copies(at, |host, at| host.name(at, expr, typed)).map(|()| expr.to_string())
    }

    pub(super) fn without_copies(
        &mut self,
        at: &mut Prologue<'a>,
        read: impl FnOnce(&mut Self, &mut Prologue<'a>) -> Result<()>,
    ) -> Result<()> {
        let may_copy = std::mem::replace(&mut at.may_copy, false);
        let outcome = read(self, at);
        at.may_copy = may_copy;
        outcome
    }

    pub(super) fn read_all<'e>(
        &mut self,
        at: &mut Prologue<'a>,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<()> {
        exprs.into_iter().try_for_each(|expr| self.read(at, expr))
    }

    fn read_variable(&mut self, at: &mut Prologue<'a>, expr: &Expr, typed: &sema::Expr) -> Result<()> {
        let residence = self.sema.residence_of(typed);
        if residence != Residence::Device {
            at.waits |= residence == Residence::Managed && typed.rank > 0 && at.may_copy;
            return self.name(at, expr, typed);
        }
        if !at.may_evaluate(expr) || self.allocatable_component(typed.ty, &|_| true).is_some() {
            return Err(untranslatable(expr.span, &self.text(expr.span)));
        }
        let (source, copy) = (self.end_of_transfer(at, expr, typed)?, at.temporary(typed, typed.rank)?);
        self.copy_to_temporary(&mut at.block, &copy, &source, expr.span);
        self.editor.patch(expr.span, &copy);
        Ok(())
    }

    fn read_intrinsic(
        &mut self,
        at: &mut Prologue<'a>,
        expr: &Expr,
        whole: &sema::Expr,
        call: &IntrinsicCall,
        args: &[Arg],
    ) -> Result<()> {
        if is_reduction(whole)
            && at.may_evaluate(expr)
            && self.holds_device_array(expr)
            && !self.calls_function(expr)
            && self.reduce_on_device(at, whole, None).is_ok()
        {
            return Ok(());
        }
        let is_inquiry = call.intrinsic.class() == IntrinsicClass::Inquiry;
        for arg in args.iter().flat_map(Arg::exprs) {
            match call.argument("dim").is_some_and(|dim| dim.span == arg.span) {
                false if is_inquiry || matches!(call.intrinsic, Intrinsic::Cuda(_)) => {
                    self.name_or_read(at, arg)?
                }
                _ => self.read(at, arg)?,
            }
        }
        Ok(())
    }

    /// `sum(a, stream=s)` and the like, as the plain reduction and its stream.
    fn reduction_on_stream<'e>(&self, expr: &'e Expr) -> Option<(sema::Expr, &'e Expr)> {
        let ExprKind::Apply { base, args } = &expr.kind else { return None };
        let (stream, others) = args.split_last()?;
        stream.keyword.as_ref().filter(|keyword| keyword.text == "stream" && self.typed(expr).is_none())?;
        let kind = ExprKind::Apply { base: base.clone(), args: others.to_vec() };
        Some((self.typed(&Expr { kind, span: expr.span }).filter(is_reduction)?, stream.as_expr()?))
    }

    /// Whether an operand is an array on the device, and none is an array on the host.
    fn holds_device_array(&self, expr: &Expr) -> bool {
        fn arrays(host: &Host, expr: &Expr, found: &mut Vec<Residence>) {
            match expr.base_name().and_then(|_| host.typed(expr)).filter(|typed| typed.designator().is_some())
            {
                Some(typed) => found.extend((typed.rank > 0).then(|| host.sema.residence_of(&typed))),
                None => {
                    let is_call = matches!(expr.kind, ExprKind::Apply { .. });
                    expr.children()
                        .into_iter()
                        .skip(is_call.into())
                        .for_each(|child| arrays(host, child, found));
                }
            }
        }
        let mut found = Vec::new();
        arrays(self, expr, &mut found);
        !found.is_empty() && found.into_iter().all(Residence::is_on_device)
    }

    /// Whether it calls one of the user's for a host value. On the device, that would not see the host's variables.
    fn calls_function(&self, expr: &Expr) -> bool {
        let is_call = matches!(expr.kind, ExprKind::Apply { .. })
            && self.typed(expr).is_some_and(|typed| matches!(typed.kind, sema::ExprKind::Call(_)));
        is_call && !self.holds_device_array(expr)
            || expr.children().into_iter().any(|child| self.calls_function(child))
    }

    /// Fails if the operands hold something that only the host can evaluate.
    fn reduce_on_device(
        &mut self,
        at: &mut Prologue<'a>,
        value: &sema::Expr,
        stream: Option<&Expr>,
    ) -> Result<()> {
        let (scope, address) = (at.block.scope, format!("oxacc_at(oxacc_value_{})", value.span.start));
        let site = self.plain_site(scope, value.span);
        let call = self.add_site(scope, value.span, |lowerer| {
            let (region, queue) = lowerer.device_reduction(value, &address, stream)?;
            Ok(Site { queue: Some(queue), ..site(SiteKind::Compute(Box::new(region))) })
        })?;
        let result = at.temporary(value, 0)?;
        at.block.push(self.code(scope, &call)?);
        self.editor.patch(value.span, &result);
        Ok(())
    }
}

pub fn untranslatable(span: Span, name: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the host cannot use the device data `{name}` here"))
        .coded(Code::CUDA_ON_HOST)
        .with_help("assign it to a host variable first, or make it `managed`")
}

fn is_reduction(value: &sema::Expr) -> bool {
    value.rank == 0
        && matches!(&value.kind, sema::ExprKind::Intrinsic(call) if REDUCTIONS.contains(&call.intrinsic))
}

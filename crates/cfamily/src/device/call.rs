//! Calls that the planner can reason about.

use clang_sys::*;
use oxacc_ir::*;
use oxacc_source::Code;

use super::Scope;
use crate::Result;
use crate::library;
use crate::routine::Substitute;
use crate::syntax::Operation;
use crate::tree::Node;

impl Scope<'_, '_> {
    /// `None` for a call that stays text.
    pub(super) fn call(&mut self, node: Node) -> Result<Option<Expr>> {
        match self.file.substitute(node)? {
            Some(Substitute::Function(function)) => self.routine_call(node, function).map(Some),
            Some(Substitute::Name(_)) => Ok(None),
            None if let Some(converted) = self.user_conversion(node)? => Ok(Some(converted)),
            None if let Some(length) = self.container_size(node)? => Ok(Some(length)),
            None if let Some(value) = self.formula(node)? => Ok(Some(value)),
            None => self.library_call(node),
        }
    }

    pub(super) fn container_size(&mut self, node: Node) -> Result<Option<Expr>> {
        let Some((object, _)) = node.method_call().filter(|(_, method)| method == "size") else {
            return Ok(None);
        };
        Ok(self.sequence(object)?.map(|(_, length)| length.cast(Type::Int { bytes: 8, signed: false })))
    }

    pub(super) fn routine_call(&mut self, node: Node, function: FunctionId) -> Result<Expr> {
        let Function { parameters, result, .. } = self.file.unit.functions[function].clone();
        let arguments = node.arguments();
        if arguments.len() != parameters.len()
            || arguments.iter().any(|argument| argument.span() == node.span())
        {
            return Err(node
                .error("a call of a gang, worker or vector routine must give each of its arguments")
                .coded(Code::UNSUPPORTED));
        }
        let declared = node.targets().first().map(|target| target.parameters()).unwrap_or_default();
        let mut values = Vec::new();
        for (number, (argument, parameter)) in arguments.into_iter().zip(parameters).enumerate() {
            let is_reference =
                declared.get(number).is_some_and(|declared| declared.written_type().is_reference());
            values.push(match self.file.unit.vars[parameter].storage {
                Storage::Indirect => {
                    self.address_argument(argument, is_reference)?.cast(Type::Void.pointer())
                }
                _ => self.value(argument)?,
            });
        }
        Ok(Expr::call(Callee::Function(function), values, result))
    }

    /// The text of a conversion operator's call is only its operand.
    fn user_conversion(&mut self, node: Node) -> Result<Option<Expr>> {
        let is_conversion = node.targets().iter().any(|target| target.kind() == CXCursor_ConversionFunction);
        let Some(spelling) = is_conversion.then(|| self.file.spell(node.ty())).flatten() else {
            return Ok(None);
        };
        let ty = self.file.lower_type(node.ty());
        self.surrounded(&format!("({spelling})("), node, node.span(), ")", ty).map(Some)
    }

    fn address_argument(&mut self, argument: Node, is_reference: bool) -> Result<Expr> {
        if is_reference {
            return self.address_of(argument);
        }
        match self.pointer(argument)? {
            Some(view) => Ok(self.address(&view, argument.pointee_usage().access())),
            None => self.value(argument),
        }
    }

    fn library_call(&mut self, node: Node) -> Result<Option<Expr>> {
        let (Some(callee), targets) = (node.callee(), node.targets()) else { return Ok(None) };
        if targets.is_empty()
            || !targets.iter().all(|&target| library::is_standard(target) && !target.is_method())
        {
            return Ok(None);
        }
        match (callee.bare().name().as_str(), self.file.number(node.ty()), &node.arguments()[..]) {
            ("min", ty, &[left, right]) => self.extremum(node, BinaryOp::Min, ty, [left, right]),
            ("max", ty, &[left, right]) => self.extremum(node, BinaryOp::Max, ty, [left, right]),
            (name, Some(ty @ Type::Real(_)), arguments) => self.real_function(name, arguments, ty),
            _ => Ok(None),
        }
    }

    /// C++ overloads are the C function of the result's type.
    fn real_function(&mut self, name: &str, arguments: &[Node], ty: Type) -> Result<Option<Expr>> {
        let plain = if name == "abs" { "fabs" } else { name.strip_prefix("__builtin_").unwrap_or(name) };
        let stem = [Some(plain), plain.strip_suffix('f')]
            .into_iter()
            .flatten()
            .find(|stem| library::is_real_function(stem));
        let is_real = |argument: &Node| {
            matches!(self.file.number(argument.ty()), Some(Type::Real(_) | Type::Int { .. }))
        };
        // Only C++ has a `hypot` of three.
        let is_c_function =
            |stem: &&str| arguments.iter().all(is_real) && (*stem != "hypot" || arguments.len() == 2);
        let Some(stem) = stem.filter(is_c_function) else { return Ok(None) };
        let values = arguments.iter().map(|&argument| Ok(self.value(argument)?.cast(ty.clone())));
        let values: Vec<Expr> = values.collect::<Result<_>>()?;
        // The user's headers declare only the names that the user wrote.
        let prefix = if plain == name { "" } else { "__builtin_" };
        let suffix = if ty == Type::Real(4) { "f" } else { "" };
        Ok(Some(match (stem, &values[..]) {
            ("fmin", [left, right]) => Expr::binary(BinaryOp::Min, left.clone(), right.clone()),
            ("fmax", [left, right]) => Expr::binary(BinaryOp::Max, left.clone(), right.clone()),
            _ => Expr::call(Callee::Library(format!("{prefix}{stem}{suffix}")), values, ty),
        }))
    }

    /// Whether the loop around an update carries the target from trip to trip, rather than clamping a fresh value.
    fn is_running(&self, target: Node) -> bool {
        let (whole, subscripts) = target.without_subscripts();
        let is_stated = whole.path().is_some_and(|path| self.survey.reduces(&path));
        let starts_afresh = |node: Node| match node.operation() {
            Operation::Assign(other, value) => {
                other.is_spelled_like(target) && !value.descendants().any(|part| part.is_spelled_like(target))
            }
            _ => node.kind() == CXCursor_VarDecl && node.variable() == whole.variable(),
        };
        let around = target.ancestors().find(|outer| outer.is_loop());
        is_stated || subscripts.is_empty() && around.is_some_and(|it| !it.descendants().any(starts_afresh))
    }

    /// For a running maximum, `std::max` of reals differs from `fmax` only once that has become NaN.
    fn extremum(
        &mut self,
        node: Node,
        op: BinaryOp,
        ty: Option<Type>,
        operands: [Node; 2],
    ) -> Result<Option<Expr>> {
        let running = match node.dressed().parent().map(Node::operation) {
            Some(Operation::Assign(target, _)) => operands
                .into_iter()
                .find(|operand| operand.is_spelled_like(target) && self.is_running(target)),
            _ => None,
        };
        let ty = match (ty, running) {
            (Some(ty @ Type::Int { .. }), _) | (Some(ty @ Type::Real(_)), Some(_)) => ty,
            (None, Some(running)) if node.ty().is_unknown() && !running.ty().is_record() => {
                self.value(running)?.ty
            }
            _ => return Ok(None),
        };
        Ok(Some(Expr { ty, ..Expr::binary(op, self.value(operands[0])?, self.value(operands[1])?) }))
    }
}

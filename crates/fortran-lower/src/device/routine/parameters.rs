//! How a routine reaches its dummies, its host's variables and global variables.

use oxacc_fortran_sema::{self as sema, Attributes, Result, Shape, SymbolId, SymbolKind};
use oxacc_ir::{self as ir, Access, Dim, Expr, StmtKind, Storage, VarId};

use super::{Definition, Dummy, Passing};
use crate::device::Lowerer;
use crate::device::builder::is_not_null;
use crate::device::index::int;
use crate::device::object::{Holder, Object, Spacing};
use crate::device::types::constant_length;

impl Dummy {
    /// With an implicit interface, even an element may be the start of an array.
    pub(super) fn for_actual(actual: &sema::Expr) -> Dummy {
        Dummy {
            symbol: None,
            ty: actual.ty.derived().map_or(actual.ty, sema::Type::Derived),
            rank: 1,
            passing: Passing::Address,
            access: Access::ReadWrite,
            is_assigned: false,
            is_aimed: false,
        }
    }

    /// What follows the address for each dimension.
    pub(super) fn dimension_parts(&self) -> &'static [&'static str] {
        match self.passing {
            Passing::Shaped => &["extent", "stride"],
            Passing::Bounded => &["lbound", "extent", "stride"],
            _ => &[],
        }
    }

    pub(super) fn has_length(&self) -> bool {
        self.ty.is_character() && self.passing != Passing::Holder
    }

    pub(super) fn has_dynamic_type(&self) -> bool {
        self.ty.is_polymorphic() && self.passing != Passing::Holder
    }
}

impl Lowerer<'_> {
    /// `is_explicit` says that all callers see the interface, so that `intent(in)` numbers can go by value.
    pub(super) fn dummy(&self, symbol: SymbolId, is_explicit: bool) -> Result<Dummy> {
        let facts = self.sema.symbol(symbol);
        if facts.kind != SymbolKind::Variable {
            return Err(self.unsupported(format!("the dummy procedure `{}`", facts.name)));
        }
        let sema::Variable { ty, rank, shape } = self.sema.variable(symbol)?;
        let is_plain =
            !facts.has(Attributes::TARGET | Attributes::VOLATILE) && (ty.is_numeric() || ty.is_logical());
        let is_copy = facts.has(Attributes::VALUE) || (is_explicit && facts.is_intent_in() && is_plain);
        let passing = match shape {
            Shape::AssumedRank => {
                return Err(self.unsupported(format!("the assumed-rank dummy `{}`", facts.name)));
            }
            _ if ty.is_polymorphic() && facts.has(Attributes::VALUE) => {
                return Err(self.unsupported(format!("the polymorphic `value` dummy `{}`", facts.name)));
            }
            _ if self.is_held(symbol) => Passing::Holder,
            Shape::AssumedShape => Passing::Shaped,
            Shape::Scalar if is_copy && !facts.has(Attributes::OPTIONAL) && !ty.is_character() => {
                Passing::Value
            }
            _ => Passing::Address,
        };
        let access = match passing {
            Passing::Holder if facts.has(Attributes::POINTER) => Access::ReadWrite,
            _ if facts.is_intent_in() || facts.has(Attributes::VALUE) => Access::Read,
            _ if facts.is_intent_out() => Access::Write,
            _ => Access::ReadWrite,
        };
        Ok(Dummy {
            symbol: Some(symbol),
            ty,
            rank,
            passing,
            access,
            is_assigned: facts.has(Attributes::INTENT_OUT),
            is_aimed: passing == Passing::Holder && facts.is_intent_out(),
        })
    }

    pub(super) fn inherited_dummy(&self, symbol: SymbolId) -> Result<Dummy> {
        let sema::Variable { ty, rank, shape } = self.sema.variable(symbol)?;
        let is_fixed = rank == 0 || (shape == Shape::Explicit && self.sema.constant_bounds(symbol).is_some());
        let passing = if is_fixed { Passing::Address } else { Passing::Bounded };
        Ok(Dummy {
            symbol: Some(symbol),
            ty,
            rank,
            passing,
            access: Access::ReadWrite,
            is_assigned: false,
            is_aimed: false,
        })
    }

    pub(super) fn new_parameters(&mut self, dummy: &Dummy) -> Result<Vec<VarId>> {
        let (name, span) = (dummy.symbol.map_or("argument", |symbol| self.name(symbol)), self.frame.span);
        let ty = match (dummy.passing, dummy.symbol) {
            (Passing::Holder, Some(symbol)) => self.holder_type(symbol)?,
            _ => self.stored_type(dummy.ty)?,
        };
        let storage = if dummy.passing == Passing::Value { Storage::Local } else { Storage::Indirect };
        let mut main = ir::Var::new(name, ty, storage, span);
        if dummy.has_length() || (dummy.rank > 0 && dummy.passing != Passing::Holder) {
            main.name += "_data";
            main.dims = vec![Dim { lower: int(1), extent: None, stride: int(1) }];
        }
        let mut parameters = vec![self.unit.vars.push(main)];
        if let Some(symbol) = dummy.symbol {
            self.describe_variable(parameters[0], symbol);
        }
        let dimensions = (1..=dummy.rank).flat_map(|dimension| {
            dummy.dimension_parts().iter().map(move |part| format!("{part}{dimension}"))
        });
        let last = [(dummy.has_length(), "length"), (dummy.has_dynamic_type(), "dynamic_type")];
        let numbers =
            dimensions.chain(last.into_iter().filter(|(has, _)| *has).map(|(_, what)| what.to_owned()));
        parameters
            .extend(numbers.map(|what| self.unit.new_local(format!("{name}_{what}"), ir::Type::I64, span)));
        Ok(parameters)
    }

    /// Declares a variable that the routine names, and that no `block` in it declares.
    pub(in crate::device) fn routine_variable(&mut self, symbol: SymbolId) -> Result<Object> {
        let facts = self.sema.symbol(symbol);
        let is_own = self.frame.scopes.first().is_some_and(|(scope, _)| *scope == facts.scope);
        match self.definition().received.get(&symbol).cloned() {
            Some((passing, parameters)) => self.receive_dummy(symbol, passing, &parameters),
            None if facts.module.is_some() || (is_own && facts.common.is_some()) => self.global(symbol),
            // The result of a `module procedure` is declared in its interface.
            None if is_own || self.definition().result == Some(symbol) => self.local(symbol),
            None => {
                let dummy = self.inherited_dummy(symbol)?;
                let parameters = self.new_parameters(&dummy)?;
                self.definition().received.insert(symbol, (dummy.passing, parameters.clone()));
                self.definition().inherited.push(symbol);
                let object = self.receive(symbol, dummy.passing, &parameters)?;
                let holder = self
                    .is_held(symbol)
                    .then(|| Holder::Caller(self.unit.address(parameters[0].into(), Access::Read)).into());
                Ok(Object { holder, ..object })
            }
        }
    }

    fn definition(&mut self) -> &mut Definition {
        self.frame.routine.as_mut().expect("only a routine has parameters")
    }

    fn receive_dummy(&mut self, symbol: SymbolId, passing: Passing, parameters: &[VarId]) -> Result<Object> {
        let (facts, object) = (self.sema.symbol(symbol), self.receive(symbol, passing, parameters)?);
        if facts.has(Attributes::VALUE) && passing != Passing::Value {
            let copy = self.local(symbol)?;
            let (value, extents) = (self.elements_of(&object)?, self.extents(&object)?);
            self.when(object.presence.clone(), |lowerer| lowerer.copy_elements(&copy, &value, &extents))?;
            return Ok(Object { presence: object.presence, ..copy });
        }
        let is_sized = object.dims.iter().all(|dim| dim.extent.is_some());
        if (facts.is_intent_out() || facts.has(Attributes::RESULT))
            && passing != Passing::Holder
            && is_sized
            && !self.owns_memory(object.ty)
        {
            let initialization = self.body(|lowerer| lowerer.initialize(&object))?;
            self.when(object.presence.clone().filter(|_| !initialization.is_empty()), |lowerer| {
                lowerer.frame.out.extend(initialization);
                Ok(())
            })?;
        }
        Ok(object)
    }

    fn receive(&mut self, symbol: SymbolId, passing: Passing, parameters: &[VarId]) -> Result<Object> {
        let (main, ty) = (parameters[0], self.sema.variable(symbol)?.ty);
        let (parameters, dynamic_type) = match parameters {
            [rest @ .., hash] if ty.is_polymorphic() && passing != Passing::Holder => {
                (rest, Some(self.unit.value(*hash)))
            }
            _ => (parameters, None),
        };
        let object = match passing {
            Passing::Holder => self.held_object(symbol, main.into())?,
            _ if self.unit.vars[main].is_array() => self.received_array(symbol, passing, parameters)?,
            _ => Object { variable: Some(main), ..Object::scalar(ty, main.into()) },
        };
        let is_optional = self.sema.symbol(symbol).has(Attributes::OPTIONAL);
        Ok(Object {
            presence: is_optional.then(|| is_not_null(self.unit.address(main.into(), Access::Read))),
            dynamic_type,
            ..object
        })
    }

    /// Its bounds may depend on other dummies, so it is a variable of its own at the parameter's address.
    fn received_array(&mut self, symbol: SymbolId, passing: Passing, parameters: &[VarId]) -> Result<Object> {
        let variable = self.sema.variable(symbol)?;
        let mut numbers: Vec<Expr> = parameters[1..].iter().map(|&number| self.unit.value(number)).collect();
        let length = variable.ty.is_character().then(|| numbers.pop()).flatten();
        let length = constant_length(variable.ty).map(int).or(length);
        let mut dims = match passing {
            Passing::Bounded => numbers
                .chunks(3)
                .map(|parts| Dim { lower: parts[0].clone(), extent: None, stride: int(1) })
                .collect(),
            _ => self.declared_dims(symbol)?,
        };
        let parts = numbers.len() / dims.len().max(1);
        for (dim, numbers) in dims.iter_mut().zip(numbers.chunks(parts.max(1))) {
            (dim.extent, dim.stride) = (Some(numbers[parts - 2].clone()), numbers[parts - 1].clone());
        }
        if variable.shape == Shape::AssumedSize
            && let Some(last) = dims.last_mut()
        {
            last.extent = None;
        }
        let (var, object) =
            self.new_object(self.name(symbol), variable.ty, dims, length, Storage::Indirect)?;
        self.describe_variable(var, symbol);
        let access = if self.sema.symbol(symbol).is_intent_in() { Access::Read } else { Access::ReadWrite };
        self.emit(StmtKind::Declare(var, Some(self.unit.address(parameters[0].into(), access))));
        Ok(Object {
            spacing: if passing == Passing::Address { Spacing::Dense } else { Spacing::Unknown },
            ..object
        })
    }

    pub(in crate::device) fn global(&mut self, symbol: SymbolId) -> Result<Object> {
        let (facts, ty) = (self.sema.symbol(symbol), self.sema.variable(symbol)?.ty);
        let link_name = self
            .sema
            .link_name(symbol)
            .filter(|_| !facts.has(Attributes::EQUIVALENCE | Attributes::CRAY_POINTEE));
        let link_name = link_name
            .ok_or_else(|| self.unsupported(format!("`{}`, which shares its storage,", facts.name)))?;
        let offset = if facts.common.is_some() { self.sema.offset(symbol)? } else { 0 };
        let storage = Storage::Global { symbol: link_name, offset, is_common: facts.common.is_some() };
        if self.is_held(symbol) {
            return Ok(self.holder_variable(symbol, storage)?.1);
        }
        let (dims, length) = (self.declared_dims(symbol)?, self.declared_length(symbol)?);
        let (var, object) = self.new_object(&facts.name, ty, dims, length, storage)?;
        self.describe_variable(var, symbol);
        Ok(object)
    }
}

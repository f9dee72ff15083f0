//! The IR variable for a path, with the bounds and strides that the host gives.

use oxacc_fortran_sema::{self as sema, Attributes, Result, Shape, SymbolId, SymbolKind, Type};
use oxacc_ir::{self as ir, Dim, Expr, HostPointer, HostVar, Storage};

use super::Capture;
use crate::device::index::{self, int};
use crate::device::object::{Holder, Object, Spacing};
use crate::device::{Lowerer, Operand, Path, Property};

impl Lowerer<'_> {
    /// The number of the path's capture in the site.
    pub(super) fn capture_path(&mut self, path: Path) -> Result<usize> {
        self.capture_with(path, None)
    }

    /// A whole variable, with the host's dimensions unless others are given.
    pub(in crate::device) fn capture_whole(
        &mut self,
        symbol: SymbolId,
        dims: Option<Vec<Dim>>,
    ) -> Result<Object> {
        let path = Path(vec![self.first_step(symbol)?]);
        self.capture_with(path, dims).map(|number| self.site().captures[number].object.clone())
    }

    /// A scalar of the inserted code, whose address is what some Fortran text gives.
    pub(in crate::device) fn outside_scalar(
        &mut self,
        name: &str,
        ty: Type,
        address: &str,
        is_on_device: bool,
    ) -> Result<(ir::VarId, Object)> {
        let pointer = self.stored_type(ty)?.pointer();
        let host = HostVar {
            address: self.operand(Operand::Integer(address.to_owned()), pointer),
            pointer: None,
            element_bytes: None,
            is_aggregate: false,
            visible_clause: where_it_is(is_on_device),
            is_read_by_host: true,
            is_global: false,
            identity: self.host_uses.identity(Vec::new()),
        };
        self.new_object(name, ty, Vec::new(), None, Storage::Host(Box::new(host)))
    }

    /// Each host variable of the site, with the variable that its path starts from.
    pub(in crate::device) fn captured_roots(&mut self) -> Vec<(ir::VarId, SymbolId)> {
        self.site().captures.iter().map(|capture| (capture.var, capture.path.root())).collect()
    }

    fn capture_with(&mut self, path: Path, dims: Option<Vec<Dim>>) -> Result<usize> {
        if let Some(&number) = self.site().capture_numbers.get(&path) {
            return Ok(number);
        }
        let (symbol, variable) = (path.last(), self.sema.variable(path.last())?);
        if variable.shape == Shape::AssumedRank && (self.is_held(symbol) || variable.ty.is_polymorphic()) {
            return Err(self.unsupported(format!("the assumed-rank array `{}`", path.text())));
        }
        let is_dense = self.is_dense(symbol)?;
        let dims = dims.map_or_else(|| self.host_dims(&path, is_dense), Ok)?;
        let length = self.host_length(&path, variable.ty);
        let storage = Storage::Host(Box::new(self.host_variable(&path, variable)?));
        let (var, mut object) = self.new_object(&path.text(), variable.ty, dims, length, storage)?;
        self.describe_variable(var, symbol);
        self.unit.vars[var].aliasing = self.path_aliasing(&path);
        object.spacing = if is_dense { Spacing::Dense } else { Spacing::Unknown };
        object.holder = self.is_held(symbol).then(|| Holder::Host(path.clone()).into());
        if variable.ty.is_polymorphic() {
            let hash = self.property(&path, Property::DynamicType);
            object.dynamic_type = Some(self.site_value(&path, "dynamic_type", hash));
        }
        if self.sema.symbol(symbol).has(Attributes::OPTIONAL) {
            object.presence = Some(self.host_flag(&path, Property::IsPresent, "is_present"));
        }
        let site = self.site();
        site.capture_numbers.insert(path.clone(), site.captures.len());
        site.captures.push(Capture { path, var, object });
        Ok(site.captures.len() - 1)
    }

    /// Lets data clauses attach the capture, if the host reaches it through a descriptor or pointer.
    pub(super) fn add_host_pointer(&mut self, number: usize) -> Result<()> {
        let Capture { path, var, .. } = &self.site().captures[number];
        let (path, var) = (path.clone(), *var);
        if !self.is_held(path.last()) {
            return Ok(());
        }
        let bytes = match self.sema.variable(path.last())?.rank {
            0 => 8,
            rank => sema::descriptor::size(rank),
        };
        let address = self.operand(Operand::Of(path, Property::PointerAddress), ir::Type::Void.pointer());
        if let Storage::Host(host) = &mut self.unit.vars[var].storage {
            host.pointer = Some(HostPointer { address, bytes });
        }
        Ok(())
    }

    fn host_variable(&mut self, path: &Path, variable: sema::Variable) -> Result<HostVar> {
        let pointer = self.stored_type(variable.ty)?.pointer();
        let is_plain = variable.rank == 0 && (variable.ty.is_numeric() || variable.ty.is_logical());
        let is_component = matches!(self.sema.symbol(path.last()).kind, SymbolKind::Component(_));
        Ok(HostVar {
            address: self.operand(Operand::Of(path.clone(), Property::Address), pointer),
            pointer: None,
            element_bytes: variable.ty.is_polymorphic().then(|| self.property(path, Property::DynamicBytes)),
            is_aggregate: !is_plain || is_component || self.is_held(path.last()),
            visible_clause: where_it_is(self.sema.residence(path.symbols()).is_on_device()),
            is_read_by_host: true,
            is_global: false,
            identity: self.host_uses.identity(self.origin(&path.symbols())),
        })
    }

    /// A `contiguous` dummy is not dense, because the host half takes that attribute off.
    fn is_dense(&self, symbol: SymbolId) -> Result<bool> {
        let (facts, variable) = (self.sema.symbol(symbol), self.sema.variable(symbol)?);
        if let Some(selector) = self.selector_of(symbol) {
            let last = selector.last();
            let is_whole =
                last.subscripts.is_empty() && self.sema.variable(last.symbol)?.rank == variable.rank;
            return Ok(variable.rank == 0
                || (is_whole && selector.suffix.is_none() && self.is_dense(last.symbol)?));
        }
        Ok(match variable.shape {
            Shape::Scalar => true,
            _ if variable.ty.is_polymorphic() => false,
            Shape::Deferred if facts.has(Attributes::CONTIGUOUS) => !facts.has(Attributes::DUMMY),
            Shape::Deferred => facts.has(Attributes::ALLOCATABLE),
            shape => shape != Shape::AssumedShape,
        })
    }

    fn host_dims(&mut self, path: &Path, is_dense: bool) -> Result<Vec<Dim>> {
        if self.sema.variable(path.last())?.shape == Shape::AssumedRank {
            let size = self.property(path, Property::Extent(0));
            return Ok(Dim::dense([(int(1), self.site_value(path, "size", size))]));
        }
        let (mut dims, mut dense_stride) = (Vec::new(), int(1));
        for dimension in 0..self.sema.variable(path.last())?.rank {
            let (lower, extent) = self.host_bounds(path, dimension)?;
            let stride = if is_dense {
                dense_stride.clone()
            } else {
                self.property(path, Property::Stride(dimension))
            };
            dense_stride = index::times(&dense_stride, extent.as_ref().unwrap_or(&int(1)));
            let mut named = |what, value| self.site_value(path, &format!("{what}{}", dimension + 1), value);
            let lower = named("lbound", lower);
            dims.push(Dim {
                lower,
                extent: extent.map(|extent| named("extent", extent)),
                stride: named("stride", stride),
            });
        }
        Ok(dims)
    }

    /// Host expressions for the lower bound and the extent.
    fn host_bounds(&mut self, path: &Path, dimension: u8) -> Result<(Expr, Option<Expr>)> {
        let (facts, variable) = (self.sema.symbol(path.last()), self.sema.variable(path.last())?);
        let declared = match facts.has(Attributes::ASSOCIATE) {
            true => None,
            false => self.sema.bounds(path.last())?.get(usize::from(dimension)),
        };
        let (first, last) =
            declared.map_or((None, None), |bounds| (bounds.lower.as_ref(), bounds.upper.as_ref()));
        let (lower, upper) = (first.and_then(sema::Expr::as_integer), last.and_then(sema::Expr::as_integer));
        if let (Some(lower), Some(upper)) = (lower, upper) {
            return Ok((int(lower), Some(int((upper - lower + 1).max(0)))));
        }
        // Bounds are evaluated on entry to their scope, so the same text has the same value.
        let text = |bound: &sema::Expr| match bound.as_integer() {
            Some(value) => value.to_string().into_bytes(),
            None => self.file.text(bound.span).to_ascii_lowercase(),
        };
        let is_shareable = !facts.has(Attributes::OPTIONAL | Attributes::CRAY_POINTEE);
        let key = facts
            .scope
            .filter(|_| is_shareable)
            .zip(first.zip(last).map(|(first, last)| [text(first), text(last)]));
        let key = key.filter(|(_, texts)| texts.iter().all(|text| !text.is_empty()));
        if let Some((lower, extent)) = key.as_ref().and_then(|key| self.site().declared_bounds.get(key)) {
            return Ok((lower.clone(), Some(extent.clone())));
        }
        let lower = lower.map_or_else(|| self.property(path, Property::Lower(dimension)), int);
        if variable.shape == Shape::AssumedSize && dimension + 1 == variable.rank {
            return Ok((lower, None));
        }
        let extent = self.property(path, Property::Extent(dimension));
        self.site().declared_bounds.extend(key.map(|key| (key, (lower.clone(), extent.clone()))));
        Ok((lower, Some(extent)))
    }

    fn host_length(&mut self, path: &Path, ty: Type) -> Option<Expr> {
        let Type::Character { length, .. } = ty else { return None };
        let length =
            length.map_or_else(|| self.property(path, Property::Length), |length| int(length.into()));
        Some(self.site_value(path, "length", length))
    }

    fn property(&mut self, path: &Path, property: Property) -> Expr {
        self.operand(Operand::Of(path.clone(), property), ir::Type::I64)
    }

    /// The object of a path that a clause names.
    pub(super) fn clause_object(&mut self, path: Path) -> Result<(ir::VarId, Object)> {
        let number = self.capture_path(path)?;
        self.add_host_pointer(number)?;
        let Capture { var, object, .. } = &self.site().captures[number];
        Ok((*var, object.clone()))
    }
}

fn where_it_is(is_on_device: bool) -> ir::VisibleClause {
    if is_on_device { ir::VisibleClause::DeviceMemory } else { ir::VisibleClause::None }
}

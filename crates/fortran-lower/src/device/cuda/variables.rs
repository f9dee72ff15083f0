//! The built-in variables, shared memory, a kernel's dummies, and the device data of modules.

use oxacc_fortran_sema::{Attributes, Residence, Result, Shape, SymbolId};
use oxacc_ir::{self as ir, Access, Dim, Expr, ExprKind, StmtKind, Storage, VarId};

use crate::device::builder::library;
use crate::device::index::{self, int};
use crate::device::object::Object;
use crate::device::{Lowerer, Path};

/// Each with the primitive that gives it, and what Fortran counts it from.
const COORDINATES: [(&str, &str, i64); 4] = [
    ("threadidx", "ox_thread_index", 1),
    ("blockidx", "ox_block_index", 1),
    ("blockdim", "ox_block_size", 0),
    ("griddim", "ox_grid_size", 0),
];

/// Makes a variable's object, and writes what declares it.
type Declarer<'a> = fn(&mut Lowerer<'a>, SymbolId) -> Result<Object>;

impl<'a> Lowerer<'a> {
    /// `None` for a variable that OpenACC's rules serve.
    pub(in crate::device) fn cuda_declarer(&self, symbol: SymbolId) -> Option<Declarer<'a>> {
        let (facts, attributes) = (self.sema.symbol(symbol), self.sema.cuda_attributes(symbol));
        let is_in_memory =
            attributes.intersects(Attributes::DEVICE | Attributes::CONSTANT | Attributes::MANAGED);
        let is_kernel = self.frame.cuda.is_kernel;
        Some(match facts.module {
            _ if self.sema.is_cuda_built_in(symbol) => Self::coordinates,
            _ if attributes.contains(Attributes::SHARED) => Self::shared,
            Some(_) if self.frame.routine.is_some() && is_in_memory && !self.is_held(symbol) => {
                Self::fixed_global
            }
            Some(_) if is_kernel && self.sema.device_facts(symbol).declare.is_some() => Self::global,
            None if is_kernel && facts.common.is_some() => Self::common_member,
            None if is_kernel && facts.has(Attributes::DUMMY) => Self::kernel_dummy,
            _ => return None,
        })
    }

    /// Whether the host may look into the path's object to find a component.
    pub(in crate::device) fn is_open_to_host(&self, path: &Path) -> bool {
        !self.sema.residence(path.symbols()).is_on_device()
    }

    /// A kernel takes nothing from the host but its `value` dummies.
    pub(in crate::device) fn check_kernel_capture(&self, path: &Path) -> Result<()> {
        let is_value = self.sema.symbol(path.root()).has(Attributes::VALUE);
        match self.sema.residence(path.symbols()) {
            Residence::Host | Residence::Pinned if self.frame.cuda.is_kernel && !is_value => {
                let error = self.error(format!("a kernel cannot use the host's `{}`", path.text()));
                Err(error.with_help(
                    "give it the `device`, `constant` or `managed` attribute, or pass it as an argument",
                ))
            }
            _ => Ok(()),
        }
    }

    fn coordinates(&mut self, symbol: SymbolId) -> Result<Object> {
        let (name, ty) = (self.name(symbol), self.sema.variable(symbol)?.ty);
        let (_, primitive, origin) =
            COORDINATES.into_iter().find(|it| it.0 == name).unwrap_or(COORDINATES[0]);
        let along = |axis| library(primitive, vec![Expr::int(axis, ir::Type::I32)], ir::Type::I32) + origin;
        let (var, object) = self.new_object(name, ty, Vec::new(), None, Storage::Local)?;
        let kind = ExprKind::Compose((0..3).map(along).collect());
        self.emit(StmtKind::Declare(var, Some(Expr { kind, ty: self.unit.vars[var].ty.clone() })));
        if name == COORDINATES[0].0 {
            self.frame.cuda.thread_index = Some(var);
        }
        Ok(object)
    }

    /// The device works out explicit bounds, because they may depend on device data.
    fn kernel_dummy(&mut self, symbol: SymbolId) -> Result<Object> {
        let variable = self.sema.variable(symbol)?;
        if variable.rank > 0 && self.sema.symbol(symbol).has(Attributes::VALUE) {
            return Err(self.unsupported(format!("the array `{}` with `value`", self.name(symbol))));
        }
        let is_explicit = matches!(variable.shape, Shape::Explicit | Shape::AssumedSize);
        let dims = is_explicit.then(|| self.declared_dims(symbol)).transpose()?;
        self.capture_whole(symbol, dims)
    }

    fn common_member(&mut self, symbol: SymbolId) -> Result<Object> {
        match self.sema.device_facts(symbol).declare {
            Some(_) => self.global(symbol),
            None => Err(self
                .error(format!("a kernel cannot use `{}`, which is in a common block", self.name(symbol)))),
        }
    }

    /// To gfortran it is allocatable, so its symbol holds its address.
    fn fixed_global(&mut self, symbol: SymbolId) -> Result<Object> {
        let (name, ty) = (self.name(symbol), self.sema.variable(symbol)?.ty);
        let storage = Storage::Global {
            symbol: self.sema.link_name(symbol).unwrap_or_default(),
            offset: 0,
            is_common: false,
        };
        let pointer = ir::Var::new(
            format!("{name}_address"),
            self.stored_type(ty)?.pointer(),
            storage,
            self.frame.span,
        );
        let (pointer, dims) = (self.unit.vars.push(pointer), self.declared_dims(symbol)?);
        let is_constant = self.sema.cuda_attributes(symbol).contains(Attributes::CONSTANT);
        let first = ir::Place::from(pointer).then(ir::Projection::Element(int(0)));
        let address = self.unit.address(first, if is_constant { Access::Read } else { Access::ReadWrite });
        let (var, object) = self.variable_at(symbol, dims, address)?;
        self.unit.vars[var].aliasing = ir::Aliasing::Pointer;
        Ok(object)
    }

    /// One of fixed size has memory of its own. The others lie in the launch's dynamic shared memory.
    fn shared(&mut self, symbol: SymbolId) -> Result<Object> {
        if self.sema.symbol(symbol).has(Attributes::DUMMY) {
            return match self.frame.routine {
                Some(_) => self.routine_variable(symbol),
                None => {
                    Err(self.error(format!("a kernel's dummy `{}` cannot be `shared`", self.name(symbol))))
                }
            };
        }
        if self.is_held(symbol) || self.sema.symbol(symbol).has(Attributes::INITIALISED | Attributes::DATA) {
            let name = self.name(symbol);
            return Err(
                self.error(format!("the shared `{name}` cannot be allocatable, a pointer or initialised"))
            );
        }
        let dims = self.declared_dims(symbol)?;
        let address = match self.sema.constant_bounds(symbol) {
            Some(_) => {
                let bytes = self.sema.storage_layout(symbol)?.size.max(1);
                let name = Expr::verbatim(self.name(symbol).replace('$', "_"), ir::Type::Void);
                library("OX_SHARED_MEMORY", vec![name, int(bytes as i64)], ir::Type::Void.pointer())
            }
            None => {
                library("ox_dynamic_shared", Vec::new(), ir::Type::Void.pointer())
                    .cast(ir::Type::I8.pointer())
                    + self.dynamic_offset(symbol)?
            }
        };
        let (var, object) = self.variable_at(symbol, dims, address)?;
        if self.sema.variable(symbol)?.shape == Shape::AssumedSize {
            self.unit.vars[var].aliasing = ir::Aliasing::Pointer;
        }
        self.frame.cuda.shared.insert(var);
        Ok(object)
    }

    /// Automatic arrays follow one another in order, and all that are of assumed size start after those.
    fn dynamic_offset(&mut self, symbol: SymbolId) -> Result<Expr> {
        let sema = self.sema;
        let is_automatic = |id: SymbolId| {
            sema.symbol(id).attributes & (Attributes::SHARED | Attributes::DUMMY) == Attributes::SHARED
                && sema.variable(id).is_ok_and(|variable| variable.shape == Shape::Explicit)
                && sema.constant_bounds(id).is_none()
        };
        let declared = sema.symbol(symbol).scope.map_or(&[][..], |scope| &sema.scope(scope).symbols);
        let earlier = declared.iter().copied().filter(|&id| is_automatic(id)).take_while(|&id| id != symbol);
        let mut offset = int(0);
        for id in earlier.chain([symbol]) {
            let alignment = sema.layout(sema.variable(id)?.ty)?.align.max(1) as i64;
            offset = (offset + (alignment - 1)) / alignment * alignment;
            if let Some(object) = (id != symbol).then(|| self.device_variable(id)).transpose()?.flatten() {
                offset = index::plus(&offset, &self.object_bytes(&object)?);
            }
        }
        Ok(offset)
    }

    fn variable_at(&mut self, symbol: SymbolId, dims: Vec<Dim>, address: Expr) -> Result<(VarId, Object)> {
        let (ty, length) = (self.sema.variable(symbol)?.ty, self.declared_length(symbol)?);
        let (var, object) = self.new_object(self.name(symbol), ty, dims, length, Storage::Indirect)?;
        self.describe_variable(var, symbol);
        self.emit(StmtKind::Declare(var, Some(address)));
        Ok((var, object))
    }
}

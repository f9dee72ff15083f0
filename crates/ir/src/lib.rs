//! What offloaded code means, in any language.
//!
//! A front end turns one source file into a [`Unit`]: a [`Site`] for each directive that the host
//! executes, and a [`Function`] for each routine. Nothing here says how a loop is scheduled.

mod display;
mod expr;
mod shift;
mod site;
mod stmt;
mod types;
mod var;
pub mod visit;

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, entity_impl};
use oxacc_source::Span;

pub use expr::*;
pub use shift::Shift;
pub use site::*;
pub use stmt::*;
pub use types::*;
pub use var::*;

#[derive(Clone, Debug)]
pub struct Unit {
    pub language: Language,
    /// Lower-case letters, digits and `_` that tell this unit's symbols from those of other files.
    pub name: String,
    /// C text that declares what the unit's [`Callee::Library`] calls name, beyond the device support header.
    pub prelude: String,
    /// The linker's names of host procedures, without arguments, that run before the program does.
    pub startup: Vec<String>,
    pub structs: PrimaryMap<StructId, Struct>,
    pub vars: PrimaryMap<VarId, Var>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub sites: PrimaryMap<SiteId, Site>,
    /// For the compute sites whose code could move to that of a later one.
    pub neighbours: BTreeMap<SiteId, Neighbour>,
    loops: PrimaryMap<LoopId, ()>,
    labels: PrimaryMap<LabelId, ()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Fortran,
    C,
    Cxx,
}

/// A procedure that device code calls, or that other files' device code may call.
///
/// A C or C++ function needs an entry only if it is a gang, worker or vector routine or holds
/// directives. Device code calls any other as it stands, from a [`Verbatim`] expression.
#[derive(Clone, Debug)]
pub struct Function {
    /// As the user knows it.
    pub name: String,
    /// The linker's name for the device version. It differs from that of the host version.
    pub symbol: String,
    /// Whether other files can call it.
    pub is_public: bool,
    /// [`Storage::Local`] for a value and [`Storage::Indirect`] for an address.
    pub parameters: Vec<VarId>,
    pub result: Type,
    /// The outermost level of parallelism that it may use; `None` for `seq`.
    pub level: Option<Level>,
    /// Whether it is known to change nothing but what its arguments point to.
    pub is_pure: bool,
    /// `None` if another file defines it.
    pub body: Option<Vec<Stmt>>,
    pub span: Span,
}

macro_rules! entities {
    ($($name:ident $prefix:literal),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}
entities!(StructId "struct", VarId "var", FunctionId "function", SiteId "site", LoopId "loop", LabelId "label");

impl Unit {
    pub fn new(language: Language) -> Unit {
        Unit {
            language,
            name: String::new(),
            prelude: String::new(),
            startup: Vec::new(),
            structs: PrimaryMap::new(),
            vars: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            sites: PrimaryMap::new(),
            neighbours: BTreeMap::new(),
            loops: PrimaryMap::new(),
            labels: PrimaryMap::new(),
        }
    }

    pub fn new_loop(&mut self) -> LoopId {
        self.loops.push(())
    }

    pub fn new_label(&mut self) -> LabelId {
        self.labels.push(())
    }

    /// A scalar of device code, which a [`StmtKind::Declare`] must bring into scope.
    pub fn new_local(&mut self, name: impl Into<String>, ty: Type, span: Span) -> VarId {
        self.vars.push(Var::new(name, ty, Storage::Local, span))
    }

    /// The value of a scalar variable.
    pub fn value(&self, var: VarId) -> Expr {
        Expr::load(var.into(), self.vars[var].ty.clone())
    }

    pub fn load(&self, place: Place) -> Expr {
        let ty = self.type_of(&place);
        Expr::load(place, ty)
    }

    pub fn address(&self, place: Place, access: Access) -> Expr {
        Expr { ty: self.type_of(&place).pointer(), kind: ExprKind::Address(place, access) }
    }

    /// The type of a place; of its elements, for a whole array.
    pub fn type_of(&self, place: &Place) -> Type {
        let step = |ty: &Type, projection: &Projection| match (projection, ty) {
            (Projection::Field(owner, index), _) => self.structs[*owner].fields[*index].ty.clone(),
            (Projection::Member(_, ty), _) => ty.clone(),
            (Projection::Element(_), Type::Pointer(element) | Type::Array(element, _)) => (**element).clone(),
            (Projection::Element(_), _) => Type::Opaque(String::new()),
        };
        place.path.iter().fold(self.vars[place.var].ty.clone(), |ty, projection| step(&ty, projection))
    }

    /// Bytes in a value of the type, unless only the C compiler knows.
    pub fn size_of(&self, ty: &Type) -> Option<u64> {
        match ty {
            Type::Void | Type::Opaque(_) => None,
            Type::Bool => Some(1),
            Type::Int { bytes, .. } | Type::Real(bytes) => Some(u64::from(*bytes)),
            Type::Complex(part) => Some(2 * u64::from(*part)),
            Type::Pointer(_) => Some(8),
            Type::Array(element, length) => Some(self.size_of(element)? * length),
            Type::Struct(id) => Some(self.structs[*id].bytes),
        }
    }
}

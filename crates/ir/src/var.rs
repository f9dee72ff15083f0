use oxacc_source::Span;

use crate::{Expr, Type};

#[derive(Clone, Debug)]
pub struct Var {
    /// As the user would write it: `mass`, `v%east`, `this->n`. It need not be unique.
    pub name: String,
    /// The type of the elements, for an array.
    pub ty: Type,
    /// The C or C++ spelling of `ty`, where `ty` alone would lose it (`long long`, `char`, an enum, `const`).
    pub spelling: Option<String>,
    /// Empty for a scalar. The dimension that is first in Fortran and last in C comes first.
    /// A captured C pointer is an array with no extent in its last dimension.
    pub dims: Vec<Dim>,
    pub storage: Storage,
    /// Whether another name may reach the same memory: a Fortran pointer, target or equivalence, or a
    /// C pointer or reference without `restrict`.
    pub aliasing: Aliasing,
    pub is_volatile: bool,
    pub typing: Typing,
    pub span: Span,
}

/// Where a variable's type comes from. The host can name only the first kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    Named,
    /// From its initialiser. Its declaration defines its spelling, if it has one.
    Deduced,
    /// From the deduced variable that it is a copy of.
    Borrowed,
}

/// The element with subscripts `s` lies `Σ (s - lower) * stride` elements past the variable's address.
///
/// Each expression is pure, and keeps its value while the variable is in scope. Those of a host
/// variable use only constants and [`Storage::Value`] variables. Arrays known to share a bound or stride
/// should share the variable, and a stride known to be 1 must be the constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dim {
    pub lower: Expr,
    pub extent: Option<Expr>,
    pub stride: Expr,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// A variable of the host program, or a part of one that stays the same throughout a site
    /// (`mesh(p)%cell`). It belongs to that one site.
    Host(Box<HostVar>),
    /// A scalar that a host expression gives when its site begins: a bound, a stride, the result of
    /// `present`. It is never written and never mapped.
    Value(Expr),
    /// Declared in device code, or a parameter passed by value. A local array is dense.
    Local,
    /// Memory at an address that the caller gives, or the initialiser of its declaration.
    Indirect,
    /// A module variable or part of a common block, as a routine sees it. Regions capture these as `Host`.
    Global { symbol: String, offset: u64, is_common: bool },
    /// A named constant, with its elements in order.
    Constant(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aliasing {
    /// No other name reaches it.
    #[default]
    None,
    /// A pointer may reach it.
    Target,
    /// It may overlap any target or other pointer.
    Pointer,
}

#[derive(Clone, Debug)]
pub struct HostVar {
    /// A host expression for the address of the element at the lower bounds. It is null for something
    /// absent, unallocated or not associated, and data clauses then do nothing.
    pub address: Expr,
    /// The pointer or descriptor through which the host reaches it. Data clauses attach and detach this.
    pub pointer: Option<HostPointer>,
    /// A host expression for the bytes in each element, if its dynamic type may be larger than the declared one.
    pub element_bytes: Option<Expr>,
    /// False for the plain scalars that `parallel` and `serial` make firstprivate. True for arrays,
    /// composites, components, and allocatable or pointer scalars.
    pub is_aggregate: bool,
    pub visible_clause: VisibleClause,
    /// Whether anything outside this file's compute regions may read what a region leaves in it.
    pub is_read_by_host: bool,
    /// Whether a routine may name it: as a global variable, with `declare` or without, or as a lambda does.
    pub is_global: bool,
    /// The same for all captures of one variable or part in a unit.
    pub identity: u32,
}

/// Its first eight bytes are the address of the data.
#[derive(Clone, Debug)]
pub struct HostPointer {
    pub address: Expr,
    pub bytes: u64,
}

/// What an enclosing `data` construct or a `declare` directive says of a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VisibleClause {
    #[default]
    None,
    Data,
    DevicePointer,
    /// CUDA Fortran has put it there, even if it is a scalar.
    DeviceMemory,
}

impl Var {
    /// A scalar that nothing aliases.
    pub fn new(name: impl Into<String>, ty: Type, storage: Storage, span: Span) -> Var {
        let (spelling, dims, aliasing) = (None, Vec::new(), Aliasing::None);
        Var {
            name: name.into(),
            ty,
            spelling,
            dims,
            storage,
            aliasing,
            is_volatile: false,
            typing: Typing::Named,
            span,
        }
    }

    pub fn is_array(&self) -> bool {
        !self.dims.is_empty()
    }

    pub fn host(&self) -> Option<&HostVar> {
        match &self.storage {
            Storage::Host(host) => Some(host),
            _ => None,
        }
    }

    /// How many elements it has, unless an extent is unknown.
    pub fn element_count(&self) -> Option<Expr> {
        self.dims.iter().try_fold(Expr::int(1, Type::I64), |count, dim| Some(count * dim.extent.clone()?))
    }
}

impl Typing {
    pub fn of_copy(self) -> Typing {
        if self == Typing::Named { Typing::Named } else { Typing::Borrowed }
    }
}

impl Dim {
    /// Dimensions with no gaps, from each one's lower bound and extent. No extent is negative.
    pub fn dense(bounds: impl IntoIterator<Item = (Expr, Expr)>) -> Vec<Dim> {
        let mut next = Expr::int(1, Type::I64);
        let dim = |(lower, extent): (Expr, Expr)| {
            let stride = next.clone();
            next = stride.clone() * extent.clone();
            Dim { lower, extent: Some(extent), stride }
        };
        bounds.into_iter().map(dim).collect()
    }
}

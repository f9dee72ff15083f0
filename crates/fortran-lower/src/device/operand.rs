//! What host code must work out for a site, and pass to it.

use oxacc_fortran_sema::{SymbolId, Type};

/// One entry in a site's array of 64-bit integers. One that concerns a path is 0 if the path leads nowhere:
/// through something absent, unallocated or not associated, or through a subscript out of range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An integer expression of any kind, as Fortran text.
    Integer(String),
    /// A logical expression of any kind, as Fortran text: 1 for true and 0 for false.
    Logical(String),
    /// A place for the site to leave a result.
    Result,
    Of(Path, Property),
}

/// Dimensions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Of the scalar, or of the element at the lower bounds. It is 0 for an empty array.
    Address,
    Lower(u8),
    /// Never asked of an assumed size. An assumed rank counts as one dimension of all its elements.
    Extent(u8),
    /// In elements of the declared type. Host code stops with a message if that is not a whole number.
    /// It may be anything where the extent is less than 2.
    Stride(u8),
    /// The address of the descriptor or pointer itself, whether or not it refers to anything.
    PointerAddress,
    /// 1 if the dummy is present, whether or not it refers to anything.
    IsPresent,
    /// 1 if it is allocated or associated.
    IsAllocated,
    /// Characters in a string.
    Length,
    /// gfortran's hash of a polymorphic object's dynamic type.
    DynamicType,
    /// In each element of a polymorphic object.
    DynamicBytes,
}

/// A variable, then each component: `mesh(p)%cell`. The last step has no subscripts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub symbol: SymbolId,
    /// As the site's scope knows it. Empty for a parent component that the text should pass over.
    pub name: String,
    /// Integer expressions, as Fortran text.
    pub subscripts: Vec<String>,
}

impl Operand {
    /// The expressions that host code evaluates for it.
    pub fn texts(&self) -> Vec<&String> {
        match self {
            Operand::Integer(text) | Operand::Logical(text) => vec![text],
            Operand::Of(path, _) => path.0.iter().flat_map(|step| &step.subscripts).collect(),
            Operand::Result => Vec::new(),
        }
    }
}

impl Path {
    /// The designator of the first `steps` steps, without the subscripts of the last of them.
    pub fn text_up_to(&self, steps: usize) -> String {
        let written = self.0[..steps].iter().enumerate().filter(|(_, step)| !step.name.is_empty());
        let text =
            |(position, step): (usize, &Step)| match step.subscripts.is_empty() || position + 1 == steps {
                true => step.name.clone(),
                false => format!("{}({})", step.name, step.subscripts.join(",")),
            };
        written.map(text).collect::<Vec<_>>().join("%")
    }

    pub fn text(&self) -> String {
        self.text_up_to(self.0.len())
    }

    pub fn symbols(&self) -> Vec<SymbolId> {
        self.0.iter().map(|step| step.symbol).collect()
    }

    pub fn root(&self) -> SymbolId {
        self.0[0].symbol
    }

    pub fn last(&self) -> SymbolId {
        self.0[self.0.len() - 1].symbol
    }
}

/// Fortran for the address of a scalar or an element.
pub fn address_of(scalar: &str, ty: Type) -> String {
    let is_intrinsic = ty.kind().is_some();
    format!("{}({scalar})", if is_intrinsic { "oxacc_at_intrinsic" } else { "oxacc_at" })
}

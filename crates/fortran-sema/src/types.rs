use std::fmt;

use cranelift_entity::entity_impl;
use oxacc_source::Span;

use crate::{Result, fail};

pub(crate) const INTEGER_KINDS: &[i64] = &[1, 2, 4, 8, 16];
pub(crate) const REAL_KINDS: &[i64] = &[4, 8, 10, 16];
pub(crate) const CHARACTER_KINDS: &[i64] = &[1, 4];

/// A derived type. See [`Sema::derived_type`](crate::Sema::derived_type).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

/// A type with its kind. Kinds are gfortran's: a size in bytes, and for `Complex` that of one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer(u8),
    Real(u8),
    Complex(u8),
    Logical(u8),
    /// The length is there when it is a constant.
    Character {
        kind: u8,
        length: Option<u32>,
    },
    Derived(TypeId),
    /// `class(t)`.
    Class(TypeId),
    /// `class(*)`.
    Unlimited,
    /// `type(*)`, and what has no type of its own: `null()`, or a subroutine passed as an argument.
    Assumed,
}

impl Type {
    pub fn kind(self) -> Option<u8> {
        match self {
            Type::Integer(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => Some(kind),
            Type::Character { kind, .. } => Some(kind),
            _ => None,
        }
    }

    /// The declared type of `type(t)` and `class(t)`.
    pub fn derived(self) -> Option<TypeId> {
        match self {
            Type::Derived(id) | Type::Class(id) => Some(id),
            _ => None,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_) | Type::Complex(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Integer(_))
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Type::Logical(_))
    }

    pub fn is_character(self) -> bool {
        matches!(self, Type::Character { .. })
    }

    pub fn is_polymorphic(self) -> bool {
        matches!(self, Type::Class(_) | Type::Unlimited)
    }

    /// The same type with another kind, which must be one that gfortran has.
    pub(crate) fn with_kind(self, kind: i64, span: Span) -> Result<Type> {
        let (ty, kinds) = match self {
            Type::Integer(_) => (Type::Integer(kind as u8), INTEGER_KINDS),
            Type::Logical(_) => (Type::Logical(kind as u8), INTEGER_KINDS),
            Type::Real(_) => (Type::Real(kind as u8), REAL_KINDS),
            Type::Complex(_) => (Type::Complex(kind as u8), REAL_KINDS),
            Type::Character { length, .. } => (Type::Character { kind: kind as u8, length }, CHARACTER_KINDS),
            _ => (self, &[][..]),
        };
        if kinds.contains(&kind) { Ok(ty) } else { fail(span, format!("this type has no kind {kind}")) }
    }

    /// The type in which an intrinsic operation on the two is carried out.
    pub fn common(self, other: Type) -> Option<Type> {
        use Type::{Character, Complex, Integer, Logical, Real};
        Some(match (self, other) {
            (Integer(a), Integer(b)) => Integer(a.max(b)),
            (Logical(a), Logical(b)) => Logical(a.max(b)),
            (Real(a), Real(b)) => Real(a.max(b)),
            (Complex(a), Complex(b) | Real(b)) | (Real(a), Complex(b)) => Complex(a.max(b)),
            (Integer(_), Real(_) | Complex(_)) => other,
            (Real(_) | Complex(_), Integer(_)) => self,
            (Character { kind, length }, Character { kind: other_kind, length: other })
                if kind == other_kind =>
            {
                Character { kind, length: length.zip(other).map(|(a, b)| a.max(b)) }
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Integer(kind) => write!(f, "integer({kind})"),
            Type::Real(kind) => write!(f, "real({kind})"),
            Type::Complex(kind) => write!(f, "complex({kind})"),
            Type::Logical(kind) => write!(f, "logical({kind})"),
            Type::Character { .. } => f.write_str("character"),
            Type::Derived(_) | Type::Class(_) => f.write_str("a derived type"),
            Type::Unlimited => f.write_str("class(*)"),
            Type::Assumed => f.write_str("type(*)"),
        }
    }
}

/// The kinds of what is declared or written without one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultKinds {
    /// Also that of `logical`. 8 under `-i8`.
    pub integer: u8,
    /// Also that of `complex`. 8 under `-r8`, which leaves `double precision` at 8.
    pub real: u8,
}

impl Default for DefaultKinds {
    fn default() -> DefaultKinds {
        DefaultKinds { integer: 4, real: 4 }
    }
}

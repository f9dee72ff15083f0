//! Clang's types as the IR's, and as text that kernels can use.

use std::collections::HashMap;
use std::fmt::Write;

use clang_sys::*;
use oxacc_ir::{Field, Language, Struct, StructId, Type};
use oxacc_source::words;

use crate::clang::{Cursor, Ty};
use crate::file::File;

/// The spelling of a type that has no name, or that only a template's arguments will tell.
pub const DEDUCED: &str = "auto";

#[derive(Default)]
pub struct Types {
    /// `None` for a record that is opaque to the IR.
    structs: HashMap<Cursor, Option<StructId>>,
    /// The tags of the file-scope copies of C records that only one function can name.
    copies: HashMap<Cursor, String>,
}

/// A type as an array of some element. A scalar has no extents.
pub struct Shape {
    pub holder: Holder,
    /// The outermost comes first.
    pub extents: Vec<Extent>,
    pub element: Ty,
}

/// How a variable holds its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// They are the variable itself.
    Itself,
    Pointer,
    /// An iterator of `std::vector`.
    Iterator,
    /// A `std::vector` or `std::span`.
    Container,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Known(u64),
    /// It depends on the running program or on a template's arguments.
    Variable,
    Unknown,
}

impl Shape {
    /// Sees only the language's own arrays.
    pub fn of_object(ty: Ty) -> Shape {
        let mut shape = Shape { holder: Holder::Itself, extents: Vec::new(), element: ty };
        while let Some(element) = shape.element.inner().filter(|_| shape.element.is_array()) {
            shape.extents.push(match shape.element.kind() {
                CXType_IncompleteArray => Extent::Unknown,
                _ => shape.element.resolved().array_length().map_or(Extent::Variable, Extent::Known),
            });
            shape.element = element;
        }
        shape
    }

    /// Also sees what pointers and the standard library's contiguous containers lead to.
    pub fn of_elements(ty: Ty) -> Shape {
        let argument = || ty.first_template_argument();
        let (holder, extent, element) = match ty.standard_class().as_deref() {
            _ if ty.is_pointer() => (Holder::Pointer, Extent::Unknown, ty.inner()),
            Some("__normal_iterator" | "__wrap_iter") => {
                (Holder::Iterator, Extent::Unknown, argument().and_then(Ty::inner))
            }
            Some("vector" | "span") => (
                Holder::Container,
                Extent::Variable,
                argument().filter(|element| element.kind() != CXType_Bool),
            ),
            Some("array") => {
                let length = standard_array_member(ty)
                    .and_then(|member| member.written_type().resolved().array_length());
                (Holder::Itself, length.map_or(Extent::Variable, Extent::Known), argument())
            }
            _ => return Shape::of_object(ty),
        };
        let Some(element) = element.filter(|element| !element.is_function()) else {
            return Shape::of_object(ty);
        };
        let mut shape = Shape::of_object(element);
        shape.extents.insert(0, extent);
        Shape { holder, ..shape }
    }
}

/// The array that is the one member of a `std::array`.
pub fn standard_array_member(ty: Ty) -> Option<Cursor> {
    let fields = (ty.is_record() && ty.standard_class()? == "array").then(|| ty.fields())?;
    fields.first().copied().filter(|field| field.written_type().is_array())
}

/// The IR's type for a number or a truth value.
pub fn number(ty: Ty) -> Option<Type> {
    let integer = |signed| {
        Some(Type::Int { bytes: u8::try_from(ty.size()?).ok().filter(|&bytes| bytes <= 8)?, signed })
    };
    match ty.kind() {
        CXType_Bool => Some(Type::Bool),
        CXType_Char_U..=CXType_ULongLong => integer(false),
        CXType_Char_S..=CXType_LongLong => integer(true),
        CXType_Float => Some(Type::Real(4)),
        CXType_Double => Some(Type::Real(8)),
        CXType_Complex => match number(ty.resolved().written_element())? {
            Type::Real(part) => Some(Type::Complex(part)),
            _ => None,
        },
        _ => None,
    }
}

impl File<'_> {
    /// C mixes enums with integers freely, and C++ does not.
    pub fn number(&self, ty: Ty) -> Option<Type> {
        match ty.kind() {
            CXType_Enum if self.unit.language == Language::C => number(ty.declaration()?.enum_integer_type()),
            _ => number(ty),
        }
    }

    pub fn lower_type(&mut self, ty: Ty) -> Type {
        let ty = ty.non_reference();
        if let Some(number) = self.number(ty) {
            return number;
        }
        match (ty.kind(), ty.inner()) {
            (CXType_Void, _) => Type::Void,
            (CXType_Pointer, Some(target)) if !target.is_function() => self.lower_type(target).pointer(),
            (CXType_ConstantArray, Some(element)) => {
                Type::Array(Box::new(self.lower_type(element)), ty.resolved().array_length().unwrap_or(0))
            }
            (CXType_Record, _) if let Some(id) = self.plain_struct(ty) => Type::Struct(id),
            _ => Type::Opaque(self.spell(ty).unwrap_or_else(|| DEDUCED.to_owned())),
        }
    }

    /// The type without its own qualifiers, such that a name can follow. `None` if kernels cannot name it.
    pub fn spell(&mut self, ty: Ty) -> Option<String> {
        let ty = ty.non_reference();
        let text = match (ty.kind(), ty.inner()) {
            _ if ty.is_variably_modified() => return None,
            (CXType_Pointer, Some(target)) => {
                let constness = if ty.leads_to_const() { " const" } else { "" };
                let volatility = if target.is_volatile() { " volatile" } else { "" };
                return Some(format!("{}{constness}{volatility} *", self.spell(target)?));
            }
            (CXType_ConstantArray, Some(element)) => {
                format!("{}[{}]", self.spell(element)?, ty.resolved().array_length()?)
            }
            _ if ty.is_dependent() => ty.unqualified().spelling(),
            (CXType_Enum, _) if self.unit.language == Language::C => {
                return self.spell(ty.declaration()?.enum_integer_type());
            }
            (CXType_Record, _) if let Some(copy) = self.record_copy(ty) => copy,
            _ => ty.canonical().unqualified().spelling().replace("(anonymous namespace)::", ""),
        };
        let is_unnamed =
            ["(lambda at", "(unnamed", "(anonymous", "type-parameter-", "<dependent type>", "function type>"]
                .iter()
                .any(|mark| text.contains(mark));
        if is_unnamed || text.is_empty() || words(&text).any(|word| word == DEDUCED) {
            return None;
        }
        Some(if text.contains(['(', '[']) { format!("__typeof__({text})") } else { text })
    }

    /// A struct whose every member is a named and public object of its own.
    fn plain_struct(&mut self, ty: Ty) -> Option<StructId> {
        let declaration = ty.declaration()?;
        if let Some(&known) = self.types.structs.get(&declaration) {
            return known;
        }
        // A pointer among its members finds this.
        self.types.structs.insert(declaration, None);
        let has_base =
            || declaration.children().iter().any(|child| child.kind() == CXCursor_CXXBaseSpecifier);
        let bytes = ty
            .size()
            .filter(|_| ty.is_plain_data() && declaration.kind() != CXCursor_UnionDecl && !has_base())?;
        let spelling = Some(self.spell(ty)?);
        let mut field = |field: Cursor| {
            let is_plain = field.is_public() && field.bit_width().is_none() && !is_anonymous(field);
            let offset = field.bit_offset().filter(|_| is_plain)? / 8;
            Some(Field {
                name: field.name(),
                ty: self.lower_type(field.written_type()),
                offset,
                target: None,
            })
        };
        let fields = ty.fields().into_iter().map(&mut field).collect::<Option<_>>()?;
        let id = self.unit.structs.push(Struct { name: declaration.name(), spelling, bytes, fields });
        self.types.structs.insert(declaration, Some(id));
        Some(id)
    }

    /// A C kernel stands outside its function, so a record that has no name there is defined again.
    fn record_copy(&mut self, ty: Ty) -> Option<String> {
        let declaration = ty.declaration().filter(|_| self.unit.language == Language::C)?;
        if !declaration.is_in_function() && !ty.resolved().spelling().contains('(') {
            return None;
        }
        if !self.types.copies.contains_key(&declaration) {
            let name = Some(declaration.name()).filter(|name| !name.contains('(')).unwrap_or_default();
            let tag = format!("{} ox_{name}_{}", keyword(declaration), self.new_number());
            self.types.copies.insert(declaration, tag.clone());
            let members = if ty.size().is_some() { self.record_body(ty)? } else { String::new() };
            self.declare_before_function(format!("{tag} {members};"));
        }
        self.types.copies.get(&declaration).cloned()
    }

    fn record_body(&mut self, ty: Ty) -> Option<String> {
        let mut text = "{ ".to_owned();
        for field in ty.fields() {
            let member = field.written_type();
            let _ = match (field.bit_width(), member.inner()) {
                _ if is_anonymous(field) => {
                    write!(text, "{} {}; ", keyword(member.declaration()?), self.record_body(member)?)
                }
                (Some(width), _) => write!(text, "{} {} : {width}; ", self.spell(member)?, field.name()),
                (_, Some(element)) if member.kind() == CXType_IncompleteArray => {
                    write!(text, "{} {}[]; ", self.spell(element)?, field.name())
                }
                _ => {
                    // The member gets its offset whatever packing or alignment the user asked for.
                    let offset = field.bit_offset()? / 8;
                    let alignment = (1 << offset.trailing_zeros().min(30)).min(ty.alignment());
                    let member = self.spell(member)?;
                    write!(text, "{member} {} __attribute__((packed, aligned({alignment}))); ", field.name())
                }
            };
        }
        Some(text + "}")
    }
}

pub fn is_anonymous(field: Cursor) -> bool {
    field.written_type().declaration().is_some_and(Cursor::is_anonymous_member)
}

fn keyword(record: Cursor) -> &'static str {
    if record.kind() == CXCursor_UnionDecl { "union" } else { "struct" }
}

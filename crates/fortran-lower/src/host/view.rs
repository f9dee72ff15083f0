//! A pointer with the type, bounds and strides of a variable, at an address of our choice.

use oxacc_fortran_sema::{Attributes, Shape, Symbol, Type, Variable};

use super::block::{Block, deferred_shape};
use super::operands::{OPERANDS, descriptor_address, slot};
use crate::device::{Operand, Path, Property};

/// What stands for the extent of an assumed size, so that a bounds check lets any subscript through.
const UNKNOWN_EXTENT: i32 = i32::MAX;

pub struct View {
    variable: Variable,
    type_text: String,
    type_code: u8,
    element_bytes: u64,
    /// The lower bound, extent and stride of each dimension.
    dimensions: Vec<[String; 3]>,
}

impl View {
    /// Asks for the operands that describe the variable. `None` if no such pointer can be declared.
    pub fn new(block: &Block, path: &Path, operands: &mut Vec<Operand>) -> Option<View> {
        let variable = block.sema.variable(path.last()).ok().filter(|it| it.shape != Shape::AssumedRank)?;
        let (type_text, type_code) = (block.type_text(variable.ty)?, type_code(variable.ty)?);
        let element_bytes = block.sema.layout(variable.ty).ok()?.size;
        let mut ask = |property| {
            operands.push(Operand::Of(path.clone(), property));
            slot(OPERANDS, operands.len() - 1)
        };
        let dimension = |dimension| {
            let is_unknown = variable.shape == Shape::AssumedSize && dimension + 1 == variable.rank;
            let extent =
                if is_unknown { UNKNOWN_EXTENT.to_string() } else { ask(Property::Extent(dimension)) };
            [ask(Property::Lower(dimension)), extent, ask(Property::Stride(dimension))]
        };
        let dimensions = (0..variable.rank).map(dimension).collect();
        Some(View { variable, type_text, type_code, element_bytes, dimensions })
    }

    /// Declares the pointer `name`, and the integer `name_address`. Returns the code that sets both from
    /// the operand at index `address`.
    pub fn declare(&self, block: &mut Block, name: &str, is_contiguous: bool, address: usize) -> String {
        let Variable { ty, rank, .. } = self.variable;
        let attributes = if is_contiguous && rank > 0 { "pointer, contiguous" } else { "pointer" };
        block.declare(format!("{}, {attributes} :: {name}{}", self.type_text, deferred_shape(rank)));
        block.declare(format!("integer(8) :: {name}_address, {name}_descriptor"));
        let dimensions: String = self.dimensions.iter().flatten().map(|value| format!(", {value}")).collect();
        let layout =
            format!("[integer(8) :: {}, {}, {rank}{dimensions}]", self.element_bytes, self.type_code);
        let mut aim = Block::new(block.sema, block.scope);
        aim.push(format!("{name}_address = {}", slot(OPERANDS, address)));
        descriptor_address(&mut aim, &format!("{name}_descriptor"), name, ty, "pointer", rank);
        aim.push(format!("call oxacc_aim({name}_descriptor, {name}_address, {layout})"));
        aim.take_statements()
    }

    /// The lower and upper bound of each dimension.
    pub fn bounds(&self) -> impl Iterator<Item = [String; 2]> {
        self.dimensions.iter().map(|[lower, extent, _]| [lower.clone(), format!("{lower} + {extent} - 1")])
    }

    /// Conditions that all hold if the elements have no gaps.
    pub fn contiguity(&self) -> impl Iterator<Item = String> {
        self.dimensions.iter().scan("1".to_owned(), |dense, [_, extent, stride]| {
            let condition = format!("({extent} < 2 .or. {stride} == {dense})");
            *dense += &format!("*{extent}");
            Some(condition)
        })
    }
}

pub fn may_have_gaps(symbol: &Symbol, variable: Variable) -> bool {
    variable.shape == Shape::AssumedShape
        || (variable.shape == Shape::Deferred && symbol.has(Attributes::POINTER))
}

/// The code that gfortran keeps in a descriptor.
fn type_code(ty: Type) -> Option<u8> {
    match ty {
        Type::Integer(_) => Some(1),
        Type::Logical(_) => Some(2),
        Type::Real(_) => Some(3),
        Type::Complex(_) => Some(4),
        Type::Derived(_) => Some(5),
        Type::Character { .. } => Some(6),
        Type::Class(_) | Type::Unlimited | Type::Assumed => None,
    }
}

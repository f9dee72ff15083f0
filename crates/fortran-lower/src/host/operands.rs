//! Fortran that evaluates a site's operands.
//!
//! An array is described by probing the addresses of its elements. Passing it whole to any one procedure
//! would copy some arrays, reset the bounds of others, and be refused for some types. Those that are spared all that
//! are passed, since gfortran takes long over the probes.

use std::collections::HashMap;

use oxacc_fortran_sema::{Attributes, Result, Shape, SymbolId, SymbolKind, Type, Variable};
use oxacc_fortran_syntax::ast;
use oxacc_source::{Location, Span};

use super::block::{Block, deferred_shape};
use crate::device::{Operand, Path, Property, Step, address_of};

/// The usual name for the array of operands.
pub const OPERANDS: &str = "oxacc_operands";

/// Declares `array` in the block, and fills it.
pub fn evaluate(block: &mut Block, array: &str, operands: &[Operand], location: Location) -> Result<()> {
    block.declare(format!("integer(8), target :: {array}({})", operands.len().max(1)));
    block.push(format!("{array} = 0"));
    let mut paths: Vec<(&Path, Vec<(usize, Property)>)> = Vec::new();
    let mut positions = HashMap::new();
    for (index, operand) in operands.iter().enumerate() {
        let slot = slot(array, index);
        match operand {
            Operand::Integer(text) => block.push(format!("{slot} = {text}")),
            Operand::Logical(text) => block.push(format!("if ({text}) {slot} = 1")),
            Operand::Result => {}
            Operand::Of(path, property) => {
                let position = *positions.entry(path).or_insert_with(|| {
                    paths.push((path, Vec::new()));
                    paths.len() - 1
                });
                paths[position].1.push((index, *property));
            }
        }
        if let Operand::Integer(text) | Operand::Logical(text) = operand {
            block.mention_text(text);
        }
    }
    paths
        .iter()
        .try_for_each(|(path, wanted)| Probe { block, array, wanted, location, open_guards: 0 }.path(path))
}

pub fn slot(array: &str, index: usize) -> String {
    format!("{array}({})", index + 1)
}

/// Declares the site's function in the block, and returns the statement that calls it.
pub fn call(block: &mut Block, symbol: &str, array: &str) -> String {
    let interface = if block.must_be_pure() { "oxacc_pure_site" } else { "oxacc_site" };
    block.declare(format!("procedure({interface}), bind(c, name='{symbol}') :: {array}_site"));
    format!("call {array}_site({array})")
}

/// Sets `slot` to the address of the descriptor of `name`, a whole variable with `attribute`. Only a
/// dummy of the very same type and rank receives that. Returns false if none can be declared.
pub fn descriptor_address(
    block: &mut Block,
    slot: &str,
    name: &str,
    ty: Type,
    attribute: &str,
    rank: u8,
) -> bool {
    let Some(type_text) = block.type_text(ty) else { return false };
    block.push("block\ninterface\npure integer(8) function oxacc_descriptor(oxacc_x)");
    if let Some(type_name) = ty.derived().and_then(|id| block.sema.visible_type_name(block.scope, id)) {
        block.push(format!("import :: {type_name}"));
    }
    let target = if attribute == "pointer" { "" } else { ", target" };
    block.push(format!("{type_text}, {attribute}{target}, intent(in) :: oxacc_x{}", deferred_shape(rank)));
    block.push(format!("end function\nend interface\n{slot} = oxacc_descriptor({name})\nend block"));
    true
}

/// Works out all that is wanted of one path, under the guards that make each step safe.
struct Probe<'a, 'b> {
    block: &'b mut Block<'a>,
    array: &'b str,
    /// Each with its index in the array.
    wanted: &'b [(usize, Property)],
    location: Location<'b>,
    open_guards: usize,
}

impl Probe<'_, '_> {
    fn path(mut self, path: &Path) -> Result<()> {
        self.block.mention_text(&path.text());
        if self.block.sema.symbol(path.root()).has(Attributes::OPTIONAL) {
            self.guard_by("present", &path.0[0].name);
        }
        self.set(Property::IsPresent, "1");
        let mut parent = String::new();
        for (position, step) in
            path.0[..path.0.len() - 1].iter().enumerate().filter(|(_, step)| !step.name.is_empty())
        {
            parent = self.enter(step, path.text_up_to(position + 1))?;
        }
        let name = path.text();
        let variable = self.block.sema.variable(path.last())?;
        if self.can_pass_descriptor(path, variable) {
            self.read_descriptor(&name, variable);
        } else {
            self.pointer_address(path.last(), &name, &parent)?;
            self.guard_allocation(path.last(), &name);
            self.set(Property::IsAllocated, "1");
            self.describe(path, &name, variable)?;
        }
        self.block.push("end if\n".repeat(self.open_guards));
        Ok(())
    }

    /// Guards the way through a step, and returns the scalar that it leads to.
    fn enter(&mut self, step: &Step, name: String) -> Result<String> {
        self.guard_allocation(step.symbol, &name);
        let is_assumed_size = self.block.sema.variable(step.symbol)?.shape == Shape::AssumedSize;
        for (dimension, subscript) in step.subscripts.iter().enumerate() {
            let lower = self.inquire("lbound", &name, dimension);
            self.guard(format!("({subscript}) >= {lower}"));
            if !is_assumed_size || dimension + 1 < step.subscripts.len() {
                let upper = self.inquire("ubound", &name, dimension);
                self.guard(format!("({subscript}) <= {upper}"));
            }
        }
        Ok(element(&name, &step.subscripts))
    }

    fn pointer_address(&mut self, symbol: SymbolId, name: &str, parent: &str) -> Result<()> {
        let sema = self.block.sema;
        let Some(slot) = self.slot(Property::PointerAddress) else { return Ok(()) };
        if parent.is_empty() {
            let attribute =
                if sema.symbol(symbol).has(Attributes::POINTER) { "pointer" } else { "allocatable" };
            let variable = sema.variable(symbol)?;
            descriptor_address(self.block, &slot, name, variable.ty, attribute, variable.rank);
        } else {
            self.block.push(format!("{slot} = oxacc_at({parent}) + {}_8", sema.offset(symbol)?));
        }
        Ok(())
    }

    /// gfortran copies what may be an array's components: a pointer, a target, and any part of a variable in which a
    /// pointer has been aimed at those.
    fn can_pass_descriptor(&self, path: &Path, variable: Variable) -> bool {
        let last = self.block.sema.symbol(path.last());
        let is_passed_whole = match variable.shape {
            Shape::Deferred => last.has(Attributes::ALLOCATABLE),
            Shape::AssumedShape => !last.has(Attributes::TARGET),
            _ => false,
        };
        is_passed_whole && path.0.len() == 1 && self.is_plain(path, variable)
    }

    fn read_descriptor(&mut self, name: &str, variable: Variable) {
        let is_allocatable = variable.shape == Shape::Deferred;
        let mut request = Vec::new();
        for &(index, property) in self.wanted {
            // The positions in the list that `oxacc_read_descriptor` makes.
            let fact = match property {
                Property::PointerAddress => 1,
                Property::IsAllocated => 2,
                Property::Address => 3,
                Property::Lower(dimension) if is_allocatable => 4 + 3 * dimension,
                Property::Extent(dimension) => 5 + 3 * dimension,
                Property::Stride(dimension) => 6 + 3 * dimension,
                Property::Lower(dimension) => {
                    let lower = self.inquire("lbound", name, dimension.into());
                    self.block.push(format!("{} = {lower}", slot(self.array, index)));
                    continue;
                }
                Property::IsPresent | Property::Length | Property::DynamicType | Property::DynamicBytes => {
                    continue;
                }
            };
            request.push(format!(", {}, {fact}", index + 1));
        }
        let Variable { ty, rank, .. } = variable;
        let attribute = if is_allocatable { "allocatable, " } else { "" };
        self.block.push(format!(
            "block\ninterface\npure subroutine oxacc_read_descriptor(oxacc_x, oxacc_request, oxacc_into)\n\
             {ty}, {attribute}target, intent(in) :: oxacc_x{}\n\
             integer(8), intent(in) :: oxacc_request(*)\ninteger(8), intent(inout) :: oxacc_into(*)\n\
             end subroutine\nend interface\n\
             call oxacc_read_descriptor({name}, [integer(8) :: {rank}, {}, {}{}], {})\nend block",
            deferred_shape(rank),
            u8::from(is_allocatable),
            request.len(),
            request.concat(),
            self.array
        ));
    }

    fn describe(&mut self, path: &Path, name: &str, variable: Variable) -> Result<()> {
        if self.slot(Property::Length).is_some() {
            let len = self.block.intrinsic("len");
            self.set(Property::Length, &format!("{len}({name}, 8)"));
        }
        if variable.shape == Shape::AssumedRank {
            let (size, what) = (self.block.intrinsic("size"), self.named_in_message(name));
            self.set(Property::Extent(0), &format!("{size}({name}, kind=8)"));
            self.set(Property::Address, &format!("oxacc_at_any_rank({name}, {what})"));
            return Ok(());
        }
        let rank = usize::from(variable.rank);
        let lowers: Vec<String> =
            (0..rank).map(|dimension| self.inquire("lbound", name, dimension)).collect();
        let known = rank - usize::from(variable.shape == Shape::AssumedSize);
        let extents: Vec<String> =
            (0..known).map(|dimension| self.inquire("size", name, dimension)).collect();
        for (dimension, lower) in (0..).zip(&lowers) {
            self.set(Property::Lower(dimension), lower);
            self.set(Property::Stride(dimension), "1");
        }
        (0..).zip(&extents).for_each(|(dimension, extent)| self.set(Property::Extent(dimension), extent));
        if self.can_use_loc(path, variable) {
            let [loc, min, size] = ["loc", "min", "size"].map(|name| self.block.intrinsic(name));
            let unless_empty =
                if rank > 0 { format!(" * {min}(1_8, {size}({name}, kind=8))") } else { String::new() };
            self.set(Property::Address, &format!("{loc}({name}){unless_empty}"));
            return Ok(());
        }
        if !extents.is_empty() {
            self.guard(
                extents.iter().map(|extent| format!("{extent} > 0")).collect::<Vec<_>>().join(" .and. "),
            );
        }
        self.set(Property::Address, &address_of(&element(name, &lowers), variable.ty));
        self.set(Property::DynamicType, &format!("oxacc_dynamic_type({})", element(name, &lowers)));
        self.set(Property::DynamicBytes, &format!("oxacc_dynamic_bytes({})", element(name, &lowers)));
        (0..variable.rank)
            .try_for_each(|dimension| self.stride(name, variable.ty, &lowers, &extents, dimension))
    }

    /// `loc` gives the same address as a probe for plain data with no gaps, and gfortran compiles it far sooner.
    fn can_use_loc(&self, path: &Path, variable: Variable) -> bool {
        let is_dense = matches!(variable.shape, Shape::Scalar | Shape::Explicit)
            || self.block.sema.symbol(path.last()).has(Attributes::ALLOCATABLE);
        is_dense
            && self.is_plain(path, variable)
            && !self.wanted.iter().any(|(_, wanted)| matches!(wanted, Property::Stride(_)))
            && !self.block.must_be_pure()
    }

    fn is_plain(&self, path: &Path, variable: Variable) -> bool {
        let root = self.block.sema.symbol(path.root());
        (variable.ty.is_numeric() || variable.ty.is_logical())
            && root.kind == SymbolKind::Variable
            && !root.has(Attributes::ASSOCIATE | Attributes::RESULT)
    }

    fn stride(
        &mut self,
        name: &str,
        ty: Type,
        lowers: &[String],
        extents: &[String],
        dimension: u8,
    ) -> Result<()> {
        let Some(slot) = self.slot(Property::Stride(dimension)) else { return Ok(()) };
        let first = self.slot(Property::Address).unwrap_or_else(|| address_of(&element(name, lowers), ty));
        let mut next = lowers.to_vec();
        next[usize::from(dimension)] += " + 1";
        let bytes = match ty {
            Type::Character { length: None, .. } => {
                format!("{}({name}, 8)/8", self.block.intrinsic("storage_size"))
            }
            _ => format!("{}_8", self.block.sema.layout(ty)?.size),
        };
        let what = self.named_in_message(name);
        let guard =
            extents.get(usize::from(dimension)).map_or(String::new(), |extent| format!("if ({extent} > 1) "));
        let distance = format!("{} - {first}", address_of(&element(name, &next), ty));
        self.block.push(format!("{guard}{slot} = oxacc_stride({distance}, {bytes}, {what})"));
        Ok(())
    }

    fn named_in_message(&self, name: &str) -> String {
        string_literal(&format!("{}: error: {name}", self.location))
    }

    fn inquire(&mut self, intrinsic: &'static str, name: &str, dimension: usize) -> String {
        format!("{}({name}, {}, 8)", self.block.intrinsic(intrinsic), dimension + 1)
    }

    fn guard_allocation(&mut self, symbol: SymbolId, name: &str) {
        let symbol = self.block.sema.symbol(symbol);
        if symbol.has(Attributes::ALLOCATABLE) {
            self.guard_by("allocated", name);
        } else if symbol.has(Attributes::POINTER) {
            self.guard_by("associated", name);
        }
    }

    fn guard_by(&mut self, intrinsic: &'static str, name: &str) {
        let intrinsic = self.block.intrinsic(intrinsic);
        self.guard(format!("{intrinsic}({name})"));
    }

    fn guard(&mut self, condition: String) {
        self.block.push(format!("if ({condition}) then"));
        self.open_guards += 1;
    }

    fn set(&mut self, property: Property, value: &str) {
        for &(index, _) in self.wanted.iter().filter(|(_, wanted)| *wanted == property) {
            self.block.push(format!("{} = {value}", slot(self.array, index)));
        }
    }

    fn slot(&self, property: Property) -> Option<String> {
        self.wanted.iter().find(|(_, wanted)| *wanted == property).map(|&(index, _)| slot(self.array, index))
    }
}

fn element(array: &str, subscripts: &[String]) -> String {
    if subscripts.is_empty() { array.to_owned() } else { format!("{array}({})", subscripts.join(", ")) }
}

pub fn string_literal(text: &str) -> String {
    ast::Expr { kind: ast::ExprKind::String { bytes: text.into(), kind: None }, span: Span::default() }
        .to_string()
}

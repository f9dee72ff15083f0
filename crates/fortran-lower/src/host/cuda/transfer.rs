//! Fortran that copies between variables in any memory, and that moves an allocation out of the host's heap.

use oxacc_fortran_sema::{self as sema, Attributes, Residence, Result, Subscript};
use oxacc_fortran_syntax::ast::{Expr, ExprKind};
use oxacc_source::{Code, Diagnostic, Span};

use super::uses::Prologue;
use crate::host::Host;
use crate::host::block::{Block, deferred_shape};
use crate::host::operands::{descriptor_address, string_literal};

/// The names that stand for the two ends of a copy.
const TO: &str = "oxacc_to";
const FROM: &str = "oxacc_from";
/// The elements that a reallocated variable has room for.
const ROOM: &str = "oxacc_room";

/// A variable to copy from or to.
pub struct End {
    pub text: String,
    pub rank: u8,
}

/// An allocatable or pointer whose memory is not the host's heap.
pub struct Holder {
    pub text: String,
    /// The object that it is a component of.
    pub parent: Option<String>,
    pub symbol: sema::SymbolId,
    pub residence: Residence,
}

impl<'a> Host<'a, '_> {
    pub(super) fn end_of_transfer(
        &mut self,
        at: &mut Prologue<'a>,
        expr: &Expr,
        typed: &sema::Expr,
    ) -> Result<End> {
        if !is_regular(typed) {
            let message = "a copy between the host and the device cannot take a vector subscript, a substring or a complex part";
            return Err(Diagnostic::error(expr.span, message)
                .coded(Code::CUDA_ON_HOST)
                .with_help("use a `!$cuf kernel do` loop"));
        }
        Ok(End { text: self.name_again(at, expr, typed)?, rank: typed.rank })
    }

    pub(super) fn whole_holder(&self, symbol: sema::SymbolId) -> Holder {
        let text = self.sema.symbol(symbol).name.clone();
        Holder { text, parent: None, symbol, residence: self.sema.residence([symbol]) }
    }

    pub(super) fn holder(&self, expr: &Expr, typed: &sema::Expr) -> Option<Holder> {
        let parent =
            if let ExprKind::Component { base, .. } = &expr.kind { Some(base.to_string()) } else { None };
        let (symbol, residence) = (typed.designator()?.last().symbol, self.sema.residence_of(typed));
        Some(Holder { text: expr.to_string(), parent, symbol, residence })
    }

    /// `fit` is code that readies the target, which may ask about [`FROM`].
    pub(super) fn copy(&self, block: &mut Block, to: &End, from: &End, fit: &str, span: Span) {
        let layout = |name: &str, rank: u8| format!("{name}_layout({})", 3 + 2 * rank);
        block.push(format!("block\ninteger(8) :: {}, {}", layout(TO, to.rank), layout(FROM, from.rank)));
        block.push(format!("associate ({FROM} => {})\n{fit}\nassociate ({TO} => {})", from.text, to.text));
        describe(block, FROM, from.rank);
        describe(block, TO, to.rank);
        block.push(format!("call oxacc_cuda_assign({TO}_layout, {FROM}_layout, {})", self.origin(span)));
        block.push("end associate\nend associate\nend block");
    }

    pub(super) fn copy_to_temporary(&self, block: &mut Block, temporary: &str, from: &End, span: Span) {
        let fit =
            if from.rank > 0 { allocation_like_source(block, temporary, from.rank) } else { String::new() };
        self.copy(block, &End { text: temporary.to_owned(), rank: from.rank }, from, &fit, span);
    }

    /// Code that does what assignment does to an allocatable, for a source of this rank at [`FROM`]. One that
    /// shrinks keeps its room: NVIDIA's compiler leaves it as it is, and programs pad arrays for cuFFT that way.
    /// If the source may lie in the old array, `kept` is its type, and it lasts until the block ends.
    pub(super) fn reallocation(
        &self,
        block: &mut Block<'a>,
        holder: &Holder,
        rank: u8,
        kept: Option<sema::Type>,
        span: Span,
    ) -> Result<String> {
        let (name, earlier) = (&holder.text, block.take_statements());
        let (allocated, size) = (block.intrinsic("allocated"), block.intrinsic("size"));
        block.push(format!("block\ninteger(8) :: {ROOM}\n{ROOM} = 0"));
        if rank > 0 {
            let differs = (1..=rank).map(|d| format!("{size}({name}, {d}, 8) /= {size}({FROM}, {d}, 8)"));
            let differs = Vec::from_iter(differs).join(" .or. ");
            block.push(format!("if ({allocated}({name})) then\n{ROOM} = {size}({name}, kind=8)"));
            let release = match kept.and_then(|ty| block.type_text(ty)) {
                Some(ty) => {
                    block.declare(format!("{ty}, allocatable, target :: oxacc_old{}", deferred_shape(rank)));
                    format!("call {}({name}, oxacc_old)", block.intrinsic("move_alloc"))
                }
                None => format!("deallocate({name})"),
            };
            block.push(format!("if ({differs}) {release}\nend if"));
        }
        let allocation = allocation_like_source(block, name, rank);
        block.push(format!("if (.not. {allocated}({name})) then\n{allocation}"));
        let count = element_count(block, name, rank);
        block.push(format!("if ({ROOM} < {count}) {ROOM} = {count}"));
        self.adopt_elements(block, holder, ROOM, 0, None, span)?;
        block.push("end if\nend block");
        let code = block.take_statements();
        block.push(earlier);
        Ok(code)
    }

    /// Swaps the memory that gfortran has just allocated for the right kind. `status` receives a `cudaError`.
    pub(super) fn adopt(
        &self,
        block: &mut Block,
        holder: &Holder,
        flags: i64,
        status: Option<&str>,
        span: Span,
    ) -> Result<()> {
        let variable = self.sema.variable(holder.symbol)?;
        let count = element_count(block, &holder.text, variable.rank);
        let flags = flags | if variable.ty.derived().is_some() { oxacc_abi::ADOPT_VALUE } else { 0 };
        self.adopt_elements(block, holder, &count, flags, status, span)
    }

    fn adopt_elements(
        &self,
        block: &mut Block,
        holder: &Holder,
        count: &str,
        flags: i64,
        status: Option<&str>,
        span: Span,
    ) -> Result<()> {
        let kind = match holder.residence {
            Residence::Host => return Ok(()),
            Residence::Pinned => oxacc_abi::PINNED_MEMORY,
            Residence::Managed => oxacc_abi::MANAGED_MEMORY,
            Residence::Device => oxacc_abi::DEVICE_MEMORY,
        };
        let name = &holder.text;
        block.push("block\ninteger(8) :: oxacc_holder");
        self.find_holder(block, holder, "oxacc_holder", span)?;
        let bytes = format!("{}({name}, 8)/8*{count}", block.intrinsic("storage_size"));
        block.push(format!(
            "oxacc_holder = oxacc_cuda_adopt(oxacc_holder, {bytes}, {kind}_8, {flags}_8, {})",
            self.origin(span)
        ));
        block.push(status.map_or(String::new(), |status| format!("{status} = oxacc_holder\n")) + Block::END);
        Ok(())
    }

    /// Sets `slot` to the address of the holder's descriptor or pointer.
    pub(super) fn find_holder(
        &self,
        block: &mut Block,
        holder: &Holder,
        slot: &str,
        span: Span,
    ) -> Result<()> {
        let (name, variable) = (&holder.text, self.sema.variable(holder.symbol)?);
        let is_pointer = self.sema.symbol(holder.symbol).has(Attributes::POINTER);
        let attribute = if is_pointer { "pointer" } else { "allocatable" };
        if let Some(parent) = &holder.parent {
            block.push(format!("{slot} = oxacc_at({parent}) + {}_8", self.sema.offset(holder.symbol)?));
        } else if !descriptor_address(block, slot, name, variable.ty, attribute, variable.rank) {
            let error =
                Diagnostic::error(span, format!("`{name}` cannot be allocated outside the host's heap"))
                    .coded(Code::CUDA_ON_HOST);
            return Err(error.with_help("it needs a type of fixed size whose name is visible here"));
        }
        Ok(())
    }

    /// The place and the user's text, as a C string for the runtime's messages.
    pub(super) fn origin(&self, span: Span) -> String {
        let text = format!("{}: {}", self.source.location(span.start), self.text(span));
        format!("{}//oxacc_nul", string_literal(&text))
    }
}

/// Whether it is a variable whose elements lie at regular distances.
pub fn is_regular(variable: &sema::Expr) -> bool {
    variable.designator().is_some_and(|designator| {
        let mut subscripts = designator.parts.iter().flat_map(|part| &part.subscripts);
        designator.suffix.is_none() && !subscripts.any(|subscript| matches!(subscript, Subscript::Vector(_)))
    })
}

fn element_count(block: &mut Block, name: &str, rank: u8) -> String {
    if rank > 0 { format!("{}({name}, kind=8)", block.intrinsic("size")) } else { "1".to_owned() }
}

fn allocation_like_source(block: &mut Block, name: &str, rank: u8) -> String {
    let (lbound, ubound) = (block.intrinsic("lbound"), block.intrinsic("ubound"));
    let bounds =
        Vec::from_iter((1..=rank).map(|d| format!("{lbound}({FROM}, {d}, 8):{ubound}({FROM}, {d}, 8)")));
    if rank == 0 { format!("allocate({name})") } else { format!("allocate({name}({}))", bounds.join(", ")) }
}

/// Fills in `name_layout` as the runtime reads it, from the addresses of elements.
fn describe(block: &mut Block, name: &str, rank: u8) {
    let [lbound, size, storage_size] = ["lbound", "size", "storage_size"].map(|it| block.intrinsic(it));
    let dimensions: String = (1..=rank).map(|d| format!(", {size}({name}, {d}, 8), 0")).collect();
    block.push(format!("{name}_layout = [integer(8) :: 0, {storage_size}({name})/8, {rank}{dimensions}]"));
    if rank == 0 {
        return block.push(format!("{name}_layout(1) = oxacc_at({name})"));
    }
    let address = |stepped: u8| {
        let subscripts =
            (1..=rank).map(|d| format!("{lbound}({name}, {d}, 8){}", if d == stepped { " + 1" } else { "" }));
        format!("oxacc_at({name}({}))", Vec::from_iter(subscripts).join(", "))
    };
    block.push(format!("if ({size}({name}, kind=8) > 0) then\n{name}_layout(1) = {}", address(0)));
    for d in 1..=rank {
        let [extent, stride] = [2, 3].map(|field| format!("{name}_layout({})", 2 * d + field));
        block.push(format!(
            "{stride} = {name}_layout(2)\nif ({extent} > 1) {stride} = {} - {name}_layout(1)",
            address(d)
        ));
    }
    block.push("end if");
}

//! What all forms of a kernel take from the host.

use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::visit::{Part, any_stmt, each_part_in, each_var};
use oxacc_ir::*;
use oxacc_plan::{Kernel, Memory, Nest, Passing, Work, always_sets, exposed, registers};

use super::builder::{IndexRange, element_count};

/// Kernel parameters share 4 KB.
const LARGEST_VALUE: u64 = 512;

#[derive(Debug, Default)]
pub struct Interface {
    /// All but the [`Storage::Value`] variables, which are passed as the forms turn out to use them.
    pub parameters: Vec<(VarId, Parameter)>,
    /// A nest's axes, in terms of parameters.
    pub axes: Vec<IndexRange>,
    /// For each of the kernel's reductions, the array of each gang's result.
    pub partials: Vec<VarId>,
    pub counter: Option<VarId>,
    /// Whether to take the blocks last to first.
    pub is_backwards: Option<VarId>,
    /// See [`oxacc_abi::FOLD`].
    pub fold: Option<VarId>,
    /// See [`oxacc_abi::SINGLY`].
    pub runs_singly: Option<VarId>,
    /// For each variable whose atomic additions a block can gather, whether it is to. See [`oxacc_abi::TALLY`].
    pub gathers: BTreeMap<VarId, VarId>,
    /// The memory behind each variable that lives in scratch.
    pub scratch: BTreeMap<VarId, VarId>,
    /// Results that a serial kernel keeps in a local, each with the parameter that leads to the original.
    pub cached: Vec<(VarId, VarId)>,
    /// Values too large for a parameter, each with the parameter that leads to what a thread copies.
    pub copied: Vec<(VarId, VarId)>,
    pub by_address: BTreeSet<VarId>,
    /// Arrays whose first stride only the host knows.
    pub strided: BTreeSet<VarId>,
    /// Arrays of small records, such as structures or short rows, each with the elements in a record. The fast GPU
    /// form takes the records to be aligned, so that it moves several numbers at once.
    pub records: BTreeMap<VarId, i64>,
    /// If not, the one CPU form assumes nothing.
    pub has_general_cpu_form: bool,
    /// Bounds, strides and counts.
    pub narrowable: BTreeSet<VarId>,
}

#[derive(Clone, Debug)]
pub enum Parameter {
    /// The result of host code.
    Computed(Expr),
    Value,
    /// A value that is not a plain number.
    Boxed,
    LargeValue {
        of: VarId,
    },
    Address {
        is_written: bool,
    },
    /// The address of a scalar to change.
    Result {
        of: VarId,
        is_busy: bool,
    },
    Upload,
    Buffer(Buffer),
    Counter,
    Direction,
    Fold,
    Singly,
    Tally {
        of: VarId,
    },
}

/// Memory for `count` elements of the parameter's type for each owner in the launch.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub owner: Level,
    pub count: Expr,
}

impl Interface {
    pub fn new(unit: &mut Unit, kernel: &Kernel) -> Interface {
        let mut interface = Interface::default();
        let code = code_of(&kernel.work);
        for argument in &kernel.arguments {
            interface.add_argument(unit, kernel, &code, argument.var, argument.passing);
        }
        if let Work::Nest(nest) = &kernel.work {
            interface.axes = nest.axes.iter().map(|axis| interface.add_axis(unit, &axis.header)).collect();
        }
        for (&var, home) in &kernel.homes {
            if let Memory::Scratch { .. } = home.memory {
                let memory = interface.add_buffer(unit, var, "scratch", home.owner, false);
                interface.scratch.insert(var, memory);
            }
        }
        if !matches!(kernel.work, Work::Serial(_)) && !kernel.reductions.is_empty() {
            interface.add_reductions(unit, kernel);
        }
        if !kernel.is_cuda && !matches!(kernel.work, Work::Serial(_)) {
            let arrays = interface
                .parameters
                .iter()
                .filter(|(_, parameter)| matches!(parameter, Parameter::Address { .. }));
            interface.records = registers::records(unit, &kernel.work, arrays.map(|&(var, _)| var));
        }
        interface.has_general_cpu_form = !interface.strided.is_empty()
            || matches!(&kernel.work, Work::Nest(nest) if super::cpu::gains_from_no_overlap(unit, nest));
        if let Work::Nest(nest) = &kernel.work {
            interface.add_launch_choices(unit, kernel, nest);
        }
        interface
    }

    pub fn buffers(&self) -> Vec<VarId> {
        let buffers =
            self.parameters.iter().filter(|(_, parameter)| matches!(parameter, Parameter::Buffer(_)));
        buffers.map(|(var, _)| *var).collect()
    }

    /// What the runtime decides for each launch of a nest.
    fn add_launch_choices(&mut self, unit: &mut Unit, kernel: &Kernel, nest: &Nest) {
        let strides = super::strides(kernel, self);
        let may_reverse = !strides || super::most_waves(unit, kernel) > 1;
        let names: Vec<_> =
            nest.tallies.iter().map(|&var| format!("gathers_{}", unit.vars[var].name)).collect();
        let mut add = |name: &str, parameter| {
            let var = unit.new_local(name, Type::I32, kernel.span);
            self.parameters.push((var, parameter));
            var
        };
        self.is_backwards = may_reverse.then(|| add("is_backwards", Parameter::Direction));
        self.fold = (!strides && nest.axes.len() > 1 && !nest.is_rare).then(|| add("fold", Parameter::Fold));
        let is_product = matches!(&nest.axes[..], [x, y, ..] if x.items > 1 && y.items > 1);
        self.runs_singly = is_product.then(|| add("runs_singly", Parameter::Singly));
        self.gathers = nest
            .tallies
            .iter()
            .zip(names)
            .map(|(&of, name)| (of, add(&name, Parameter::Tally { of })))
            .collect();
    }

    fn add_argument(
        &mut self,
        unit: &mut Unit,
        kernel: &Kernel,
        code: &[&[Stmt]],
        var: VarId,
        passing: Passing,
    ) {
        let ty = unit.vars[var].ty.clone();
        let parameter = match passing {
            Passing::Value if ty.is_primitive() && !matches!(ty, Type::Complex(_)) => Parameter::Value,
            Passing::Value
                if unit.size_of(&ty).is_some_and(|bytes| bytes > LARGEST_VALUE && !kernel.is_cuda) =>
            {
                let source = address_of(unit, var, "source");
                self.copied.push((var, source));
                return self.parameters.push((source, Parameter::LargeValue { of: var }));
            }
            Passing::Value => Parameter::Boxed,
            Passing::Address { is_written } => Parameter::Address { is_written },
            Passing::Upload => Parameter::Upload,
            Passing::Result if matches!(kernel.work, Work::Serial(_)) && can_cache(unit, var, code) => {
                let result = address_of(unit, var, "result");
                self.cached.push((var, result));
                return self.parameters.push((result, Parameter::Result { of: var, is_busy: false }));
            }
            Passing::Result => Parameter::Result { of: var, is_busy: mentions(code, var) },
        };
        if !matches!(parameter, Parameter::Value) {
            self.by_address.insert(var);
        }
        let dims = &unit.vars[var].dims;
        if unit.vars[var].host().is_some() && dims.first().is_some_and(|dim| dim.stride.as_int().is_none()) {
            self.strided.insert(var);
        }
        for expr in dims.iter().flat_map(|dim| [&dim.lower, &dim.stride].into_iter().chain(&dim.extent)) {
            expr.each_var(&mut |var, _| {
                if matches!(unit.vars[var].storage, Storage::Value(_)) && unit.vars[var].ty == Type::I64 {
                    self.narrowable.insert(var);
                }
            });
        }
        self.parameters.push((var, parameter));
    }

    fn add_axis(&mut self, unit: &mut Unit, header: &Loop) -> IndexRange {
        let index = unit.vars[header.index].clone();
        let mut pass = |role: &str, value: Expr| {
            if value.as_int().is_some() {
                return value;
            }
            let var = unit.new_local(format!("{}_{role}", index.name), value.ty.clone(), index.span);
            self.parameters.push((var, Parameter::Computed(value)));
            unit.value(var)
        };
        let (first, step) = (pass("first", header.first.clone()), pass("step", header.step.clone()));
        let count = pass("count", header.count());
        self.narrowable.extend(count.as_var());
        IndexRange { index: header.index, first, step, count }
    }

    fn add_reductions(&mut self, unit: &mut Unit, kernel: &Kernel) {
        for reduction in &kernel.reductions {
            let partials = self.add_buffer(unit, reduction.private, "of_gang", Level::Gang, true);
            self.partials.push(partials);
        }
        let ty = Type::Int { bytes: 4, signed: false };
        let counter = unit.vars.push(Var::new("finished_gangs", ty, Storage::Indirect, kernel.span));
        self.counter = Some(counter);
        self.parameters.push((counter, Parameter::Counter));
    }

    /// Memory for each owner's copy of `var`: a flat array, or one with the variable's dimensions and one more.
    fn add_buffer(
        &mut self,
        unit: &mut Unit,
        var: VarId,
        role: &str,
        owner: Level,
        keeps_shape: bool,
    ) -> VarId {
        let count = element_count(unit, var);
        let buffer = address_of(unit, var, role);
        let mut dims = if keeps_shape { unit.vars[var].dims.clone() } else { Vec::new() };
        let stride = if keeps_shape { count.clone() } else { Expr::int(1, Type::I64) };
        dims.push(Dim { lower: Expr::int(0, Type::I32), extent: None, stride });
        unit.vars[buffer].dims = dims;
        self.parameters.push((buffer, Parameter::Buffer(Buffer { owner, count })));
        buffer
    }
}

/// A new indirect scalar of the variable's type.
fn address_of(unit: &mut Unit, var: VarId, role: &str) -> VarId {
    let like = unit.vars[var].clone();
    let name = format!("{}_{role}", like.name);
    unit.vars.push(Var { name, dims: Vec::new(), storage: Storage::Indirect, ..like })
}

pub fn code_of(work: &Work) -> Vec<&[Stmt]> {
    match work {
        Work::Serial(body) => vec![body],
        Work::Nest(nest) => vec![&nest.setup, &nest.body],
        Work::Gangs(gangs) => vec![&gangs.code.body],
    }
}

fn mentions(code: &[&[Stmt]], wanted: VarId) -> bool {
    let mut is_mentioned = false;
    code.iter().for_each(|body| each_var(body, &mut |var, _| is_mentioned |= var == wanted));
    is_mentioned
}

/// Whether nothing but the kernel's own statements can see the variable while it runs.
fn can_cache(unit: &Unit, var: VarId, code: &[&[Stmt]]) -> bool {
    let definition = &unit.vars[var];
    let mut is_hidden = definition.aliasing == Aliasing::None && !definition.is_volatile;
    for body in code {
        is_hidden &= !any_stmt(body, &|stmt| matches!(stmt.kind, StmtKind::Atomic(_)));
        each_part_in(body, &mut |part| {
            if let Part::Expr(expr) = part {
                is_hidden &= unit.reach(expr) == Reach::Nothing;
            }
        });
    }
    // Otherwise its old value would be read though nothing needs it, and it may have none.
    let is_read_or_set = |body: &&[Stmt]| exposed(unit, body).contains(&var) || always_sets(unit, body, var);
    is_hidden && definition.ty.is_primitive() && (!mentions(code, var) || code.iter().any(is_read_or_set))
}

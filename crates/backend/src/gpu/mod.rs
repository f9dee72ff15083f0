//! Retargets GPU forms to NVPTX, and makes one PTX module of each.

mod atomics;
mod batch;
mod constants;
mod division;
mod early;
pub mod maths;
mod motion;
mod neighbours;
mod passes;
pub mod remarks;
mod reuse;
mod spaces;
mod stores;
pub mod totals;
mod unroll;

use std::path::Path;

use crate::device::slots::Slot;
use crate::embed::Ptx;
use crate::llvm::{Machine, Module, Opcode, Session, Value};
use crate::{Device, Error, arithmetic, extract, names};
pub use batch::Batch;
use maths::Libdevice;
pub use reuse::EarlierImages;

pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/gpu.bc"));

/// Compute capabilities, each with the oldest PTX that has it. The first has the atomics that kernels use.
const TARGETS: [(u32, u32); 8] =
    [(70, 63), (75, 63), (80, 70), (86, 71), (89, 78), (90, 78), (100, 86), (120, 87)];

/// Parameters of more than this many bytes need this PTX.
const LARGE_PARAMETERS: (u64, u32) = (4096, 81);

/// Later passes regroup the sums in the items' subscripts, and forget that those do not overflow.
const WRITE_OUT_ITEMS: &str = "function(loop(loop-rotate,loop-unroll-full),sroa,early-cse)";

const SERVICES: &str = "ox_services";

/// What PTX is made from, besides the kernels.
#[derive(Clone, Copy)]
pub struct Supplies<'a> {
    pub libdevice: Option<&'a Path>,
    /// Only a link has them.
    pub earlier: Option<&'a EarlierImages<'a>>,
}

/// One PTX module to make.
#[derive(Hash)]
pub struct Image<'a> {
    pub form: &'a str,
    pub slots: Vec<&'a Slot>,
    pub parameter_bytes: u64,
    pub uses_services: bool,
}

struct Generator<'a> {
    machine: Machine,
    /// It only selects instructions, in a third of the time.
    quick_machine: Machine,
    settings: Device,
    libdevice: &'a Libdevice<'a>,
    supplies: Supplies<'a>,
}

impl Generator<'_> {
    fn generate<'a>(
        &self,
        bitcode: &[u8],
        shares: impl Iterator<Item = &'a [&'a Image<'a>]>,
    ) -> Result<Vec<Ptx>, Error> {
        let session = Session::new()?;
        let mut module = session.read(bitcode)?;
        if self.settings.line_info {
            // Anything more marks the PTX as for debugging, which turns the assembler's optimiser off.
            let kinds = ["emissionKind: LineTablesOnly", "emissionKind: FullDebug"];
            module = module.with_text_replaced(&kinds, "emissionKind: DebugDirectivesOnly")?;
        }
        self.machine.adopt(&module);
        arithmetic::set_contraction(&module, !self.settings.no_fma);
        if self.settings.fast_math {
            arithmetic::allow_approximations(&module);
        }
        unroll::request(&module);
        // Once for all forms: reading the library takes a quarter of a small one's time.
        module.link_library(LIBRARY)?;
        let made = shares.map(|share| self.split(module.clone(), share));
        Ok(made.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Halving copies each form a logarithmic number of times, where a copy for each would be quadratic.
    fn split(&self, module: Module, images: &[&Image]) -> Result<Vec<Ptx>, Error> {
        extract::keep_only(&module, images.iter().map(|image| image.form).chain([SERVICES]), &self.machine)?;
        if let [image] = images {
            let compile = || self.compile(&module, image);
            let input = || (module.anonymous_text(), image, self.settings, self.supplies.libdevice);
            let text =
                self.supplies.earlier.map_or_else(compile, |earlier| earlier.get_or(input(), compile))?;
            return Ok(vec![Ptx { form: image.form.into(), text }]);
        }
        let (left, right) = images.split_at(images.len() / 2);
        let mut ptx = self.split(module.clone(), left)?;
        ptx.extend(self.split(module, right)?);
        Ok(ptx)
    }

    fn compile(&self, module: &Module, image: &Image) -> Result<String, Error> {
        if self.flushes() {
            module.set_integer_flag("nvvm-reflect-ftz", 1);
        }
        module.function(image.form).inspect(|&form| set_bounds(form));
        let is_general = names::is_general(image.form);
        if !is_general && neighbours::has_wide_stencil(module) {
            self.machine.run(module, WRITE_OUT_ITEMS)?;
            neighbours::share_addresses(module);
        }
        // The optimiser may itself call for a mathematical function.
        loop {
            self.link_libraries(module)?;
            self.set_interface(module, image);
            let optimize = if is_general { passes::optimize_general } else { passes::optimize_fast };
            optimize(module, &self.machine)?;
            if !maths::has_unbound(module) {
                break;
            }
        }
        let mut gains = if is_general { Vec::new() } else { self.tune(module, image)? };
        module.function(image.form).inspect(|&form| atomics::keep_loads_coherent(form));
        let entry = names::ptx_entry(image.form);
        module.function(&entry).or(module.variable(&entry)).inspect(|namesake| namesake.set_name(""));
        module.function(image.form).inspect(|form| form.set_name(&entry));
        let ptx = stores::narrow_first(&totals::define(&self.assembly(module, image)?, self.flushes()));
        gains.extend(
            (!is_general)
                .then(|| ("Accesses that move several numbers at once", remarks::wide_accesses(&ptx))),
        );
        Ok(ptx + &remarks::comments(&gains))
    }

    /// Returns each remark with how often it applies.
    fn tune(&self, module: &Module, image: &Image) -> Result<Vec<(&str, usize)>, Error> {
        // The optimiser has unrolled more loops.
        if neighbours::share_addresses(module) > 0 {
            self.machine.run(module, "function(early-cse)")?;
        }
        let hoisted_globals = early::hoist_globals(module, &image.slots, &self.machine)?;
        let early_loads = module.function(image.form).map_or(0, |form| early::load_early(module, form));
        // Divisions bring local memory of their own, whose address they never store.
        let may_narrow = !spaces::may_store_near_address(module);
        let divisions = division::expand(module, &self.machine)?;
        let constants = constants::tabulate(module);
        let global_pointers = if may_narrow { spaces::narrow_loaded_pointers(module) } else { 0 };
        Ok(vec![
            ("Scalar globals that may be loaded ahead of their loops", hoisted_globals),
            ("Loads made ahead of a division or square root", early_loads),
            ("Divisions that share a reciprocal", divisions.sharing),
            ("Divisions that run side by side", divisions.grouped),
            ("Coefficients kept in constant memory", constants),
            ("Loaded pointers that can only lead to global memory", global_pointers),
        ])
    }

    fn assembly(&self, module: &Module, image: &Image) -> Result<String, Error> {
        let (most_bytes, ptx_version) = LARGE_PARAMETERS;
        let is_large = image.parameter_bytes > most_bytes;
        // Only the optimising generator knows local memory, where an atomic instruction would trap.
        let is_local = |instruction: Value| instruction.opcode() == Some(Opcode::LLVMAlloca);
        let optimizes = is_large || !names::is_general(image.form) || module.instructions().any(is_local);
        if !optimizes {
            self.machine.run(module, "generic-to-nvvm,function(infer-address-spaces)")?;
        }
        // A machine numbers its calls, so a shared one's text would depend on what this thread had compiled before.
        if is_large || module.functions().into_iter().any(is_called) {
            return machine_for(self.settings, if is_large { ptx_version } else { 0 }, optimizes)?
                .assembly(module);
        }
        if optimizes { &self.machine } else { &self.quick_machine }.assembly(module)
    }

    fn link_libraries(&self, module: &Module) -> Result<(), Error> {
        maths::bind(module, self.settings.fast_math);
        if module.functions().into_iter().any(may_be_in_library) {
            module.link_library(LIBRARY)?;
        }
        atomics::lower(module);
        self.libdevice.link(module)?;
        for function in module.definitions() {
            function.forget_processor();
            function.remove_attribute("denormal-fp-math");
            let denormals = if self.flushes() { "preserve-sign,preserve-sign" } else { "ieee,ieee" };
            function.set_attribute("denormal-fp-math-f32", denormals);
        }
        Ok(())
    }

    /// Leaves visible only what the runtime looks up.
    fn set_interface(&self, module: &Module, image: &Image) {
        let services = image.uses_services.then_some(SERVICES);
        let slots = image.slots.iter().map(|slot| slot.name.as_str());
        extract::make_local_except(module, slots.chain(services).chain([image.form]));
        if let Some(form) = module.function(image.form) {
            form.make_ptx_kernel();
            if let Some(registers) = self.settings.max_registers {
                form.set_attribute("nvvm.maxnreg", &registers.to_string());
            }
        }
    }

    fn flushes(&self) -> bool {
        self.settings.flush_to_zero || self.settings.fast_math
    }
}

/// Intrinsics become instructions, and do not count.
fn is_called(function: Value) -> bool {
    !function.users().is_empty() && !function.name().starts_with("llvm.")
}

fn may_be_in_library(function: Value) -> bool {
    let is_elsewhere = |name: &str| maths::is_in_libdevice(name) || totals::has(name);
    function.is_declaration() && is_called(function) && !is_elsewhere(&function.name())
}

/// Hands the numbers in calls of `ox_launch_bounds` and `ox_register_budget` to the assembler.
fn set_bounds(form: Value) {
    for call in form.instructions() {
        let attributes: &[&str] = match call.callee().map(Value::name).as_deref() {
            Some("ox_launch_bounds") => &["nvvm.maxntid", "nvvm.minctasm"],
            Some("ox_register_budget") => &["nvvm.maxnreg"],
            _ => continue,
        };
        for (attribute, operand) in attributes.iter().zip(call.operands()) {
            if let Some(bound @ 1..) = operand.as_integer() {
                form.set_attribute(attribute, &bound.to_string());
            }
        }
    }
}

fn machine_for(settings: Device, least_ptx_version: u32, optimizes: bool) -> Result<Machine, Error> {
    let served = TARGETS.iter().rfind(|(capability, _)| Some(*capability) <= settings.capability);
    let &(capability, ptx_version) = served.unwrap_or(&TARGETS[0]);
    Machine::gpu(capability, ptx_version.max(least_ptx_version), optimizes)
}

//! Plans as C text: GPU kernels, CPU kernels and host code.

mod c;
mod checks;
mod forms;
mod host;
mod kept;
mod kernel;
mod reach;
mod routine;

use std::collections::BTreeMap;

use oxacc_ir::{FunctionId, SiteId, Unit};
use oxacc_plan::Plan;
use oxacc_source::SourceText;

pub use kept::readable;

/// The file that [`Emitted::file`] includes, and that [`support_header`] gives the text of.
pub const SUPPORT_HEADER: &str = "oxacc_device.h";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For the GPU or the `check` device.
    pub gpu_forms: bool,
    /// A region with an `if` or `self` clause has them regardless.
    pub cpu_forms: bool,
    pub deep_copy: bool,
    /// Whether code tells the `check` device of its variables.
    pub checks: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Emitted {
    /// Helpers, types and tables that the rest needs.
    pub prelude: String,
    pub routines: BTreeMap<FunctionId, RoutineCode>,
    pub sites: BTreeMap<SiteId, SiteCode>,
    pub startup: Vec<String>,
}

/// The device version of a function.
#[derive(Clone, Debug, Default)]
pub struct RoutineCode {
    pub declaration: String,
    /// Empty if another file defines it.
    pub definition: String,
}

#[derive(Clone, Debug, Default)]
pub struct SiteCode {
    /// For file scope, before the statements. It names none of the user's types.
    pub declarations: String,
    /// For Fortran, the kernels that a GPU runs.
    pub gpu_forms: String,
    /// For file scope: the other kernels, except in C++, where they are lambdas in the statements.
    pub definitions: String,
    /// One block that does what the directive says. For Fortran it is a whole function.
    pub statements: String,
    /// What is decided only as its kernels are written.
    pub remarks: Vec<oxacc_plan::Remark>,
}

/// Writes the code for a plan that has no errors. The unit gains the variables that the code uses.
pub fn emit(unit: &mut Unit, plan: &Plan, source: &SourceText, options: &Options) -> Emitted {
    let layouts = if options.deep_copy { host::Layouts::new(unit) } else { host::Layouts::default() };
    let context = Context {
        file: c::FileScope::new(unit),
        reach: reach::Contained::new(unit, plan),
        layouts,
        plan,
        source,
        options,
    };
    let prelude =
        [unit.prelude.clone(), context.file.definitions(unit), context.layouts.definitions(unit)].concat();
    let routines = unit
        .functions
        .keys()
        .map(|id| (id, routine::routine_code(unit, &context, id, plan.routines.get(&id))));
    let mut routines: BTreeMap<_, _> = routines.collect();
    // C has a place only for each routine of the user's.
    for (original, copy) in &plan.lone_copies {
        if let (Some(copy), Some(original)) = (routines.remove(copy), routines.get_mut(original)) {
            original.declaration += &copy.declaration;
            original.definition += &copy.definition;
        }
    }
    let sites = unit.sites.keys().map(|id| (id, host::site_code(unit, &context, id))).collect();
    Emitted { prelude, routines, sites, startup: unit.startup.clone() }
}

/// What emitted code needs. Under clang it includes no other header, and needs no predefined macro but `__cplusplus`.
pub fn support_header() -> String {
    [
        "/* Support for the code that oxacc writes. */\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
        &oxacc_abi::c_declarations(),
        include_str!("../support/primitives.h"),
        "#ifdef __cplusplus\n}\n#endif\n\n#ifdef __CUDACC__",
        include_str!("../support/nvcc.h"),
        "\n#else",
        include_str!("../support/clang.h"),
        "#endif\n",
        include_str!("../support/values.h"),
        include_str!("../support/threads.h"),
        include_str!("../support/totals.h"),
        include_str!("../support/rows.h"),
        include_str!("../support/objects.h"),
    ]
    .concat()
}

/// What is the same for all of a unit's code.
struct Context<'a> {
    file: c::FileScope,
    reach: reach::Contained,
    layouts: host::Layouts,
    plan: &'a Plan,
    source: &'a SourceText,
    options: &'a Options,
}

impl<'a> Context<'a> {
    fn describer(&self, unit: &'a Unit, homes: &'a oxacc_plan::Homes) -> checks::Describer<'a> {
        checks::Describer { unit, homes, doubts: &self.plan.doubts }
    }
}

impl Emitted {
    /// The C file that accompanies a Fortran file. It ends with `ending`, which is host code.
    pub fn file(&self, ending: &str) -> String {
        let mut text = format!("#include \"{SUPPORT_HEADER}\"\n{}\n", self.prelude);
        text.extend(self.routines.values().map(|routine| routine.declaration.as_str()));
        text.extend(self.routines.values().map(|routine| routine.definition.as_str()));
        text.extend(self.sites.values().map(|site| site.gpu_forms.as_str()));
        text +=
            "\n/* The rest is for oxacc's runtime: the kernels for CPUs, and what each directive does. */\n";
        text += "#ifndef __CUDACC__\n";
        text.extend(self.sites.values().flat_map(|site| [site.definitions.as_str(), &site.statements]));
        text.extend(self.startup.iter().map(|procedure| format!("OX_RUN_AT_START({procedure})\n")));
        text + ending + "#endif\n"
    }
}

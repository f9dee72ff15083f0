//! One kernel's launch: its arguments, its size, and its forms.

use oxacc_ir::*;
use oxacc_plan::{GangCount, Gangs, Kernel, Nest, Work};
use oxacc_source::quoted;

use super::Host;
use crate::c::Side;
use crate::checks;
use crate::forms::{Buffer, Interface, Parameter, TALLY_BYTES, code_of, most_waves, strides};
use crate::kernel::KernelCode;

/// What the runtime assumes of work whose iterations it cannot count.
const UNKNOWN_COST: u32 = 100;

impl Host<'_> {
    pub(super) fn launch(&mut self, kernel: &Kernel) {
        let Some(code) = self.kernels.remove(&kernel.name) else { return };
        self.c.mark_line(kernel.span);
        self.c.line(self.describe(kernel, &code, "ox_kernel"));
        let parameters = &code.interface.parameters;
        let argument = |(var, parameter): &(VarId, Parameter)| {
            if self.context.options.checks && matches!(parameter, Parameter::Value | Parameter::Boxed) {
                self.note_use(kernel, *var);
            }
            self.argument(*var, parameter, &code.interface)
        };
        let arguments: Vec<String> = parameters.iter().map(argument).collect();
        let size = match &kernel.work {
            Work::Serial(_) => Vec::new(),
            Work::Nest(nest) => self.nest_size(nest, &code.interface),
            Work::Gangs(gangs) => self.gangs_size(gangs),
        };
        self.declare_launch(kernel, &code, "ox_kernel", arguments, size);
        self.c.line("ox_launch(&ox_directive, &ox_next);");
    }

    /// Declares `ox_next`, from the name of the kernel's table, its arguments and the fields that give its size.
    pub(super) fn declare_launch(
        &mut self,
        kernel: &Kernel,
        code: &KernelCode,
        table: &str,
        arguments: Vec<String>,
        size: Vec<String>,
    ) {
        let mut fields = vec![format!(".kernel = &{table}"), self.fast_allowed(&code.interface)];
        if !arguments.is_empty() {
            self.c.open("const OxArgument ox_arguments[] =");
            arguments.iter().for_each(|argument| self.c.line(format!("{{{argument}}},")));
            self.c.close_with(";");
            fields.push(format!(".arguments = ox_arguments, .argument_count = {}", arguments.len()));
        }
        self.c.line(format!("OxLaunch ox_next = {{{}}};", [fields, size].concat().join(", ")));
        self.choose_forms(kernel, code);
    }

    /// The declaration of its `OxKernel`, under the name `table`.
    pub(super) fn describe(&self, kernel: &Kernel, code: &KernelCode, table: &str) -> String {
        let (model, axes, cost) = match &kernel.work {
            Work::Serial(_) => ("OX_SERIAL", &[][..], UNKNOWN_COST),
            Work::Nest(nest) => ("OX_NEST", &nest.axes[..], nest.cost),
            Work::Gangs(_) => ("OX_GANGS", &[][..], UNKNOWN_COST),
        };
        let [x, y, z] = [0, 1, 2].map(|axis| axes.get(axis).map_or(1, |axis| axis.items.max(1)));
        let waves = most_waves(self.c.unit, kernel);
        let once = self.stores_results_once(&code.interface);
        let [strides, reaches] = [strides(kernel, &code.interface), code.reaches_further].map(u8::from);
        let may_hold_pointers = |(var, parameter): &(VarId, Parameter)| {
            matches!(parameter, Parameter::Address { is_written: true } | Parameter::Result { .. })
                && !self.c.unit.vars[*var].ty.is_number()
        };
        let pointers = reaches | u8::from(code.interface.parameters.iter().any(may_hold_pointers));
        let name = |(var, parameter): &(VarId, Parameter)| match parameter {
            Parameter::Result { of, .. } => quoted(self.c.unit.vars[*of].name.as_bytes()),
            Parameter::Address { .. } | Parameter::Upload | Parameter::Buffer(_) | Parameter::Boxed => {
                quoted(self.c.unit.vars[*var].name.as_bytes())
            }
            _ => "0".to_owned(),
        };
        let reread = checks::reread(&code_of(&kernel.work));
        let class = |(var, _): &(VarId, Parameter)| {
            let letter = match self.c.unit.vars[*var].ty {
                Type::Real(_) => 'r',
                Type::Complex(_) => 'c',
                Type::Int { .. } | Type::Bool => 'i',
                _ => 'o',
            };
            if reread.contains(var) { letter.to_ascii_uppercase() } else { letter }
        };
        let classes: String = code.interface.parameters.iter().map(class).collect();
        let names: Vec<_> = code.interface.parameters.iter().map(name).chain(["0".into()]).collect();
        let names = names.join(", ");
        format!(
            "static const char *const {table}_names[] = {{{names}}}; static const OxKernel {table} = {{.name = {}, .site = {}, .model = {model}, .items = {{{x}, {y}, {z}}}, \
             .strides = {strides}, .most_waves = {waves}, .cost = {cost}, .writes_indirectly = {reaches}, \
             .writes_pointers = {pointers}, .stores_results_once = {once}, .argument_names = {table}_names, .argument_classes = \"{classes}\"}};",
            quoted(kernel.name.as_bytes()),
            self.site_at(kernel.span),
        )
    }

    fn note_use(&mut self, kernel: &Kernel, var: VarId) {
        let variable = &self.c.unit.vars[var];
        if variable.host().is_some()
            && let Some((span, is_conditional)) = checks::first_use(&code_of(&kernel.work), var)
        {
            let (name, line) =
                (quoted(variable.name.as_bytes()), self.context.source.location(span.start).line);
            self.c.line(format!("ox_note_use({name}, {line}, {});", u8::from(is_conditional)));
        }
    }

    /// A constant expression: whether each result is a plain number that one thread stores, once.
    fn stores_results_once(&self, interface: &Interface) -> String {
        let mut tests = vec!["1".to_owned()];
        for (var, parameter) in &interface.parameters {
            let Parameter::Result { is_busy, .. } = parameter else { continue };
            match &self.c.unit.vars[*var].ty {
                _ if *is_busy => return "0".into(),
                Type::Bool | Type::Int { bytes: ..=8, .. } | Type::Real(..=8) => {}
                Type::Opaque(_) if self.c.unit.language == Language::Cxx => {
                    let ty = self.c.element_type(*var);
                    tests.push(format!("__is_arithmetic({ty}) && sizeof({ty}) <= 8"));
                }
                _ => return "0".into(),
            }
        }
        tests.join(" && ")
    }

    /// Declares what the argument needs, and gives the fields of its `OxArgument`.
    fn argument(&mut self, var: VarId, parameter: &Parameter, interface: &Interface) -> String {
        let unit = self.c.unit;
        let bytes = format!("(long)sizeof({})", self.c.element_type(var));
        match parameter {
            Parameter::Computed(value) => {
                self.c.declare(var, Some(value));
                format!("OX_VALUE, &{}, {bytes}", self.c.name(var))
            }
            Parameter::Value if unit.vars[var].host().is_none() => {
                format!("OX_VALUE, &{}, {bytes}", self.c.name(var))
            }
            Parameter::Value => {
                format!("OX_VALUE, &{}, {bytes}", self.copy_of(var, self.c.element_type(var)))
            }
            Parameter::Boxed => {
                let copy = self.copy_of(var, self.box_for(var));
                format!("OX_VALUE, &{copy}, (long)sizeof {copy}")
            }
            Parameter::LargeValue { of } => {
                format!("OX_UPLOAD, &{}, {bytes}", self.copy_of(*of, self.box_for(*of)))
            }
            Parameter::Address { is_written } => {
                let kind = if *is_written { "OX_WRITE" } else { "OX_READ" };
                let alignment = |length| format!(", OX_RECORD_ALIGNMENT({bytes} * {length})");
                format!(
                    "{kind}, &{}{}",
                    self.data(var),
                    interface.records.get(&var).map_or(String::new(), alignment)
                )
            }
            Parameter::Result { of, is_busy } => {
                format!(
                    "{}, {}, {bytes}",
                    if *is_busy { "OX_BUSY_RESULT" } else { "OX_RESULT" },
                    self.address_of(*of)
                )
            }
            Parameter::Upload => {
                format!("OX_UPLOAD, {}, ({}) * {bytes}", self.address_of(var), self.elements_spanned(var))
            }
            Parameter::Buffer(Buffer { owner, count }) => {
                let kind = match owner {
                    Level::Gang => "OX_GANG_SCRATCH",
                    Level::Worker => "OX_WORKER_SCRATCH",
                    Level::Vector => "OX_LANE_SCRATCH",
                };
                format!("{kind}, 0, ({}) * {bytes}", self.c.long(count))
            }
            Parameter::Counter => "OX_COUNTER".into(),
            Parameter::Direction => "OX_DIRECTION".into(),
            Parameter::Singly => "OX_SINGLY".into(),
            Parameter::Fold => "OX_FOLD".into(),
            Parameter::Tally { of } => {
                match self.data_of.get(of).filter(|_| self.c.unit.vars[*of].is_array()) {
                    Some(data) => format!("OX_TALLY, &{data}, {TALLY_BYTES}"),
                    None => "OX_TALLY".into(),
                }
            }
        }
    }

    pub(super) fn box_for(&self, var: VarId) -> String {
        format!("OX_BOX({})", self.c.macro_argument(self.c.element_type(var)))
    }

    /// Declares a variable of type `holder` that starts with the bytes of `var`, and gives its name.
    fn copy_of(&mut self, var: VarId, holder: String) -> String {
        let definition = &self.c.unit.vars[var];
        let copy = self.c.names.scoped(&format!("ox_value_of_{}", crate::c::identifier(&definition.name)));
        let (address, bytes) = (self.address_of(var), format!("sizeof({})", self.c.element_type(var)));
        self.c.line(match definition.host() {
            Some(_) => format!("{holder} {copy}; ox_read(&ox_directive, {address}, &{copy}, {bytes});"),
            None => format!("{holder} {copy}; __builtin_memcpy(&{copy}, {address}, {bytes});"),
        });
        copy
    }

    fn address_of(&mut self, var: VarId) -> String {
        self.c.expr(&Expr { ty: Type::Void.pointer(), kind: ExprKind::Address(var.into(), Access::Read) })
    }

    /// From an array's first element to its last. One that runs backwards has no such span.
    fn elements_spanned(&mut self, var: VarId) -> String {
        let array = &self.c.unit.vars[var];
        let mut span = Expr::int(1, Type::I64);
        for dim in &array.dims {
            let steps = dim.extent.clone().map_or(Expr::int(0, Type::I64), |extent| extent - 1);
            let distance = steps.cast(Type::I64) * dim.stride.clone();
            if dim.stride.as_int().is_none_or(|stride| stride < 0) {
                let location = self.context.source.location(self.site.span.start);
                let message = format!(
                    "{location}: error: firstprivate {} is a reversed section; copy it first [beyond-device]",
                    array.name
                );
                let (stride, distance) = (self.c.long(&dim.stride), self.c.long(&distance));
                self.c.line(format!(
                    "if ({stride} < 0 && {distance} < 0) ox_stop(1, {});",
                    quoted(message.as_bytes())
                ));
            }
            span = span + distance;
        }
        let is_empty = Expr::binary(
            BinaryOp::Equal,
            array.element_count().unwrap_or(span.clone()),
            Expr::int(0, Type::I64),
        );
        self.c.long(&Expr::select(is_empty, Expr::int(0, Type::I64), span))
    }

    fn fast_allowed(&mut self, interface: &Interface) -> String {
        let unit = self.c.unit;
        let is_unit = |&var: &VarId| {
            Expr::binary(BinaryOp::Equal, unit.vars[var].dims[0].stride.clone(), Expr::int(1, Type::I64))
        };
        let mut tests: Vec<String> = interface.strided.iter().map(|var| self.c.expr(&is_unit(var))).collect();
        for (var, parameter) in &interface.parameters {
            if matches!(parameter, Parameter::Value) && interface.narrowable.contains(var) {
                tests.push(format!("ox_is_small({})", self.c.name(*var)));
            }
        }
        tests.insert(0, "1".into());
        format!(".fast_allowed = (unsigned)({})", tests[usize::from(tests.len() > 1)..].join(" && "))
    }

    fn nest_size(&mut self, nest: &Nest, interface: &Interface) -> Vec<String> {
        let mut iterations = [1; 3].map(|one| Expr::int(one, Type::I64));
        for (axis, range) in interface.axes.iter().enumerate() {
            iterations[axis.min(2)] = iterations[axis.min(2)].clone() * range.count.clone();
        }
        let mut fields = vec![format!(".iterations = {}", self.longs(&iterations))];
        fields.push(self.indices(interface));
        fields.extend(self.wishes("gangs", [nest.gangs.clone()]));
        fields.extend(self.wishes("block", nest.axes.iter().take(3).map(|axis| axis.threads.clone())));
        fields.extend(nest.threads.as_ref().map(|threads| format!(".threads = {}", self.c.long(threads))));
        fields
    }

    /// Declares `ox_indices`, and gives the fields that refer to it.
    fn indices(&mut self, interface: &Interface) -> String {
        let mut rows = Vec::new();
        for range in &interface.axes {
            let name = quoted(self.c.unit.vars[range.index].name.as_bytes());
            let values = [&range.first, &range.step, &range.count].map(|value| self.c.long(value));
            rows.push(format!("{{{name}, {}}}", values.join(", ")));
        }
        self.c.line(format!("const OxIndex ox_indices[] = {{{}}};", rows.join(", ")));
        format!(".indices = ox_indices, .index_count = {}", rows.len())
    }

    fn gangs_size(&mut self, gangs: &Gangs) -> Vec<String> {
        let mut iterations = [1; 3].map(|one| Expr::int(one, Type::I64));
        let (mut depth, mut exact) = ([0; 3], [1; 3].map(|one| Some(Expr::int(one, Type::I64))));
        for (dimension, count) in gangs.gangs.iter().enumerate() {
            (iterations[dimension], exact[dimension]) = match count {
                GangCount::Exactly(gangs) => (Expr::int(oxacc_abi::UNKNOWN, Type::I64), Some(gangs.clone())),
                GangCount::Any => (Expr::int(oxacc_abi::UNKNOWN, Type::I64), None),
                GangCount::For { iterations, innermost } => {
                    depth[dimension] = Level::Gang as u8 - *innermost as u8;
                    (iterations.clone(), None)
                }
            };
        }
        let [x, y, z] = depth;
        let mut fields =
            vec![format!(".iterations = {}, .depth = {{{x}, {y}, {z}}}", self.longs(&iterations))];
        fields.extend(self.wishes("gangs", exact));
        fields.extend(self.wishes("block", [gangs.vector_length.clone(), gangs.workers.clone()]));
        fields
            .extend(gangs.row_length.as_ref().map(|length| format!(".row_length = {}", self.c.long(length))));
        fields
    }

    /// An array field of sizes, unless none is given.
    fn wishes(&mut self, field: &str, sizes: impl IntoIterator<Item = Option<Expr>>) -> Option<String> {
        let sizes: Vec<Expr> =
            sizes.into_iter().map(|size| size.unwrap_or(Expr::int(0, Type::I64))).collect();
        sizes
            .iter()
            .any(|size| size.as_int() != Some(0))
            .then(|| format!(".{field} = {}", self.longs(&sizes)))
    }

    /// A C++ form is a lambda in place, so that it is instantiated with its template and sees private members.
    /// A C form follows the user's function, whose types it may use, so a helper that names no type finds it.
    fn choose_forms(&mut self, kernel: &Kernel, code: &KernelCode) {
        let is_cxx = self.c.unit.language == Language::Cxx;
        let mut choices = String::new();
        for form in &code.forms {
            let side = if form.variant.side == Side::Gpu { "gpu" } else { "cpu" };
            let field = format!("{side}.{}", if form.variant.is_fast { "fast" } else { "general" });
            let name = format!(", \"{}\"", form.name);
            if is_cxx {
                self.c.line(format!(
                    "/* {} */ ox_next.{field} = ox_{side}_code((void (*)(void)) + []{}{name});",
                    form.name, form.text
                ));
            } else {
                let is_apart = form.variant.side == Side::Gpu && self.c.unit.language == Language::Fortran;
                let code = &mut self.code;
                *if is_apart { &mut code.gpu_forms } else { &mut code.definitions } += &form.definition();
                choices +=
                    &format!("  launch->{field} = ox_{side}_code((void (*)(void)){}{name});\n", form.name);
            }
        }
        if !is_cxx {
            let head = format!("static void ox_forms_of_{}(OxLaunch *launch)", kernel.name);
            self.code.declarations += &format!("{head};\n");
            self.code.definitions += &format!("\n{head} {{\n{choices}}}\n");
            self.c.line(format!("ox_forms_of_{}(&ox_next);", kernel.name));
        }
    }
}

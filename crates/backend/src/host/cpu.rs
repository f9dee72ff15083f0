//! CPU forms: what the `multicore` and `host` devices run.

use super::passes::{self, Counts};
use crate::extract::{self, Root};
use crate::llvm::{Machine, Module, Value};
use crate::{Error, Options, arithmetic, names, remarks, trampoline};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cpu.bc"));

/// What a form's twin may use. The library's `ox_has_NAME` tests for it.
struct InstructionSet {
    name: &'static str,
    features: &'static str,
}

const AVX2: InstructionSet = InstructionSet { name: "avx2", features: "+avx2,+fma,+bmi,+bmi2" };
const AVX512: InstructionSet =
    InstructionSet { name: "avx512", features: "+avx512f,+avx512vl,+avx512dq,+avx512bw,+avx512vbmi" };

/// Optimises the forms that `module` holds, and defines their entries. Returns the remarks on them.
pub fn build(module: &Module, forms: &[Root], options: &Options, machine: &Machine) -> Result<String, Error> {
    let forms: Vec<_> = forms.iter().map(|form| form.new_name.as_str()).collect();
    module.link_library(LIBRARY)?;
    extract::make_local_except(module, forms.iter().copied());
    extract::simplify(module, machine)?;
    arithmetic::set_contraction(module, !options.device.no_fma);
    arithmetic::let_extrema_associate(module);
    let counts = if options.host.names_processor {
        passes::prepare(module, machine)?;
        passes::vectorize(module, &forms, options, machine)?
    } else {
        add_twins(module, &forms, options, machine)?
    };

    let session = module.session;
    for (name, form) in forms.iter().filter_map(|name| Some((name, module.function(name)?))) {
        trampoline::define(module, &names::cpu_entry(name), form, 1, |builder| {
            [AVX2, AVX512].iter().fold(form, |older, set| {
                let Some(twin) = module.function(&set.twin_name(name)) else { return older };
                let test = module
                    .declare_function(&format!("ox_has_{}", set.name), session.integer(1).function(&[]));
                builder.select(builder.call(test, &[]), twin, older)
            })
        });
    }
    module.link_library(LIBRARY)?;
    let shown = |(name, counts): (&&str, &Counts)| {
        let wide =
            module.function(&AVX512.twin_name(name)).map(|_| "Built for AVX-512 as well as AVX2".into());
        remarks::under_kernel(name, remarks::counted(counts).chain(wide))
    };
    Ok(forms.iter().zip(&counts).map(shown).collect())
}

/// Every form gets a twin for AVX2. Few processors lack that, so little time is spent on the code that those run.
/// The usual forms that fill its vectors get another for AVX-512.
fn add_twins(
    module: &Module,
    forms: &[&str],
    options: &Options,
    machine: &Machine,
) -> Result<Vec<Counts>, Error> {
    let narrow = module.clone();
    AVX2.allow(&narrow);
    passes::prepare(&narrow, machine)?;
    let wide = narrow.clone();
    let counts = passes::vectorize(&narrow, forms, options, machine)?;

    let gains = |name: &&str| {
        !names::is_general(name) && narrow.function(name).is_some_and(|form| fills_vectors(&narrow, form))
    };
    let wide_forms: Vec<_> = forms.iter().copied().filter(gains).collect();
    extract::keep_only(&wide, wide_forms.iter().copied(), machine)?;
    AVX512.allow(&wide);
    passes::vectorize(&wide, &wide_forms, options, machine)?;

    module.strip_debug_info();
    for function in module.definitions() {
        function.leave_unoptimized();
    }
    for (set, twins) in [(AVX2, narrow), (AVX512, wide)] {
        for name in forms {
            twins.function(name).inspect(|form| form.set_name(&set.twin_name(name)));
        }
        module.link(twins)?;
    }
    Ok(counts)
}

fn fills_vectors<'s>(module: &Module<'s>, form: Value<'s>) -> bool {
    let types = form.instructions().into_iter().map(Value::type_of);
    types.filter(|ty| ty.lanes() > 1).any(|vector| module.size_of(vector) >= 32)
}

impl InstructionSet {
    fn allow(&self, module: &Module) {
        module.definitions().into_iter().for_each(|function| function.add_features(self.features));
    }

    fn twin_name(&self, form: &str) -> String {
        format!("{form}.{}", self.name)
    }
}

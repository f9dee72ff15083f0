//! Binds the C library's mathematical functions, and LLVM's, to NVIDIA's libdevice.

use std::path::Path;
use std::sync::OnceLock;

use crate::Error;
use crate::llvm::{Builder, Module, Opcode, Value};

const PREFIX: &str = "__nv_";

/// Each also has a single-precision twin that ends in `f`.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 \
    log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint round scalbn sin sincos \
    sinh sqrt tan tanh tgamma trunc y0 y1 yn";

/// The intrinsics that NVPTX cannot select, or selects inexactly. `powi` is in oxacc's own library.
const INTRINSICS: &str = "acos asin atan atan2 cos cosh exp exp10 exp2 frexp ldexp llrint llround log log10 log2 \
    lrint lround modf pow powi sin sincos sinh tan tanh";

/// Those that the hardware approximates.
const FAST: &str = "cosf exp10f expf log10f log2f logf powf sincosf sinf tanf";

/// Read when the first kernel needs it.
pub struct Libdevice<'a> {
    path: Option<&'a Path>,
    bitcode: OnceLock<Result<Vec<u8>, Error>>,
}

impl<'a> Libdevice<'a> {
    pub fn at(path: Option<&'a Path>) -> Libdevice<'a> {
        Libdevice { path, bitcode: OnceLock::new() }
    }

    pub fn link(&self, module: &Module) -> Result<(), Error> {
        let wanted =
            || module.functions().into_iter().find(|f| f.is_declaration() && is_in_libdevice(&f.name()));
        if wanted().is_none() {
            return Ok(());
        }
        let bitcode = self.bitcode.get_or_init(|| self.read()).as_ref().map_err(Error::clone)?;
        let unusable = |why: String| missing(format!("libdevice is not usable: {why}"));
        module.link_library(bitcode).map_err(|error| unusable(error.message))?;
        wanted().map_or(Ok(()), |function| Err(unusable(format!("it lacks `{}`", function.name()))))
    }

    fn read(&self) -> Result<Vec<u8>, Error> {
        let path =
            self.path.ok_or_else(|| missing("a kernel's mathematical functions need libdevice".into()))?;
        std::fs::read(path).map_err(|error| missing(format!("cannot read {}: {error}", path.display())))
    }
}

pub fn can_bind(function: Value) -> bool {
    c_name(function).is_some()
}

pub fn has_unbound(module: &Module) -> bool {
    module.functions().into_iter().any(|function| can_bind(function) && !function.users().is_empty())
        || module.instructions().any(is_remainder)
}

pub fn bind(module: &Module, approximates: bool) {
    for remainder in module.instructions().filter(|instruction| is_remainder(*instruction)) {
        let real = remainder.type_of();
        let name = if real.is_float() { "__nv_fmodf" } else { "__nv_fmod" };
        let exact = module.declare_function(name, real.function(&[real; 2]));
        remainder.replace_with(Builder::before(module.session, remainder).call(exact, &remainder.operands()));
    }
    for function in module.functions() {
        let Some(name) = c_name(function) else { continue };
        let symbol = match name.as_str() {
            "powi" => "__powidf2".to_owned(),
            "powif" => "__powisf2".to_owned(),
            _ if approximates && is_listed(FAST, &name) => format!("{PREFIX}fast_{name}"),
            // `long` and `long long` are alike.
            "lrint" | "lrintf" | "lround" | "lroundf" => format!("{PREFIX}l{name}"),
            _ => format!("{PREFIX}{name}"),
        };
        if function.contents().parts()[0].is_structure() {
            function.calls().into_iter().for_each(|call| bind_with_two_results(module, call, &symbol));
        } else {
            function.replace_uses(module.declare_function(&symbol, function.contents()));
        }
    }
}

/// LLVM's `frexp`, `modf` and `sincos` return pairs. C's store the second result, and `sincos` the first too.
fn bind_with_two_results<'s>(module: &Module<'s>, call: Value<'s>, symbol: &str) {
    let (session, pair) = (module.session, call.type_of());
    let parts = pair.parts();
    let (returned, stored) =
        if symbol.contains("sincos") { (None, &parts[..]) } else { (Some(parts[0]), &parts[1..]) };
    let start = Builder::at_start(session, call.function());
    let places: Vec<_> = stored.iter().map(|&part| start.local(part)).collect();
    let arguments = [&call.operands()[..1], &places].concat();
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.type_of()).collect();
    let function = module.declare_function(symbol, returned.unwrap_or(session.void()).function(&parameters));

    let builder = Builder::before(session, call);
    let result = builder.call(function, &arguments);
    let loaded = places.iter().map(|&place| builder.load(place.allocated(), place));
    let results: Vec<_> = returned.map(|_| result).into_iter().chain(loaded).collect();
    call.replace_with(builder.aggregate(pair, &results));
}

/// What C calls a mathematical function that has no body here.
fn c_name(function: Value) -> Option<String> {
    if !function.is_declaration() {
        return None;
    }
    let name = function.name();
    let Some(intrinsic) = name.strip_prefix("llvm.") else {
        let is_known =
            is_listed(LIBM, &name) || name.strip_suffix('f').is_some_and(|name| is_listed(LIBM, name));
        return is_known.then_some(name);
    };
    let family = intrinsic.split('.').next().filter(|family| is_listed(INTRINSICS, family))?;
    let argument = *function.contents().parts().get(1)?;
    (argument.is_float() || argument.is_double())
        .then(|| format!("{family}{}", if argument.is_float() { "f" } else { "" }))
}

/// NVPTX would divide, truncate and subtract, which is inexact.
fn is_remainder(instruction: Value) -> bool {
    instruction.opcode() == Some(Opcode::LLVMFRem)
        && (instruction.type_of().is_float() || instruction.type_of().is_double())
}

pub fn is_in_libdevice(name: &str) -> bool {
    name.starts_with(PREFIX)
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn missing(message: String) -> Error {
    Error::new(message).with_help("`oxacc doctor` says how to get NVIDIA's libdevice.10.bc")
}

//! What cannot run on a device. LLVM would abort on most of it.

use crate::llvm::{Module, Opcode, Type, Value};
use crate::{Error, names};

const CONVERSIONS: [Opcode; 4] =
    [Opcode::LLVMSIToFP, Opcode::LLVMUIToFP, Opcode::LLVMFPToSI, Opcode::LLVMFPToUI];

const MOST_SHARED_BYTES: u64 = 48 * 1024;
const MOST_PARAMETER_BYTES: u64 = 32_764;

pub enum Fault {
    LongReal,
    WideAtomic,
    WideConversion,
    InlineAssembly,
    IndirectCall,
    ComputedGoto,
    /// Each of these two holds a size in bytes.
    SharedMemory(u64),
    Parameters(u64),
    /// Each of these holds a symbol.
    ThreadLocal(String),
    AddressInConstant(String),
    MismatchedCall(String),
    Intrinsic(String),
    HostOnly(String),
    /// Another file may yet define it.
    Undefined(String),
}

impl Fault {
    pub fn of_instruction<'s>(module: &Module<'s>, instruction: Value<'s>) -> Option<Fault> {
        let types = || instruction.operands().into_iter().chain([instruction]).map(Value::type_of);
        if types().any(|used| used.holds_long_real()) {
            return Some(Fault::LongReal);
        }
        let is_wide = |used: Type<'s>| used.is_integer() && module.size_of(used) > 8;
        if instruction.ordering().is_some() && types().any(is_wide) {
            return Some(Fault::WideAtomic);
        }
        if instruction.opcode().is_some_and(|opcode| CONVERSIONS.contains(&opcode)) && types().any(is_wide) {
            return Some(Fault::WideConversion);
        }
        if instruction.opcode() == Some(Opcode::LLVMIndirectBr) {
            return Some(Fault::ComputedGoto);
        }
        let callee = instruction.callee()?;
        if callee.is_inline_assembly() {
            Some(Fault::InlineAssembly)
        } else if !callee.is_function() {
            Some(Fault::IndirectCall)
        } else if !callee.is_declaration() && callee.contents() != instruction.called_signature() {
            Some(Fault::MismatchedCall(callee.name()))
        } else {
            None
        }
    }

    pub fn of_sizes(shared_bytes: u64, parameter_bytes: u64) -> Option<Fault> {
        let shared = (shared_bytes > MOST_SHARED_BYTES).then_some(Fault::SharedMemory(shared_bytes));
        shared.or((parameter_bytes > MOST_PARAMETER_BYTES).then_some(Fault::Parameters(parameter_bytes)))
    }

    pub fn error(&self) -> Error {
        let cannot = |what: &str| Error::new(format!("device code cannot {what}"));
        let shown = names::for_users;
        match self {
            Fault::LongReal => cannot("use reals wider than double precision, such as `long double`")
                .with_help("use double precision, in constants too"),
            Fault::WideAtomic => cannot("access more than 8 bytes atomically"),
            Fault::WideConversion => cannot("convert between reals and 128-bit integers"),
            Fault::InlineAssembly => cannot("hold inline assembly"),
            Fault::IndirectCall => {
                cannot("call a virtual function or a function pointer whose target is unknown")
                    .with_help("call the function by its name")
            }
            Fault::ComputedGoto => cannot("jump to a computed label"),
            Fault::SharedMemory(bytes) => over_limit("shared memory", *bytes, MOST_SHARED_BYTES)
                .with_help("use fewer or smaller arrays that are `shared` or private to a gang"),
            Fault::Parameters(bytes) => over_limit("arguments", *bytes, MOST_PARAMETER_BYTES)
                .with_help("name large structures in a data clause, or split the loop"),
            Fault::ThreadLocal(name) => cannot(&format!("use `{}`, which is thread-local", shown(name))),
            Fault::AddressInConstant(name) => {
                cannot(&format!("use a constant that holds the host's address of `{}`", shown(name)))
            }
            Fault::MismatchedCall(name) => {
                Error::new(format!("this call does not match the definition of `{}`", shown(name)))
                    .with_help("pass the arguments that the definition takes")
            }
            Fault::Intrinsic(name) if name.starts_with("llvm.va_") => {
                cannot("take a variable number of arguments")
            }
            Fault::Intrinsic(name) => {
                cannot(&format!("use the built-in `{}`", name.trim_start_matches("llvm.")))
            }
            Fault::HostOnly(name) if name == "__cxa_allocate_exception" => cannot("throw an exception"),
            Fault::HostOnly(name) if name == "__cxa_guard_acquire" => {
                cannot("initialise a static variable at run time")
                    .with_help("make it `constexpr`, or not static")
            }
            Fault::HostOnly(name) => cannot(&format!("call `{}`, which only the host has", shown(name)))
                .with_help("move the call out of the compute region"),
            Fault::Undefined(name) => cannot(&format!(
                "call `{}`: no file compiles it for the device",
                shown(name)
            ))
            .with_help(
                "give its definition an `acc routine` directive, and compile that file with the same `-acc`",
            ),
        }
    }
}

fn over_limit(what: &str, bytes: u64, limit: u64) -> Error {
    Error::new(format!("this kernel needs {bytes} bytes of {what}, and a GPU allows {limit}"))
}

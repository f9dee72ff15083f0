//! Makes code for the `check` device tell the runtime of each access, barrier and allocation before it happens.

use std::collections::{HashMap, HashSet};

use oxacc_abi::{ATOMIC_ACCESS, COPYING_ACCESS, OWN_VARIABLE, UNKNOWN, VOLATILE_ACCESS, WRITING_ACCESS};

use super::survey::Kernel;
use crate::Frame;
use crate::llvm::{Builder, Linkage, Module, Opcode, Ordering, Value};
use crate::memory::SHARED_SPACE;

/// An instruction to report, with the user's line.
pub struct Located<'s> {
    instruction: Value<'s>,
    event: Event,
    place: Option<Frame>,
}

pub const DESCRIBE: &str = "ox_describe";

/// Finds the instructions while they still have their lines.
pub fn locate<'s>(module: &Module<'s>) -> Vec<Located<'s>> {
    let located = module.instructions().filter_map(|instruction| {
        let event = Event::of(instruction)?;
        Some(Located { instruction, event, place: users_line(module, instruction) })
    });
    located.collect()
}

pub fn insert<'s>(module: &Module<'s>, located: &[Located<'s>], kernels: &[Kernel]) {
    let forms = kernels.iter().filter_map(|kernel| module.function(&kernel.name));
    let arguments = forms.flat_map(|form| form.parameters().into_iter().zip(0..)).collect();
    let mut prober = Prober {
        module,
        arguments,
        described: HashMap::new(),
        texts: HashMap::new(),
        spills: HashMap::new(),
    };
    let descriptions = module.function(DESCRIBE).map(Value::calls).unwrap_or_default();
    descriptions.iter().for_each(|&call| prober.hear_description(call));
    located.iter().for_each(|located| prober.probe(located));
    descriptions.into_iter().for_each(|call| call.replace_with(call.operands()[BASE]));
    prober.announce_shared_variables();
    for (name, watched) in ALLOCATORS {
        if let Some(function) = module.function(name).filter(|function| function.is_declaration()) {
            function.replace_uses(module.declare_function(watched, function.contents()));
        }
    }
}

const ALLOCATORS: [(&str, &str); 4] = [
    ("ox_allocate", "ox_check_allocate"),
    ("malloc", "ox_check_allocate"),
    ("ox_release", "ox_check_release"),
    ("free", "ox_check_release"),
];
/// Among the operands of [`DESCRIBE`].
const KIND: usize = 1;
const BASE: usize = 2;
/// `OX_SHARED_MEMORY` puts this before the user's name.
const SHARED_PREFIX: &str = "ox_shared_";

#[derive(Clone, Copy)]
enum Event {
    Load,
    Store,
    Update,
    Copy,
    Fill,
    Fence,
    Barrier,
}

impl Event {
    fn of(instruction: Value) -> Option<Event> {
        match instruction.opcode()? {
            Opcode::LLVMLoad => Some(Event::Load),
            Opcode::LLVMStore => Some(Event::Store),
            Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => Some(Event::Update),
            Opcode::LLVMFence => Some(Event::Fence),
            _ => match instruction.callee()?.name().as_str() {
                name if name.starts_with("llvm.memcpy") || name.starts_with("llvm.memmove") => {
                    Some(Event::Copy)
                }
                name if name.starts_with("llvm.memset") => Some(Event::Fill),
                name if name.starts_with("ox_sync_block") => Some(Event::Barrier),
                "ox_fence" => Some(Event::Fence),
                _ => None,
            },
        }
    }
}

struct Prober<'a, 's> {
    module: &'a Module<'s>,
    arguments: HashMap<Value<'s>, i64>,
    /// By the value from which the variable's addresses are computed.
    described: HashMap<Value<'s>, Described<'s>>,
    texts: HashMap<String, Value<'s>>,
    /// For each function and size, where a value waits while the runtime compares it with the old one.
    spills: HashMap<(Value<'s>, u64), Value<'s>>,
}

#[derive(Clone, Copy)]
struct Described<'s> {
    identity: Value<'s>,
    is_own: bool,
}

impl<'s> Prober<'_, 's> {
    /// Code reaches the variable from the call's result, or, if it drops that, from the address that it gave.
    fn hear_description(&mut self, call: Value<'s>) {
        let (session, mut operands) = (self.module.session, call.operands());
        let root = if call.users().is_empty() { operands[BASE] } else { call };
        let identity =
            self.module.define_variable("", session.integer(8).zero(), Linkage::LLVMPrivateLinkage);
        let is_own = operands[KIND].as_integer().is_some_and(|kind| kind >= OWN_VARIABLE.into());
        self.described.insert(root, Described { identity, is_own });
        operands.rotate_right(1);
        operands[0] = identity;
        self.call(&Builder::before(session, call), "ox_check_describe", &operands);
    }

    fn probe(&mut self, located: &Located<'s>) {
        let (instruction, session) = (located.instruction, self.module.session);
        let (builder, operands) = (Builder::before(session, instruction), instruction.operands());
        let size = |value: Value<'s>| session.integer(64).constant(self.module.size_of(value.type_of()));
        let length = || builder.cast(Opcode::LLVMZExt, operands[2], session.integer(64));
        let releases = instruction.ordering().is_some_and(|ordering| {
            !matches!(ordering, Ordering::LLVMAtomicOrderingMonotonic | Ordering::LLVMAtomicOrderingAcquire)
        });
        if releases || matches!(located.event, Event::Fence) {
            self.call(&builder, "ox_check_fence", &[]);
        }
        match located.event {
            Event::Load => self.access(located, "ox_check_read", operands[0], &[size(instruction)]),
            Event::Store if self.is_unwatched(root_of(operands[1])) => {}
            Event::Store => {
                let (bytes, value) = (size(operands[0]), self.spill(instruction, operands[0]));
                self.access(located, "ox_check_write", operands[1], &[bytes, value]);
            }
            Event::Update => self.access(located, "ox_check_update", operands[0], &[size(operands[1])]),
            Event::Copy => {
                let (bytes, source) = (length(), self.generic(&builder, operands[1]));
                self.access(located, "ox_check_read", operands[1], &[bytes]);
                self.access(located, "ox_check_write", operands[0], &[bytes, source]);
            }
            Event::Fill => {
                let byte = builder.cast(Opcode::LLVMZExt, operands[1], session.integer(64));
                self.access(located, "ox_check_fill", operands[0], &[length(), byte]);
            }
            Event::Barrier => {
                let probe = self.describe(located, None, false);
                self.call(&builder, "ox_check_barrier", &[probe]);
            }
            Event::Fence => {}
        }
    }

    fn access(&mut self, located: &Located<'s>, hook: &str, address: Value<'s>, rest: &[Value<'s>]) {
        let (session, root) = (self.module.session, root_of(address));
        if self.is_unwatched(root) {
            return;
        }
        let (builder, is_write) = (Builder::before(session, located.instruction), hook != "ox_check_read");
        let first = [self.describe(located, Some(root), is_write), self.generic(&builder, address)];
        if self.described.get(&root).is_some_and(|variable| variable.is_own) {
            let value = if hook == "ox_check_write" { rest[1] } else { session.pointer().zero() };
            self.call(&builder, "ox_check_own", &[first[0], first[1], rest[0], root, value]);
        } else {
            self.call(&builder, hook, &[&first, rest].concat());
        }
    }

    fn is_unwatched(&self, root: Value<'s>) -> bool {
        is_private(root) && !self.described.contains_key(&root)
    }

    /// The fields are those of `oxacc_abi::Probe`.
    fn describe(&mut self, located: &Located<'s>, root: Option<Value<'s>>, is_write: bool) -> Value<'s> {
        let session = self.module.session;
        let (word, long) = (session.integer(32), session.integer(64));
        let argument = root.and_then(|root| self.arguments.get(&root).copied()).unwrap_or(UNKNOWN);
        let variable = root.and_then(|root| self.described.get(&root)).copied();
        let flags = flags_of(located, variable.is_some_and(|variable| variable.is_own));
        let (file, line) = located.place.as_ref().map_or(("", 0), |place| (&place.file, place.line));
        let fields = [
            self.text(file, file),
            word.constant(line.into()),
            word.constant((flags | if is_write { WRITING_ACCESS } else { 0 }).into()),
            long.constant(argument as u64),
            variable.map_or(session.pointer().zero(), |variable| variable.identity),
            long.array_of(&[long.zero(); 5]),
        ];
        self.module.define_variable("", session.structure(&fields), Linkage::LLVMPrivateLinkage)
    }

    /// Each function that names a shared variable first says where that is.
    fn announce_shared_variables(&mut self) {
        let session = self.module.session;
        for variable in self.module.variables().into_iter().filter(|&variable| is_shared(variable)) {
            let bytes = session.integer(64).constant(self.module.size_of(variable.contents()));
            let name = self.shared_name(variable);
            for function in functions_using(variable) {
                let builder = Builder::at_start(session, function);
                self.call(&builder, "ox_check_shared", &[self.generic(&builder, variable), bytes, name]);
            }
        }
    }

    fn shared_name(&mut self, variable: Value<'s>) -> Value<'s> {
        let symbol = variable.name();
        let readable = crate::names::for_users(&symbol);
        let name = readable.rsplit_once(SHARED_PREFIX).map_or("", |(_, name)| name);
        self.text(&symbol, name.split('.').next().unwrap_or(name))
    }

    fn spill(&mut self, store: Value<'s>, value: Value<'s>) -> Value<'s> {
        let (session, function) = (self.module.session, store.function());
        let key = (function, self.module.size_of(value.type_of()));
        let new = || Builder::at_start(session, function).local(value.type_of());
        let slot = *self.spills.entry(key).or_insert_with(new);
        Builder::before(session, store).store(value, slot);
        slot
    }

    fn text(&mut self, key: &str, text: &str) -> Value<'s> {
        let new = || self.module.private_constant(self.module.session.text(text));
        *self.texts.entry(key.to_owned()).or_insert_with(new)
    }

    fn generic(&self, builder: &Builder<'s>, address: Value<'s>) -> Value<'s> {
        builder.cast(Opcode::LLVMAddrSpaceCast, address, self.module.session.pointer())
    }

    fn call(&self, builder: &Builder<'s>, hook: &str, arguments: &[Value<'s>]) {
        let types: Vec<_> = arguments.iter().map(|argument| argument.type_of()).collect();
        let signature = self.module.session.void().function(&types);
        builder.call(self.module.declare_function(hook, signature), arguments);
    }
}

/// A thread's own variable counts as only copied if its value stays with the thread.
fn flags_of(&Located { instruction, event, .. }: &Located, is_own: bool) -> u32 {
    let stores_it = |user: &Value| {
        user.opcode() == Some(Opcode::LLVMStore)
            && user.operands()[0] == instruction
            && (!is_own || is_private(root_of(user.operands()[1])))
    };
    let only_copies = match event {
        Event::Load => {
            instruction.users().iter().all(|user| stores_it(user) || only_shuffles(*user, instruction))
        }
        _ => matches!(event, Event::Copy),
    };
    let flags = [
        (instruction.ordering().is_some(), ATOMIC_ACCESS),
        (instruction.is_volatile(), VOLATILE_ACCESS),
        (only_copies, COPYING_ACCESS),
    ];
    flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum()
}

/// Whether `user` only offers the bits of `value` to other lanes, which need not take them.
fn only_shuffles(user: Value, value: Value) -> bool {
    use Opcode::*;
    match user.opcode() {
        Some(LLVMBitCast | LLVMTrunc | LLVMZExt | LLVMLShr) => {
            user.users().into_iter().all(|next| only_shuffles(next, user))
        }
        _ => {
            user.callee().is_some_and(|callee| callee.name() == "ox_shuffle_word")
                && user.operands()[1] == value
        }
    }
}

/// What an address is an offset from.
fn root_of(mut address: Value) -> Value {
    let offsets = |value: Value| {
        value.is_compound_constant()
            || matches!(value.opcode(), Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast))
    };
    while offsets(address) {
        address = address.operands()[0];
    }
    address
}

fn is_private(root: Value) -> bool {
    root.opcode() == Some(Opcode::LLVMAlloca) || root.is_variable() && !is_shared(root)
}

fn is_shared(value: Value) -> bool {
    value.is_variable() && value.address_space() == SHARED_SPACE
}

fn functions_using(variable: Value) -> HashSet<Value> {
    let (mut pending, mut functions) = (variable.users(), HashSet::new());
    while let Some(user) = pending.pop() {
        match user.opcode() {
            Some(_) => _ = functions.insert(user.function()),
            None => pending.extend(user.users()),
        }
    }
    functions
}

/// Line tables do not say which files are the system's, and name a template's instance by its last word alone.
fn is_system_header(file: &str) -> bool {
    ["/include/c++/", "/usr/include/", "/lib/clang/"].iter().any(|folder| file.contains(folder))
}

/// Skips support functions and system headers. An access that was merged from two lines has no column,
/// and takes the line of an operand.
fn users_line<'s>(module: &Module<'s>, instruction: Value<'s>) -> Option<Frame> {
    let is_users = |frame: &Frame| {
        let function = frame.function.as_deref().unwrap_or("");
        frame.column != 0 && !function.starts_with("ox_") && !is_system_header(&frame.file)
    };
    let operands = instruction.operands().into_iter().rev().flat_map(|operand| {
        let merged = (operand.opcode() == Some(Opcode::LLVMPHI)).then(|| operand.operands());
        merged.unwrap_or_default().into_iter().chain([operand])
    });
    let mut candidates = [instruction].into_iter().chain(operands).filter(|value| value.opcode().is_some());
    candidates.find_map(|candidate| candidate.frames(module.session).into_iter().find(is_users))
}

//! Reading, copying and linking modules.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::FlagBehavior;
use llvm_sys::LLVMDiagnosticSeverity::LLVMDSError;
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::core::*;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement};

use super::{Linkage, Type, UNNAMED, Value, list};
use crate::Error;

/// An LLVM context that collects errors, where a bare one would end the process. One for each thread.
pub struct Session {
    pub(super) context: Context,
    errors: Box<RefCell<Vec<String>>>,
}

pub struct Module<'s> {
    pub(super) inner: inkwell::module::Module<'s>,
    pub session: &'s Session,
}

impl Session {
    pub fn new() -> Result<Session, Error> {
        super::library::load()?;
        let session = Session { context: Context::create(), errors: Box::default() };
        let errors = std::ptr::from_ref(&*session.errors).cast_mut().cast();
        ffi!(LLVMContextSetDiagnosticHandler(session.context.raw(), Some(collect_error), errors));
        ffi!(LLVMContextSetDiscardValueNames(session.context.raw(), 1));
        Ok(session)
    }

    pub fn read(&self, bitcode: &[u8]) -> Result<Module<'_>, Error> {
        let (buffer, mut module) = (copy_to_buffer(bitcode), null_mut());
        let failed = ffi!(LLVMParseBitcodeInContext2(self.context.raw(), buffer.as_mut_ptr(), &mut module));
        self.check(failed).map(|()| self.adopt(module))
    }

    pub fn read_text(&self, text: &str) -> Result<Module<'_>, Error> {
        // Text cannot be read without its names, which otherwise only cost time.
        ffi!(LLVMContextSetDiscardValueNames(self.context.raw(), 0));
        let parsed = self.context.create_module_from_ir(copy_to_buffer(text.as_bytes()));
        Ok(Module { inner: parsed.map_err(|error| Error::new(error.to_string()))?, session: self })
    }

    /// Reads no function's body until the linker needs it.
    fn read_lazily(&self, bitcode: &[u8]) -> Result<Module<'_>, Error> {
        // The module takes the buffer over.
        let (buffer, mut module) = (ManuallyDrop::new(copy_to_buffer(bitcode)), null_mut());
        let failed =
            ffi!(LLVMGetBitcodeModuleInContext2(self.context.raw(), buffer.as_mut_ptr(), &mut module));
        self.check(failed).map(|()| self.adopt(module))
    }

    /// The names of the functions that a library defines.
    pub fn functions_defined_in(&self, library: &[u8]) -> Result<Vec<String>, Error> {
        Ok(self.read_lazily(library)?.definitions().into_iter().map(Value::name).collect())
    }

    /// Fails if the last call did, or if LLVM has reported an error since the last check.
    pub(super) fn check(&self, failed: LLVMBool) -> Result<(), Error> {
        let errors = self.errors.take();
        if failed == 0 && errors.is_empty() { Ok(()) } else { Err(Error::new(errors.join("\n"))) }
    }

    fn adopt(&self, module: LLVMModuleRef) -> Module<'_> {
        Module { inner: ffi!(inkwell::module::Module::new(module)), session: self }
    }
}

impl<'s> Module<'s> {
    pub fn bitcode(&self) -> Vec<u8> {
        self.inner.write_bitcode_to_memory().as_slice().to_vec()
    }

    /// A copy whose text has each of `old` replaced, for what the C API cannot change.
    pub fn with_text_replaced(&self, old: &[&str], new: &str) -> Result<Module<'s>, Error> {
        let text = self.inner.print_to_string().to_string();
        let text = old.iter().fold(text, |text, old| text.replace(old, new));
        self.session.read_text(&text)
    }

    pub fn link(&self, other: Module<'s>) -> Result<(), Error> {
        // The linker destroys its source.
        let other = ManuallyDrop::new(other);
        self.session.check(ffi!(LLVMLinkModules2(self.raw(), other.raw())))
    }

    /// Takes those of a library's functions that the module calls and does not define.
    pub fn link_library(&self, library: &[u8]) -> Result<(), Error> {
        let library = self.session.read_lazily(library)?;
        ffi!(LLVMSetTarget(library.raw(), LLVMGetTarget(self.raw())));
        ffi!(LLVMSetDataLayout(library.raw(), LLVMGetDataLayoutStr(self.raw())));
        for function in library.definitions().into_iter().filter(|function| !function.is_local()) {
            function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            function.forget_processor();
        }
        // The module may have taken the library once already.
        let is_taken = |name: &str| self.variable(name).is_some_and(|own| !own.is_declaration());
        for variable in library.variables() {
            if !variable.is_declaration() && !variable.is_local() && is_taken(&variable.name()) {
                variable.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            }
        }
        self.link(library)
    }

    pub fn functions(&self) -> Vec<Value<'s>> {
        list(ffi!(LLVMGetFirstFunction(self.raw())), LLVMGetNextFunction).map(Value::new).collect()
    }

    /// The functions that have bodies.
    pub fn definitions(&self) -> Vec<Value<'s>> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value<'s>> + use<'s> {
        self.functions().into_iter().flat_map(Value::instructions)
    }

    pub fn variables(&self) -> Vec<Value<'s>> {
        list(ffi!(LLVMGetFirstGlobal(self.raw())), LLVMGetNextGlobal).map(Value::new).collect()
    }

    /// Each alias, with what it stands for.
    pub fn aliases(&self) -> Vec<(Value<'s>, Value<'s>)> {
        let aliases = list(ffi!(LLVMGetFirstGlobalAlias(self.raw())), LLVMGetNextGlobalAlias);
        aliases.map(|alias| (Value::new(alias), Value::new(ffi!(LLVMAliasGetAliasee(alias))))).collect()
    }

    /// Functions whose body the loader chooses, such as those with `target_clones`.
    pub fn indirect_functions(&self) -> Vec<Value<'s>> {
        list(ffi!(LLVMGetFirstGlobalIFunc(self.raw())), LLVMGetNextGlobalIFunc).map(Value::new).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value<'s>> {
        Value::optional(ffi!(LLVMGetNamedFunctionWithLength(self.raw(), name.as_ptr().cast(), name.len())))
    }

    pub fn variable(&self, name: &str) -> Option<Value<'s>> {
        Value::optional(ffi!(LLVMGetNamedGlobalWithLength(self.raw(), name.as_ptr().cast(), name.len())))
    }

    /// The function of this name, declared now if there is none.
    pub fn declare_function(&self, name: &str, signature: Type<'s>) -> Value<'s> {
        Value::new(ffi!(LLVMGetOrInsertFunction(self.raw(), name.as_ptr().cast(), name.len(), signature.0)))
    }

    pub fn declare_variable(&self, name: &str, contents: Type<'s>) -> Value<'s> {
        let variable = Value::new(ffi!(LLVMAddGlobal(self.raw(), contents.0, UNNAMED)));
        variable.set_name(name);
        variable
    }

    pub fn define_variable(&self, name: &str, contents: Value<'s>, linkage: Linkage) -> Value<'s> {
        let variable = self.declare_variable(name, contents.type_of());
        variable.set_initializer(Some(contents));
        variable.set_linkage(linkage);
        variable
    }

    /// The bytes that each index of a `getelementptr` counts, or `None` from a structure's field on.
    pub fn index_sizes(&self, address: Value<'s>) -> impl Iterator<Item = Option<i64>> {
        let levels = std::iter::successors(Some(address.indexed_type()), |outer| {
            outer.parts().pop().filter(|_| !outer.is_structure())
        });
        levels.map(|level| Some(self.size_of(level) as i64)).chain(std::iter::repeat(None))
    }

    /// The bytes that a `getelementptr` adds, if its indices are constants and none is negative.
    pub fn constant_offset(&self, address: Value<'s>) -> Option<u64> {
        let (mut level, mut offset) = (address.indexed_type().array(0), 0);
        for index in &address.operands()[1..] {
            let index = u32::try_from(index.as_signed()?).ok()?;
            if level.is_structure() {
                offset += ffi!(LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw()), level.0, index));
                level = level.parts()[index as usize];
            } else {
                level = level.parts().pop()?;
                offset += u64::from(index) * self.size_of(level);
            }
        }
        Some(offset)
    }

    /// A local variable in another address space.
    pub fn define_variable_in(&self, space: u32, name: &str, contents: Value<'s>) -> Value<'s> {
        let variable =
            Value::new(ffi!(LLVMAddGlobalInAddressSpace(self.raw(), contents.type_of().0, UNNAMED, space)));
        variable.set_name(name);
        variable.set_initializer(Some(contents));
        variable.set_linkage(Linkage::LLVMInternalLinkage);
        variable
    }

    pub fn private_constant(&self, contents: Value<'s>) -> Value<'s> {
        let variable = self.define_variable("", contents, Linkage::LLVMPrivateLinkage);
        variable.make_constant();
        variable
    }

    pub fn size_of(&self, contents: Type<'s>) -> u64 {
        if ffi!(LLVMTypeIsSized(contents.0)) == 0 {
            return 0;
        }
        ffi!(LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw()), contents.0))
    }

    pub fn integer_flag(&self, name: &str) -> Option<u64> {
        let flag = ffi!(LLVMGetModuleFlag(self.raw(), name.as_ptr().cast(), name.len()));
        let node = (!flag.is_null()).then(|| Value::from_metadata(self.session, flag))?;
        node.metadata_operands().first().copied().flatten()?.as_integer()
    }

    pub fn set_integer_flag(&self, name: &str, value: u64) {
        let value = self.session.context.i32_type().const_int(value, false);
        self.inner.add_basic_value_flag(name, FlagBehavior::Override, value);
    }

    pub fn append_assembly(&self, text: &str) {
        ffi!(LLVMAppendModuleInlineAsm(self.raw(), text.as_ptr().cast(), text.len()));
    }

    /// Unlike its bitcode, this does not depend on what else the module once held, or on where it came from.
    pub fn anonymous_text(&self) -> Vec<u8> {
        self.set_file_name("");
        self.inner.print_to_string().to_bytes().to_vec()
    }

    pub fn set_file_name(&self, name: &str) {
        self.inner.set_source_file_name(name);
    }

    pub fn clear_assembly(&self) {
        self.inner.set_inline_assembly("");
    }

    pub fn strip_debug_info(&self) {
        self.inner.strip_debug_info();
    }

    pub(super) fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }
}

/// Inkwell's own `clone` runs the verifier first, which takes longer than the copy.
impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        self.session.adopt(ffi!(LLVMCloneModule(self.raw())))
    }
}

fn copy_to_buffer(bytes: &[u8]) -> MemoryBuffer<'static> {
    MemoryBuffer::create_from_memory_range_copy(bytes, "")
}

/// Drops warnings and remarks, such as that a loop was not vectorised.
extern "C" fn collect_error(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    if ffi!(LLVMGetDiagInfoSeverity(diagnostic)) != LLVMDSError {
        return;
    }
    // SAFETY: `errors` is the session's boxed list, which outlives its context, and the text is ours to free.
    unsafe {
        let text = LLVMGetDiagInfoDescription(diagnostic);
        let errors = &*errors.cast::<RefCell<Vec<String>>>();
        errors.borrow_mut().push(CStr::from_ptr(text).to_string_lossy().into_owned());
        LLVMDisposeMessage(text);
    }
}

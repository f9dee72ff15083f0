//! Types, and constants made from them.

use std::marker::PhantomData;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Session, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type<'s>(pub(super) LLVMTypeRef, PhantomData<&'s Session>);

impl Session {
    pub fn void(&self) -> Type<'_> {
        Type::new(ffi!(LLVMVoidTypeInContext(self.context.raw())))
    }

    pub fn integer(&self, bits: u32) -> Type<'_> {
        Type::new(ffi!(LLVMIntTypeInContext(self.context.raw(), bits)))
    }

    pub fn pointer(&self) -> Type<'_> {
        self.pointer_into(0)
    }

    pub fn pointer_into(&self, address_space: u32) -> Type<'_> {
        Type::new(ffi!(LLVMPointerTypeInContext(self.context.raw(), address_space)))
    }

    /// Zero-terminated.
    pub fn text(&self, text: &str) -> Value<'_> {
        Value::new(ffi!(LLVMConstStringInContext2(self.context.raw(), text.as_ptr().cast(), text.len(), 0)))
    }

    /// Laid out as C would.
    pub fn structure<'s>(&'s self, fields: &[Value<'s>]) -> Value<'s> {
        let (fields, count) = Value::raw_list(fields);
        Value::new(ffi!(LLVMConstStructInContext(self.context.raw(), fields, count, 0)))
    }
}

impl<'s> Type<'s> {
    pub fn zero(self) -> Value<'s> {
        Value::new(ffi!(LLVMConstNull(self.0)))
    }

    /// For an integer type, or a vector of them.
    pub fn all_ones(self) -> Value<'s> {
        Value::new(ffi!(LLVMConstAllOnes(self.0)))
    }

    /// For an integer type.
    pub fn constant(self, value: u64) -> Value<'s> {
        Value::new(ffi!(LLVMConstInt(self.0, value, 0)))
    }

    /// For a floating-point type.
    pub fn real(self, value: f64) -> Value<'s> {
        Value::new(ffi!(LLVMConstReal(self.0, value)))
    }

    /// For a function type: inline assembly that can be called as one, and has no effect but its result.
    pub fn assembly(self, text: &str, constraints: &str) -> Value<'s> {
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let [(text, length), (constraints, count)] =
            [text, constraints].map(|text| (text.as_ptr().cast(), text.len()));
        Value::new(ffi!(LLVMGetInlineAsm(self.0, text, length, constraints, count, 0, 0, dialect, 0)))
    }

    pub fn array_of(self, elements: &[Value<'s>]) -> Value<'s> {
        let (elements, count) = Value::raw_list(elements);
        Value::new(ffi!(LLVMConstArray2(self.0, elements, count.into())))
    }

    pub fn array(self, length: u64) -> Type<'s> {
        Type::new(ffi!(LLVMArrayType2(self.0, length)))
    }

    pub fn vector(self, lanes: u32) -> Type<'s> {
        Type::new(ffi!(LLVMVectorType(self.0, lanes)))
    }

    /// 1 unless it is a vector.
    pub fn lanes(self) -> u32 {
        if self.kind() == LLVMVectorTypeKind { ffi!(LLVMGetVectorSize(self.0)) } else { 1 }
    }

    /// The type of a function that returns `self`.
    pub fn function(self, parameters: &[Type<'s>]) -> Type<'s> {
        let mut parameters: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        Type::new(ffi!(LLVMFunctionType(self.0, parameters.as_mut_ptr(), parameters.len() as u32, 0)))
    }

    /// A structure's fields, an array's element, or a function's result and then its parameters.
    pub fn parts(self) -> Vec<Type<'s>> {
        let mut parts = vec![std::ptr::null_mut(); ffi!(LLVMGetNumContainedTypes(self.0)) as usize];
        ffi!(LLVMGetSubtypes(self.0, parts.as_mut_ptr()));
        parts.into_iter().map(Type::new).collect()
    }

    pub fn is_integer(self) -> bool {
        self.kind() == LLVMIntegerTypeKind
    }

    pub fn is_float(self) -> bool {
        self.kind() == LLVMFloatTypeKind
    }

    pub fn is_double(self) -> bool {
        self.kind() == LLVMDoubleTypeKind
    }

    pub fn is_real(self) -> bool {
        self.is_float() || self.is_double()
    }

    pub fn is_structure(self) -> bool {
        self.kind() == LLVMStructTypeKind
    }

    /// For a structure. It is empty if there is none.
    pub fn name(self) -> String {
        let name = ffi!(LLVMGetStructName(self.0));
        if name.is_null() {
            String::new()
        } else {
            ffi!(std::ffi::CStr::from_ptr(name)).to_string_lossy().into()
        }
    }

    pub fn holds_pointer(self) -> bool {
        self.kind() == LLVMPointerTypeKind || self.parts().into_iter().any(Type::holds_pointer)
    }

    /// Whether it is or holds a real that is wider than `double`.
    pub fn holds_long_real(self) -> bool {
        matches!(self.kind(), LLVMX86_FP80TypeKind | LLVMFP128TypeKind)
            || self.parts().into_iter().any(Type::holds_long_real)
    }

    pub(super) fn new(raw: LLVMTypeRef) -> Type<'s> {
        Type(raw, PhantomData)
    }

    fn kind(self) -> llvm_sys::LLVMTypeKind {
        ffi!(LLVMGetTypeKind(self.0))
    }
}

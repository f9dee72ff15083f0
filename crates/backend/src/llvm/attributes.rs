//! Attributes of functions, their parameters and calls.

use llvm_sys::LLVMAttributeFunctionIndex as WHOLE_FUNCTION;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Type, Value, lent_text};

/// For functions, except where a method says otherwise.
impl<'s> Value<'s> {
    /// For an attribute that LLVM defines and that has no value, such as `noinline`. Any other callee has none.
    pub fn has_flag(self, name: &str) -> bool {
        self.is_function() && !ffi!(LLVMGetEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, kind(name))).is_null()
    }

    /// For a call: whether it names a function that has the flag.
    pub fn calls_with_flag(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.has_flag(name))
    }

    /// For a call: whether it is known to return, and to touch no memory.
    pub fn is_pure_call(self) -> bool {
        self.callee().is_some_and(|callee| callee.is_function() && callee.is_pure())
    }

    pub fn is_pure(self) -> bool {
        let memory = ffi!(LLVMGetEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, kind("memory")));
        !memory.is_null() && ffi!(LLVMGetEnumAttributeValue(memory)) == 0 && self.has_flag("willreturn")
    }

    pub fn add_flag(self, name: &str) {
        let flag = ffi!(LLVMCreateEnumAttribute(LLVMGetValueContext(self.0), kind(name), 0));
        ffi!(LLVMAddAttributeAtIndex(self.0, WHOLE_FUNCTION, flag));
    }

    pub fn remove_flag(self, name: &str) {
        ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, WHOLE_FUNCTION, kind(name)));
    }

    pub fn attribute(self, key: &str) -> Option<String> {
        let found = ffi!(LLVMGetStringAttributeAtIndex(
            self.0,
            WHOLE_FUNCTION,
            key.as_ptr().cast(),
            key.len() as u32
        ));
        (!found.is_null())
            .then(|| lent_text(|length: &mut u32| ffi!(LLVMGetStringAttributeValue(found, length))))
    }

    /// For a function or a call.
    pub fn set_attribute(self, key: &str, value: &str) {
        let attribute = ffi!(LLVMCreateStringAttribute(
            LLVMGetValueContext(self.0),
            key.as_ptr().cast(),
            key.len() as u32,
            value.as_ptr().cast(),
            value.len() as u32,
        ));
        let add = if self.is_function() { LLVMAddAttributeAtIndex } else { LLVMAddCallSiteAttribute };
        ffi!(add(self.0, WHOLE_FUNCTION, attribute));
    }

    pub fn remove_attribute(self, key: &str) {
        ffi!(LLVMRemoveStringAttributeAtIndex(self.0, WHOLE_FUNCTION, key.as_ptr().cast(), key.len() as u32));
    }

    pub fn declare_pure(self) -> Value<'s> {
        // A `memory` attribute with no bits set means that it touches none.
        for flag in ["memory", "nounwind", "willreturn"] {
            self.add_flag(flag);
        }
        self
    }

    pub fn has_feature(self, name: &str) -> bool {
        let features = self.attribute("target-features").unwrap_or_default();
        features.split(',').any(|feature| feature.strip_prefix('+') == Some(name))
    }

    /// They are written as in `+avx2,+fma`.
    pub fn add_features(self, features: &str) {
        let own = self.attribute("target-features").map(|own| own + ",");
        self.set_attribute("target-features", &(own.unwrap_or_default() + features));
    }

    /// Leaves the choice of processor to the target machine.
    pub fn forget_processor(self) {
        for key in ["target-cpu", "target-features", "tune-cpu"] {
            self.remove_attribute(key);
        }
    }

    /// Spares the function all optimisation, and sends it through the quick instruction selector.
    pub fn leave_unoptimized(self) {
        for contrary in ["alwaysinline", "optsize", "minsize", "optdebug"] {
            self.remove_flag(contrary);
        }
        self.add_flag("noinline");
        self.add_flag("optnone");
    }

    pub fn has_parameter_flag(self, parameter: usize, name: &str) -> bool {
        !ffi!(LLVMGetEnumAttributeAtIndex(self.0, parameter as u32 + 1, kind(name))).is_null()
    }

    pub fn remove_parameter_flag(self, parameter: usize, name: &str) {
        ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, parameter as u32 + 1, kind(name)));
    }

    /// The structure that a call copies, if the parameter is the address of one.
    pub fn copied_parameter(self, parameter: usize) -> Option<Type<'s>> {
        let found = ffi!(LLVMGetEnumAttributeAtIndex(self.0, parameter as u32 + 1, kind("byval")));
        (!found.is_null()).then(|| Type::new(ffi!(LLVMGetTypeAttributeValue(found))))
    }

    /// Makes the function's only `call` pass structures by address, with no copy.
    pub fn stop_copying_parameters(self, call: Value<'s>) {
        for index in 1..=ffi!(LLVMCountParams(self.0)) {
            ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, index, kind("byval")));
            ffi!(LLVMRemoveCallSiteEnumAttribute(call.0, index, kind("byval")));
        }
    }

    /// Makes `call` pass each argument in the way that this function expects.
    pub fn lend_parameter_attributes(self, call: Value<'s>) {
        for index in 1..=ffi!(LLVMCountParams(self.0)) {
            let count = ffi!(LLVMGetAttributeCountAtIndex(self.0, index)) as usize;
            let mut attributes: Vec<LLVMAttributeRef> = vec![std::ptr::null_mut(); count];
            ffi!(LLVMGetAttributesAtIndex(self.0, index, attributes.as_mut_ptr()));
            for attribute in attributes {
                ffi!(LLVMAddCallSiteAttribute(call.0, index, attribute));
            }
        }
    }
}

fn kind(name: &str) -> u32 {
    ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

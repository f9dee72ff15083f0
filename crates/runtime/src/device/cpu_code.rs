//! What kernels that run on the CPU need: memory for a launch, and the primitives that all their forms call.

use std::ffi::{c_char, c_int};

use oxacc_abi::COUNTER;

use super::{Device, Queue, parameters};
use crate::error;
use crate::launch::{Call, Need};
use crate::raw;
use crate::shape::Shape;

/// Calls `run` with the address of the kernel's parameters, once each has its memory.
pub fn with_parameters(device: &dyn Device, call: &mut Call, shape: Shape, run: impl FnOnce(usize)) {
    let needs = call.needs(shape);
    if needs.is_empty() {
        return call.enqueue(shape, || parameters::with_list(call, run));
    }
    let bytes = Need::total(&needs);
    let memory =
        device.allocate(bytes, Queue::Synchronous).unwrap_or_else(|| call.fail_without_memory(bytes));
    for need in &needs {
        call.addresses[need.index] = memory + need.offset;
        if need.is_filled() {
            raw::copy(memory + need.offset, need.host(), need.bytes);
        } else if need.argument.kind == COUNTER {
            raw::bytes_mut(memory + need.offset, need.bytes).fill(0);
        }
    }
    call.enqueue(shape, || parameters::with_list(call, run));
    for need in needs.iter().filter(|need| need.is_copied_back()) {
        need.copy_back(memory + need.offset);
    }
    device.release(memory, Queue::Synchronous);
}

#[unsafe(no_mangle)]
extern "C" fn ox_stop(status: c_int, message: *const c_char) -> ! {
    error::stop(status, &raw::text(message))
}

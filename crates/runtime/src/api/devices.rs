//! Routines that choose and describe devices.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use crate::context::Context;
use crate::device::Queue;
use crate::selection::{Choice, Kind, device_type};
use crate::thread::Thread;

/// Without a number, a thread stays on its device if that is of this kind.
pub fn set(thread: &Thread, kind: Kind, number: Option<i64>) {
    let current = thread.choice();
    thread.choose(match number {
        None if current.kind == kind => current,
        _ => Choice::new(kind, number.unwrap_or(-1)),
    });
    if number.is_some() {
        crate::cudafor::variables::move_statics_to(thread.context());
        // This makes it the current device for CUDA libraries too.
        thread.context().device.wait(Some(Queue::Synchronous));
    }
}

pub fn init(thread: &Thread, kind: Kind, number: Option<i64>) {
    set(thread, kind, number);
    Context::open(thread.choice());
}

pub fn shut_down(kind: Kind, number: Option<i64>) {
    let is_meant = |choice: Choice| {
        choice.kind == kind && number.is_none_or(|number| choice == Choice::new(kind, number))
    };
    Context::all().into_iter().filter(|context| is_meant(context.choice)).for_each(Context::shut_down);
}

routines! { thread;
    fn acc_get_num_devices(type_code: c_int) -> c_int {
        let kind = kind_of(thread, type_code).filter(|_| type_code != device_type::NONE);
        kind.map_or(0, Kind::count) as c_int
    }

    fn acc_set_device_type(type_code: c_int) {
        set(thread, demanded(thread, type_code), None);
    }

    fn acc_set_device(type_code: c_int) {
        set(thread, demanded(thread, type_code), None);
    }

    fn acc_get_device_type() -> c_int {
        thread.choice().kind.type_code()
    }

    fn acc_set_device_num(number: c_int, type_code: c_int) {
        set(thread, demanded(thread, type_code), Some(number.into()));
    }

    fn acc_get_device_num(type_code: c_int) -> c_int {
        let current = thread.choice();
        match kind_of(thread, type_code) {
            Some(kind) if kind == current.kind => current.number as c_int,
            Some(kind) => Choice::new(kind, -1).number as c_int,
            None => -1,
        }
    }

    fn acc_get_property(number: c_int, type_code: c_int, property: c_int) -> usize {
        described(thread, number, type_code).map_or(0, |context| match property {
            MEMORY => context.device.memory().1,
            FREE_MEMORY => context.device.memory().0,
            SHARED_MEMORY_SUPPORT => context.device.shares_memory().into(),
            _ => 0,
        })
    }

    fn acc_get_property_string(number: c_int, type_code: c_int, property: c_int) -> *const c_char {
        described(thread, number, type_code).map_or(ptr::null(), |context| match property {
            NAME => context.device.description().name.as_ptr(),
            VENDOR => context.device.description().vendor.as_ptr(),
            DRIVER => context.device.description().driver.as_ptr(),
            _ => ptr::null(),
        })
    }

    fn acc_get_memory() -> usize {
        thread.context().device.memory().1
    }

    fn acc_get_free_memory() -> usize {
        thread.context().device.memory().0
    }

    fn acc_init(type_code: c_int) {
        init(thread, demanded(thread, type_code), None);
    }

    fn acc_init_device(number: c_int, type_code: c_int) {
        init(thread, demanded(thread, type_code), Some(number.into()));
    }

    fn acc_shutdown(type_code: c_int) {
        shut_down(demanded(thread, type_code), None);
    }

    fn acc_shutdown_device(number: c_int, type_code: c_int) {
        shut_down(demanded(thread, type_code), Some(number.into()));
    }

    fn acc_get_current_cuda_device() -> *mut c_void {
        thread.context().device.as_cuda().map_or(ptr::null_mut(), |cuda| cuda.handles().0)
    }

    fn acc_get_current_cuda_context() -> *mut c_void {
        thread.context().device.as_cuda().map_or(ptr::null_mut(), |cuda| cuda.handles().1)
    }
}

/// GPU forms have a definition of their own.
#[unsafe(no_mangle)]
extern "C" fn acc_on_device(type_code: c_int) -> c_int {
    (type_code == device_type::HOST).into()
}

/// The values of `acc_device_property_t`.
const MEMORY: c_int = 1;
const FREE_MEMORY: c_int = 2;
const SHARED_MEMORY_SUPPORT: c_int = 3;
const NAME: c_int = 0x10001;
const VENDOR: c_int = 0x10002;
const DRIVER: c_int = 0x10003;

fn kind_of(thread: &Thread, type_code: c_int) -> Option<Kind> {
    Kind::of_type(type_code, || thread.choice().kind)
}

fn demanded(thread: &Thread, type_code: c_int) -> Kind {
    Kind::demanded(type_code, || thread.choice().kind)
}

fn described(thread: &Thread, number: c_int, type_code: c_int) -> Option<&'static Context> {
    if type_code == device_type::CURRENT {
        return Some(Context::open(thread.choice()));
    }
    let kind = kind_of(thread, type_code)?;
    let number = usize::try_from(number).ok().filter(|&number| number < kind.count())?;
    Some(Context::open(Choice { kind, number }))
}

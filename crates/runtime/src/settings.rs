//! How the program was built, and what its environment asks for.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use oxacc_abi::reports::Report;
use oxacc_abi::{FOR_CHECK, FOR_GPU, FOR_HOST, FOR_MULTICORE};

use crate::error::{Fault, fail};

pub struct Environment {
    pub device_type: Option<String>,
    pub device_number: usize,
    pub cores: usize,
    pub notify: u32,
    pub time: bool,
    pub remarks: bool,
    pub profile_folder: Option<PathBuf>,
    pub synchronous: bool,
    /// How many `check` devices there are.
    pub check_devices: usize,
    /// They run the forms and shapes that a GPU would, and not a thread for each iteration.
    pub check_as_gpu: bool,
    pub ignored_reports: Vec<Report>,
    /// The managed heap is pinned host memory, which the GPU reaches across the bus.
    pub pinned_heap: bool,
}

pub static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| Environment {
    device_type: variable("ACC_DEVICE_TYPE").map(|name| name.to_lowercase()),
    device_number: number("ACC_DEVICE_NUM").unwrap_or(0),
    cores: number("ACC_NUM_CORES").filter(|&cores| cores > 0).unwrap_or_else(available_cores),
    notify: vendor_number("NOTIFY"),
    time: vendor_number("TIME") != 0,
    remarks: number("OXACC_REMARKS").unwrap_or(0) != 0,
    profile_folder: std::env::var_os("OXACC_PROFILE").and_then(|folder| std::path::absolute(folder).ok()),
    synchronous: vendor_number("SYNCHRONOUS") != 0,
    check_devices: number("OXACC_CHECK_DEVICES").unwrap_or(1).max(1),
    check_as_gpu: number("OXACC_CHECK_AS_GPU").unwrap_or(0) != 0,
    ignored_reports: reports("OXACC_IGNORE"),
    pinned_heap: number("OXACC_PINNED_HEAP").unwrap_or(0) != 0,
});

/// Each executable and shared library says how it was built. Only a device that all have code for can serve.
pub fn configure(options: u32) {
    let merge = |known: u32| {
        let common = known & options & DEVICES;
        Some(if common == 0 { known | options } else { (known | options) & !DEVICES | common })
    };
    let _ = OPTIONS.fetch_update(Relaxed, Relaxed, merge);
}

/// Whether the program was built with this `ox_configure` bit.
pub fn built_with(option: u32) -> bool {
    let options = OPTIONS.load(Relaxed);
    let implied = if options & DEVICES == 0 { FOR_GPU | FOR_MULTICORE } else { 0 };
    (options | implied) & option != 0
}

const DEVICES: u32 = FOR_GPU | FOR_MULTICORE | FOR_HOST | FOR_CHECK;
static OPTIONS: AtomicU32 = AtomicU32::new(0);

fn available_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

fn number<T: FromStr>(name: &str) -> Option<T> {
    let value = variable(name)?;
    let refuse = |_| fail(Fault::InvalidArgument, format!("{name} must be a whole number, but is `{value}`"));
    Some(value.parse().unwrap_or_else(refuse))
}

fn reports(name: &str) -> Vec<Report> {
    let find = |code: &str| {
        let refuse =
            || fail(Fault::InvalidArgument, format!("{name} holds `{code}`, which is not a report's code"));
        Report::with_code(code.trim()).unwrap_or_else(refuse)
    };
    variable(name).map(|codes| codes.split(',').map(find).collect()).unwrap_or_default()
}

fn vendor_number(name: &str) -> u32 {
    let prefixes = ["NV_ACC_", "NVCOMPILER_ACC_", "PGI_ACC_"];
    prefixes.iter().find_map(|prefix| number(&format!("{prefix}{name}"))).unwrap_or(0)
}

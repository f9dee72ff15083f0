//! Puts decisions into words, as remarks.

mod data;
mod kernels;
mod loops;

use oxacc_ir::Level;

pub use data::{Origin, data_clause, data_directive, temporary};
pub use kernels::{cuda_kernel, kernel, routine};
pub use loops::{fused, host_loop, host_while, launch_test, loop_reductions, verdict, version};

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Gang => "gang",
        Level::Worker => "worker",
        Level::Vector => "vector",
    }
}

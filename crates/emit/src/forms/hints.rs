//! What a fast GPU form tells LLVM and NVIDIA's assembler before it starts.

use oxacc_ir::*;
use oxacc_plan::Kernel;

use super::{Builder, Interface};

impl Builder<'_> {
    pub fn hints(&self, kernel: &Kernel, interface: &Interface) -> Vec<Stmt> {
        let assume = |(&array, &length)| {
            let array = self.unit.address(Place::from(array), Access::Read);
            self.perform("OX_ASSUME_RECORDS", vec![array, Expr::int(length, Type::I32)])
        };
        let allow = |count: u32| self.perform("ox_register_budget", vec![Expr::int(count.into(), Type::I32)]);
        interface.records.iter().map(assume).chain(kernel.registers.map(allow)).collect()
    }
}

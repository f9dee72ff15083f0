//! What CUDA Fortran leaves the compiler to spread over the device: `!$cuf kernel do`, and the reductions of
//! device arrays in host code. Each is a compute region on a stream.

use oxacc_fortran_sema::{self as sema, Result};
use oxacc_fortran_syntax::ast::{self, KernelLoop};
use oxacc_ir::{self as ir, Construct, DataRef, Expr, LoopDirective, LoopMode, Queue, Region, StmtKind};
use oxacc_source::{Code, Diagnostic, Span};

use crate::device::Lowerer;

impl Lowerer<'_> {
    /// The sizes in the chevrons are only advice, except that one thread runs the iterations in order.
    pub fn kernel_loop(
        &mut self,
        directive: &KernelLoop,
        span: Span,
        nest: &ast::Stmt,
    ) -> Result<(Region, Queue)> {
        let (grid, block, stream) = match &directive.chevrons {
            Some(chevrons) => {
                (self.volume(&chevrons.grid)?, self.volume(&chevrons.block)?, chevrons.stream.as_ref())
            }
            None => (None, None, None),
        };
        let queue = self.stream(stream)?;
        self.take_host_elements();
        let is_alone = [&grid, &block].iter().all(|size| size.as_ref().and_then(Expr::as_int) == Some(1));
        let mode = Some(if is_alone { LoopMode::Auto } else { LoopMode::Independent });
        let marked = LoopDirective { mode, span, ..LoopDirective::default() };
        let mut region =
            self.region_of(span, Construct::Parallel, std::slice::from_ref(nest), |lowerer| {
                let outermost =
                    lowerer.concurrent_directive(Some(marked.clone()), 1, &directive.reductions)?;
                lowerer.statement(nest, Some(outermost))
            })?;
        if !mark_loops(&mut region.body, directive.loops, &marked) {
            let message =
                format!("{} nested `do` loops, each with an index, must follow this", directive.loops);
            return Err(Diagnostic::error(span, message).coded(Code::LOOP_FORM));
        }
        (region.num_gangs, region.vector_length) = (grid.into_iter().collect(), block);
        Ok((region, queue))
    }

    /// Leaves a scalar `value` in the host variable at `address`, which is Fortran text.
    pub fn device_reduction(
        &mut self,
        value: &sema::Expr,
        address: &str,
        stream: Option<&ast::Expr>,
    ) -> Result<(Region, Queue)> {
        let queue = self.stream(stream)?;
        self.take_host_elements();
        let mut region = self.region_of(value.span, Construct::Kernels, &[], |lowerer| {
            let (_, result) = lowerer.outside_scalar("result", value.ty, address, false)?;
            lowerer.assign_object(&result, value)
        })?;
        // This is host code, to which OpenACC's copies mean nothing.
        region.firstprivates =
            self.host_scalars().into_iter().map(|var| DataRef::whole(var, value.span)).collect();
        Ok((region, queue))
    }

    fn stream(&mut self, stream: Option<&ast::Expr>) -> Result<Queue> {
        stream.map_or(Ok(Expr::int(0, ir::Type::I64)), |stream| self.host_value(stream)).map(Queue::Stream)
    }

    /// The product of the sizes, if all are given as integers.
    fn volume(&mut self, sizes: &[Option<ast::Expr>]) -> Result<Option<Expr>> {
        let mut volume = Some(Expr::int(1, ir::Type::I64));
        for size in sizes {
            let size = match size {
                Some(size) if self.typed(size)?.ty.derived().is_none() => Some(self.host_value(size)?),
                _ => None,
            };
            volume = volume.zip(size).map(|(volume, size)| volume * size);
        }
        Ok(volume)
    }
}

/// Gives the directive to the loops that are up to `depth` deep. False if there are none that deep.
fn mark_loops(body: &mut [ir::Stmt], depth: usize, marked: &LoopDirective) -> bool {
    let mark = |stmt: &mut ir::Stmt| match &mut stmt.kind {
        StmtKind::Block(_, inner) => mark_loops(inner, depth, marked),
        StmtKind::Loop(header) if header.directive.as_ref().is_none_or(|own| own.span == marked.span) => {
            header.directive.get_or_insert_with(|| marked.clone());
            mark_loops(&mut header.body, depth - 1, marked)
        }
        _ => false,
    };
    depth == 0 || body.iter_mut().map(mark).filter(|&is_deep_enough| is_deep_enough).count() > 0
}

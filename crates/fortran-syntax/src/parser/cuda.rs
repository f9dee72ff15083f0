//! CUDA Fortran's prefixes, chevrons and directive.

use oxacc_source::Diagnostic;

use super::{Parsed, Parser};
use crate::ast::*;

impl Parser<'_> {
    /// Takes one prefix, if one comes next.
    pub(super) fn cuda_prefix(&mut self, prefixes: &mut CudaPrefixes) -> Parsed<bool> {
        let start = self.start();
        if self.eat("attributes (") {
            self.list_until(")", |parser| parser.procedure_attribute(prefixes))?;
        } else if self.eat("launch_bounds (") {
            prefixes.launch_bounds = self.list_until(")", Self::expr)?;
        } else if self.eat("cluster_dims (") {
            self.list_until(")", Self::expr)?;
            prefixes.cluster_dims = Some(self.span_from(start));
        } else {
            return Ok(false);
        }
        prefixes.spans.push(self.span_from(start));
        Ok(true)
    }

    pub(super) fn chevrons(&mut self) -> Parsed<Option<Chevrons>> {
        let start = self.start();
        if !self.eat("<<<") {
            return Ok(None);
        }
        let grid = self.launch_sizes()?;
        self.expect(",")?;
        let block = self.launch_sizes()?;
        let (mut bytes, mut stream) = (None, None);
        while stream.is_none() && self.eat(",") {
            let is_stream = self.eat("stream =") || bytes.is_some();
            *(if is_stream { &mut stream } else { &mut bytes }) = Some(self.expr()?);
        }
        self.expect(">>>")?;
        Ok(Some(Chevrons { grid, block, bytes, stream, span: self.span_from(start) }))
    }

    pub(crate) fn whole_kernel_loop(&mut self) -> Result<KernelLoop, Diagnostic> {
        let parsed = self.kernel_loop().and_then(|directive| self.expect_end().map(|()| directive));
        parsed.map_err(|failure| self.diagnostic(failure))
    }

    fn kernel_loop(&mut self) -> Parsed<KernelLoop> {
        self.expect("kernel do")?;
        let loops = if !self.eat("( )") && self.at("(") { self.parenthesised(Self::number)? } else { 1 };
        if loops == 0 {
            return self.refuse("at least one loop must be mapped");
        }
        let (mut chevrons, mut reductions) = (None, Vec::new());
        loop {
            self.eat(",");
            let start = self.start();
            if chevrons.is_none() && self.at("<<<") {
                chevrons = self.chevrons()?;
            } else if self.eat("reduce (") || self.eat("reduction (") {
                let kind = self.reduction_operator()?;
                let names = self.list_until(")", Self::name)?;
                reductions.push(Locality { kind, names, span: self.span_from(start) });
            } else {
                return Ok(KernelLoop { loops: loops as usize, chevrons, reductions });
            }
        }
    }

    fn procedure_attribute(&mut self, prefixes: &mut CudaPrefixes) -> Parsed<()> {
        let flag = if self.eat("global") || self.eat("grid_global") {
            &mut prefixes.is_global
        } else if self.eat("device") {
            &mut prefixes.is_device
        } else if self.eat("host") {
            &mut prefixes.is_host
        } else {
            return self.expected("`global`, `device` or `host`");
        };
        *flag = true;
        Ok(())
    }

    fn launch_sizes(&mut self) -> Parsed<Vec<Option<Expr>>> {
        let size = |parser: &mut Self| if parser.eat("*") { Ok(None) } else { parser.expr().map(Some) };
        let listed = self.attempt(|parser| {
            let sizes = parser.parenthesised(|parser| parser.list(size))?;
            if parser.at(",") || parser.at(">>>") { Ok(sizes) } else { parser.expected("`,`") }
        });
        listed.or_else(|_| size(self).map(|size| vec![size]))
    }
}

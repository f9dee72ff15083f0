//! A `!$cuf kernel do` loop cannot use the host's arrays, but it may read one element throughout: `do k = 1, n(3)`.

use oxacc_fortran_sema::{Attributes, Designator, Result};
use oxacc_ir::{Storage, VarId, VisibleClause};

use super::Capture;
use crate::device::object::Object;
use crate::device::{Lowerer, Path, address_of};

impl Lowerer<'_> {
    pub(in crate::device) fn take_host_elements(&mut self) {
        self.site().elements = Some(Vec::new());
    }

    /// The element as a scalar of the host's, if it is such a one.
    pub(in crate::device) fn host_element(&mut self, designator: &Designator) -> Result<Option<Object>> {
        let Some(path) = self.element_path(designator)? else { return Ok(None) };
        if let Some(known) = self.site().elements.iter().flatten().find(|known| known.path == path) {
            return Ok(Some(known.object.clone()));
        }
        let subscripts = path.0[path.0.len() - 1].subscripts.join(",");
        let (text, ty) = (format!("{}({subscripts})", path.text()), self.sema.variable(path.last())?.ty);
        let (var, object) = self.outside_scalar(&text, ty, &address_of(&text, ty), false)?;
        // OpenACC may have a copy with another value.
        if let Storage::Host(host) = &mut self.unit.vars[var].storage {
            host.visible_clause = VisibleClause::Data;
        }
        self.site().elements.get_or_insert_default().push(Capture { path, var, object: object.clone() });
        Ok(Some(object))
    }

    /// The numbers in the host's memory that the region uses, with those elements.
    pub(in crate::device) fn host_scalars(&self) -> Vec<VarId> {
        let Some(site) = &self.frame.site else { return Vec::new() };
        let is_hosts = |Capture { path, var, .. }: &&Capture| {
            let variable = &self.unit.vars[*var];
            site.used.contains(var)
                && !variable.is_array()
                && variable.ty.is_primitive()
                && !self.sema.residence(path.0.iter().map(|step| step.symbol)).is_on_device()
        };
        site.captures.iter().chain(site.elements.iter().flatten()).filter(is_hosts).map(|it| it.var).collect()
    }

    fn element_path(&mut self, designator: &Designator) -> Result<Option<Path>> {
        let (parts, last) = (&designator.parts, designator.last());
        let Some(site) = self.frame.site.as_ref().filter(|site| site.elements.is_some()) else {
            return Ok(None);
        };
        let (symbols, root) = (Vec::from_iter(parts.iter().map(|part| part.symbol)), parts[0].symbol);
        let ty = self.sema.variable(last.symbol)?.ty;
        let is_candidate = !last.subscripts.is_empty()
            && designator.suffix.is_none()
            && (ty.is_numeric() || ty.is_logical())
            && !self.is_held(last.symbol)
            && !self.sema.symbol(root).has(Attributes::OPTIONAL)
            && self.sema.symbol(root).kind == oxacc_fortran_sema::SymbolKind::Variable
            && !self.frame.bindings.contains_key(&root)
            && !site.limits.whole.contains(&symbols)
            && (1..=symbols.len())
                .all(|end| !self.sema.residence(symbols[..end].iter().copied()).is_on_device());
        if !is_candidate {
            return Ok(None);
        }
        let mut path = Path(vec![self.first_step(root)?]);
        for (position, part) in parts.iter().enumerate() {
            let Some(subscripts) = self.invariant_subscripts(part)? else { return Ok(None) };
            match parts.get(position + 1) {
                Some(next) => self.extend_path(&mut path, subscripts, next.symbol),
                None => path.0[position].subscripts = subscripts,
            }
        }
        Ok(Some(path))
    }
}

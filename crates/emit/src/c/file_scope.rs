//! Names and definitions that all of a unit's functions share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use oxacc_ir::{FunctionId, Language, Storage, StructId, Type, Unit};
use oxacc_source::quoted;

use super::Side;
use super::names::{Names, identifier};
use super::types::declarator;

pub struct FileScope {
    pub(super) bool_spelling: &'static str,
    pub(super) structs: BTreeMap<StructId, StructNames>,
    functions: BTreeMap<FunctionId, String>,
    /// For each linker symbol, its name here and the bytes that the unit uses of it.
    globals: BTreeMap<String, (String, u64)>,
}

pub(super) struct StructNames {
    pub name: String,
    pub fields: Vec<String>,
}

impl FileScope {
    pub fn new(unit: &Unit) -> FileScope {
        let mut names = Names::default();
        let mut structs = BTreeMap::new();
        for (id, definition) in &unit.structs {
            let mut field_names = Names::default();
            let field = |name: &str| match definition.spelling {
                Some(_) => name.to_owned(),
                None => field_names.unique(&identifier(name)),
            };
            let fields = definition.fields.iter().map(|field| field.name.as_str()).map(field).collect();
            let own_name = || format!("struct {}", names.unique(&identifier(&definition.name)));
            structs.insert(
                id,
                StructNames { name: definition.spelling.clone().unwrap_or_else(own_name), fields },
            );
        }
        let functions = (unit.functions.iter())
            .map(|(id, function)| (id, names.unique(&format!("{}_on_device", identifier(&function.name)))))
            .collect();
        let mut globals = BTreeMap::new();
        for var in unit.vars.values() {
            if let Storage::Global { symbol, offset, .. } = &var.storage {
                let count = var.element_count().and_then(|count| count.as_int()).unwrap_or(1) as u64;
                let name = || names.unique(&format!("ox_global_{}", identifier(&var.name)));
                let (_, bytes) = globals.entry(symbol.clone()).or_insert_with(|| ({ name }(), 0));
                *bytes = u64::max(*bytes, offset + count * unit.size_of(&var.ty).unwrap_or(0));
            }
        }
        let bool_spelling = if unit.language == Language::Cxx { "bool" } else { "_Bool" };
        FileScope { bool_spelling, structs, functions, globals }
    }

    /// A routine that shares out loops has one version for each side. Any other has one for both.
    pub fn function_name(&self, unit: &Unit, id: FunctionId, side: Side) -> String {
        self.functions[&id].clone() + version_suffix(unit, id, side)
    }

    pub fn function_symbol(&self, unit: &Unit, id: FunctionId, side: Side) -> String {
        unit.functions[id].symbol.clone() + version_suffix(unit, id, side)
    }

    pub(super) fn global_name(&self, symbol: &str) -> &str {
        &self.globals[symbol].0
    }

    /// The unit's own structs, and the globals that its routines name.
    pub fn definitions(&self, unit: &Unit) -> String {
        let mut text = String::new();
        let mut defined = BTreeSet::new();
        for id in unit.structs.keys() {
            self.define_struct(unit, id, &mut defined, &mut text);
        }
        for (symbol, (name, bytes)) in &self.globals {
            let _ = writeln!(
                text,
                "extern __device__ char {name}[{bytes}] OX_SYMBOL({});",
                quoted(symbol.as_bytes())
            );
        }
        text
    }

    fn define_struct(&self, unit: &Unit, id: StructId, defined: &mut BTreeSet<StructId>, text: &mut String) {
        let definition = &unit.structs[id];
        if definition.spelling.is_some() || !defined.insert(id) {
            return;
        }
        let mut members = String::new();
        let mut end = 0;
        let pad = |members: &mut String, from: u64, to: u64| {
            if to > from {
                let _ = writeln!(members, "  char ox_padding{from}[{}];", to - from);
            }
        };
        for (field, name) in definition.fields.iter().zip(&self.structs[&id].fields) {
            if let Some(inner) = struct_held_by(&field.ty) {
                self.define_struct(unit, inner, defined, text);
            }
            pad(&mut members, end, field.offset);
            let _ = writeln!(members, "  {};", declarator(&self.spell(&field.ty), name));
            end = field.offset + unit.size_of(&field.ty).unwrap_or(0);
        }
        pad(&mut members, end, definition.bytes);
        let _ = writeln!(text, "{} {{\n{members}}};", self.structs[&id].name);
    }
}

fn version_suffix(unit: &Unit, id: FunctionId, side: Side) -> &'static str {
    if side == Side::Gpu && unit.functions[id].level.is_some() { "_gpu" } else { "" }
}

fn struct_held_by(ty: &Type) -> Option<StructId> {
    match ty {
        Type::Struct(id) => Some(*id),
        Type::Array(element, _) => struct_held_by(element),
        _ => None,
    }
}

//! The host's variables as a site's.

use std::collections::HashMap;

use clang_sys::*;
use oxacc_directive::ClauseKind;
use oxacc_ir::*;
use oxacc_source::{Code, Span, without_blanks};

use super::routes::Reached;
use super::verbatim::joined;
use super::{Binding, Lvalue, Scope, View};
use crate::Result;
use crate::clang::{Cursor, Ty};
use crate::host::Mention;
use crate::path::Path;
use crate::tree::Node;
use crate::types::{Extent, Holder, Shape};

pub(super) type Captures = HashMap<(Path, Aspect), Binding>;

/// A pointer or container and its elements are different variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Itself,
    Elements,
}

/// Something of the host's that an expression names.
pub struct HostObject {
    pub name: String,
    pub text: String,
    pub ty: Ty,
    pub path: Option<Path>,
    pub span: Span,
    /// False for a pointer that a call, a cast or arithmetic gives.
    pub is_lvalue: bool,
    /// Pointers without which it does not exist.
    guards: Vec<String>,
    /// Its text, and that of its value, through the pointers that a region sees.
    pub(super) reached: Reached,
}

impl Scope<'_, '_> {
    /// What a variable or a member of a host variable means. `None` if the text must say.
    pub(super) fn binding(&mut self, node: Node) -> Result<Option<Binding>> {
        let Some(path) = node.path() else { return Ok(None) };
        match path.root {
            Some(root) if self.hidden.contains(&root) => Ok(None),
            Some(root) if let Some(binding) = self.bindings.get(&root) => {
                Ok(path.members.is_empty().then(|| binding.clone()))
            }
            Some(root) if self.declares(root) => Ok(None),
            None if path.members.is_empty() => Ok(Some(Binding::Pointer(self.this(node.span())))),
            _ if !self.is_separable(&path) => Ok(None),
            _ if let Some(table) = self.constant_table(node, &path) => Ok(Some(table)),
            _ => self.capture(node, &path).map(Some),
        }
    }

    /// `this`, as a pointer into an array of one object.
    pub(super) fn this(&mut self, span: Span) -> View {
        let key = (Path::THIS, Aspect::Elements);
        if let Some(Binding::Pointer(view)) = self.captures.get(&key) {
            return view.clone();
        }
        let class = self.alias("*this");
        let storage = self.host_storage(Some(&Path::THIS), "(void *)this".to_owned(), None, true);
        let dims = dims(vec![Some(Expr::int(1, Type::I64))]);
        let var = Var::new("this", Type::Opaque(class.clone()), storage, span);
        let var =
            self.file.unit.vars.push(Var { dims, spelling: Some(class), aliasing: Aliasing::Pointer, ..var });
        self.captures.insert(key, Binding::Pointer(View::start(var)));
        View::start(var)
    }

    pub(super) fn host_object(&mut self, node: Node) -> HostObject {
        let path = node.path();
        let text = |node: Node| {
            let device_name = node.path().and_then(|path| self.surroundings.device_names.get(&path));
            device_name.cloned().unwrap_or_else(|| node.text())
        };
        let is_element = !node.without_subscripts().1.is_empty();
        let is_lvalue = is_element || node.member().is_some() || node.variable().is_some();
        let guards = node.pointers_on_path().into_iter();
        let guards = guards.map(|pointer| self.reached(pointer, text(pointer)).value).collect();
        let text = if path.is_some() { text(node) } else { format!("({})", node.text()) };
        if let Some(root) = path.as_ref().and_then(|path| path.root) {
            self.make_addressable(root);
        }
        HostObject {
            name: without_blanks(&node.text()),
            reached: self.reached(node, text.clone()),
            text,
            ty: node.ty(),
            path,
            span: node.span(),
            is_lvalue,
            guards,
        }
    }

    /// The one variable for this aspect of a path.
    pub(super) fn capture_as(&mut self, object: &HostObject, aspect: Aspect) -> Result<Binding> {
        let shape = self.shape(object, aspect);
        // An array is its elements.
        let aspect = if shape.holder == Holder::Itself { Aspect::Itself } else { aspect };
        let key = object.path.clone().map(|path| (path, aspect));
        if let Some(binding) = key.as_ref().and_then(|key| self.captures.get(key)) {
            return Ok(binding.clone());
        }
        let (var, within_bytes) = self.host_variable(object, &shape)?;
        let binding = match shape.holder {
            Holder::Itself if let Some(member) = within_bytes => {
                Binding::Lvalue(Lvalue::Place(Place::from(var).then(member)))
            }
            Holder::Itself => Binding::Lvalue(self.whole(var)),
            Holder::Pointer | Holder::Iterator => Binding::Pointer(View::start(var)),
            Holder::Container => Binding::Container(View::start(var)),
        };
        self.captures.extend(key.map(|key| (key, binding.clone())));
        Ok(binding)
    }

    pub(super) fn shape(&self, object: &HostObject, aspect: Aspect) -> Shape {
        let shape = Shape::of_elements(object.ty);
        let is_open = shape.extents.is_empty() && (object.ty.is_unknown() || object.ty.is_record());
        let has_section = |path: &Path| self.visible_mentions(path).any(|mention| mention.has_section);
        match aspect {
            Aspect::Itself if shape.holder != Holder::Itself => Shape::of_object(object.ty),
            // A section shows that the type has elements, whatever it turns out to be.
            Aspect::Elements if is_open && object.path.as_ref().map_or(!object.is_lvalue, has_section) => {
                Shape { holder: Holder::Pointer, extents: vec![Extent::Unknown], element: object.ty }
            }
            _ => shape,
        }
    }

    /// A scalar that the host computes when the site begins.
    pub(super) fn host_value(&mut self, name: &str, text: &str, span: Span) -> Expr {
        let value = Expr::verbatim(format!("(long)({text})"), Type::I64);
        let var = self.file.unit.vars.push(Var::new(name, Type::I64, Storage::Value(value), span));
        self.steady.insert(var);
        self.file.unit.value(var)
    }

    /// Whether the host can evaluate it before the site, with the same result.
    pub(super) fn is_host_expression(&self, node: Node) -> bool {
        let is_device_variable = |variable| self.declares(variable) || self.bindings.contains_key(&variable);
        let is_changed = |node: Node| node.path().is_some_and(|path| self.survey.uses(&path).is_changed);
        let is_own_clause = node.is_in_clause() && node.parent() == Some(self.root);
        let is_device_part = |node: Node| node.variable().is_some_and(is_device_variable) || is_changed(node);
        is_own_clause
            || self.survey.is_host_only
            || !self.is_routine() && !node.descendants().any(is_device_part)
    }

    fn capture(&mut self, node: Node, path: &Path) -> Result<Binding> {
        if path.root.is_some_and(|root| root.written_type().spelling().ends_with("...")) {
            let error =
                node.error("a compute region cannot expand a pack of parameters").coded(Code::UNSUPPORTED);
            return Err(error.with_help("expand it in a lambda before the region, and call that"));
        }
        let object = self.host_object(node);
        let uses = self.survey.uses(path);
        let is_bare_private =
            |mention: &Mention| mention.clause == ClauseKind::Private && !mention.has_section;
        let is_private = self.survey.mentions_of(path).any(is_bare_private);
        let is_pointer = matches!(Shape::of_elements(object.ty).holder, Holder::Pointer | Holder::Iterator);
        if !is_pointer || !uses.is_changed && !is_private {
            return self.capture_as(&object, Aspect::Elements);
        }
        let is_mapped = self.visible_mentions(path).any(|mention| {
            use DataAction::*;
            !mention.has_section
                && matches!(mention.clause, ClauseKind::Data(Copy | CopyIn | CopyOut | Create))
        });
        if uses.is_set_first || is_private || is_mapped || !path.members.is_empty() || self.is_routine() {
            return self.capture_as(&object, Aspect::Itself);
        }
        self.moving_pointer(node, &object)
    }

    /// A pointer that device code changes starts as the device's address of its elements.
    fn moving_pointer(&mut self, node: Node, object: &HostObject) -> Result<Binding> {
        let Binding::Pointer(view) = self.capture_as(object, Aspect::Elements)? else {
            return self.capture_as(object, Aspect::Itself);
        };
        let (ty, spelling) = self.host_type(object, object.ty, &object.text)?;
        let start = joined(self.pointer_pieces(&view, node, Access::ReadWrite), Reach::Nothing, ty.clone());
        let var = Var { spelling: Some(spelling), ..Var::new(&object.name, ty, Storage::Local, object.span) };
        let var = self.file.unit.vars.push(var);
        self.prologue.push(StmtKind::Declare(var, Some(start)).at(object.span));
        let binding = Binding::Lvalue(Lvalue::Place(var.into()));
        self.bind(node, binding.clone());
        Ok(binding)
    }

    /// Also how to reach the object, if the variable only holds its bytes.
    fn host_variable(&mut self, object: &HostObject, shape: &Shape) -> Result<(VarId, Option<Projection>)> {
        let (mut ty, mut spelling) = self.element_type(object, shape)?;
        let stand_in = self.stand_in(object, shape);
        let within_bytes = stand_in.as_ref().and_then(|stand_in| stand_in.carrier.as_ref()).map(|carrier| {
            spelling = format!("OxBytes<{carrier}>");
            Projection::Member(
                "object()".to_owned(),
                std::mem::replace(&mut ty, Type::Opaque(spelling.clone())),
            )
        });
        let address =
            stand_in.as_ref().map_or_else(|| object.address(shape), |stand_in| stand_in.address.clone());
        let is_aggregate =
            stand_in.as_ref().map_or_else(|| object.is_aggregate(shape), |stand_in| !stand_in.is_value);
        let is_attached = shape.holder == Holder::Pointer && object.ty.is_pointer() && object.is_lvalue;
        let pointer = is_attached.then(|| object.guarded(&format!("(void *)&({})", object.reached.place)));
        let storage = match self.is_routine() {
            true => Storage::Indirect,
            false => self.host_storage(object.path.as_ref(), address.clone(), pointer, is_aggregate),
        };
        let var = Var {
            spelling: Some(spelling),
            dims: self.host_dims(object, shape),
            aliasing: self.aliasing(object, shape),
            is_volatile: shape.element.is_volatile(),
            ..Var::new(&object.name, ty, storage, object.span)
        };
        let var = self.file.unit.vars.push(var);
        self.followed.extend((stand_in.is_none() && *object.text_for(shape) != object.text).then_some(var));
        self.stand_ins.extend(stand_in.map(|_| var));
        if self.is_routine() {
            self.prologue.push(
                StmtKind::Declare(var, Some(Expr::verbatim(address, Type::Void.pointer()))).at(object.span),
            );
        } else if object
            .path
            .as_ref()
            .is_some_and(|path| path.members.is_empty() && !self.survey.uses(path).is_changed)
        {
            self.steady.insert(var);
        }
        Ok((var, within_bytes))
    }

    fn host_storage(
        &mut self,
        path: Option<&Path>,
        address: String,
        pointer: Option<String>,
        is_aggregate: bool,
    ) -> Storage {
        let is_hidden = |root: Cursor| {
            is_local(root)
                && !is_aggregate
                && !self.habits.read_by_host.contains(&root)
                && !self.habits.lent.contains(&root)
        };
        let is_read_by_host = !path.and_then(|path| path.root).is_some_and(is_hidden);
        let is_global = |root: Cursor| {
            root.has_static_storage() && !root.is_in_function() && !root.written_type().is_const()
                || self.habits.is_shared_with_closure(root)
        };
        let host_address = |text| Expr::verbatim(text, Type::Void.pointer());
        Storage::Host(Box::new(HostVar {
            address: host_address(address),
            pointer: pointer.map(|pointer| HostPointer { address: host_address(pointer), bytes: 8 }),
            element_bytes: None,
            is_aggregate,
            visible_clause: path.map_or(VisibleClause::None, |path| self.visible_clause(path)),
            is_read_by_host,
            is_global: path.and_then(|path| path.root).is_some_and(is_global),
            identity: self.file.identity(path),
        }))
    }

    /// A clause on an object also covers its members.
    fn visible_clause(&self, path: &Path) -> VisibleClause {
        let own =
            self.survey.mentions.iter().filter(|mention| !mention.is_private() && mention.path != *path);
        if self.is_device_pointer(path) {
            VisibleClause::DevicePointer
        } else if own.chain(&self.surroundings.mentions).any(|mention| path.starts_with(&mention.path)) {
            VisibleClause::Data
        } else {
            VisibleClause::None
        }
    }

    fn aliasing(&self, object: &HostObject, shape: &Shape) -> Aliasing {
        let root = object.path.as_ref().and_then(|path| path.root);
        let is_direct =
            object.guards.is_empty() && root.is_some_and(|root| !root.written_type().is_reference());
        let is_lent = root.is_some_and(|root| self.habits.with_address_taken.contains(&root));
        let is_unshared_array = |root: Cursor| {
            root.declared_type().is_array()
                && !root.has_static_storage()
                && !self.habits.decayed.contains(&root)
        };
        // `restrict` says nothing of the pointer's own copies, or of its other names.
        let has_other_name =
            |path: &Path| self.habits.copied.contains(path) || self.survey.has_other_way_to(path);
        match shape.holder {
            _ if object.path.as_ref().is_some_and(|path| self.survey.is_respelled(path)) => Aliasing::Pointer,
            Holder::Pointer
                if object.ty.is_restrict() && !object.path.as_ref().is_some_and(has_other_name) =>
            {
                // Other code may have made copies, which cannot be `restrict` too.
                let is_own = |path: &Path| path.members.is_empty() && !self.habits.passed.contains(path);
                if root.is_some_and(is_local) && object.path.as_ref().is_some_and(is_own) {
                    Aliasing::None
                } else {
                    Aliasing::Target
                }
            }
            Holder::Itself if root.is_some_and(is_unshared_array) => Aliasing::None,
            Holder::Itself if is_direct && (is_lent || object.is_aggregate(shape)) => Aliasing::Target,
            Holder::Itself if is_direct => Aliasing::None,
            _ => Aliasing::Pointer,
        }
    }

    /// C gives a `register` variable no address.
    fn make_addressable(&mut self, variable: Cursor) {
        const KEYWORD: &[u8] = b"register";
        if variable.storage_class() == CX_SC_Register
            && let Some(name) = self.file.probe.position(variable)
            && let before = self.file.probe.source.slice(Span { start: 0, ..name })
            && let Some(start) =
                before.windows(KEYWORD.len() + 1).rposition(|word| word.trim_ascii_end() == KEYWORD)
        {
            self.file.host.replace(Span::new(start, start + KEYWORD.len()), &" ".repeat(KEYWORD.len()));
        }
    }
}

impl HostObject {
    fn text_for(&self, shape: &Shape) -> &String {
        if shape.holder == Holder::Pointer { &self.reached.value } else { &self.reached.place }
    }

    fn address(&self, shape: &Shape) -> String {
        let text = self.text_for(shape);
        self.guarded(&match shape.holder {
            Holder::Itself if self.ty.is_record() || self.ty.is_unknown() => {
                format!("(void *)__builtin_addressof({text})")
            }
            Holder::Itself => format!("(void *)&({text})"),
            Holder::Pointer if self.ty.is_pointer() => format!("(void *){text}"),
            Holder::Pointer => format!("(void *)&{text}[0]"),
            Holder::Iterator => format!("(void *){text}.base()"),
            Holder::Container => format!("(void *){text}.data()"),
        })
    }

    pub(super) fn guarded(&self, value: &str) -> String {
        if self.guards.is_empty() {
            value.to_owned()
        } else {
            format!("{} ? {value} : 0", self.guards.join(" && "))
        }
    }

    fn is_aggregate(&self, shape: &Shape) -> bool {
        !shape.extents.is_empty()
            || self.ty.is_record()
            || self.path.as_ref().is_none_or(|path| !path.members.is_empty())
    }
}

/// Dense dimensions from extents in C's order, of which only the first may be unknown.
pub fn dims(extents: Vec<Option<Expr>>) -> Vec<Dim> {
    let zero = || Expr::int(0, Type::I64);
    let mut dims =
        Dim::dense(extents.iter().rev().map(|extent| (zero(), extent.clone().unwrap_or_else(zero))));
    if let (Some(outermost), Some(None)) = (dims.last_mut(), extents.first()) {
        outermost.extent = None;
    }
    dims
}

/// Whether the variable is an object of the function's own, which lasts only for the call.
fn is_local(variable: Cursor) -> bool {
    !variable.has_static_storage() && !variable.written_type().is_reference()
}

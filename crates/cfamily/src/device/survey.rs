//! How a region uses the host's variables and their members, which decides how each is captured.

use std::collections::{HashMap, HashSet};

use clang_sys::*;
use oxacc_directive::ClauseKind;

use super::Scope;
use crate::clang::Ty;
use crate::host::Mention;
use crate::library;
use crate::path::Path;
use crate::syntax::Operation;
use crate::tree::Node;
use crate::types::{Holder, Shape};
use crate::usage::Usage;

#[derive(Default)]
pub struct Survey {
    /// Whether the site has no device code.
    pub is_host_only: bool,
    /// The variables in its own clauses and in those of its loops.
    pub mentions: Vec<Mention>,
    pub labels: HashSet<String>,
    /// The types of the arguments in each call of an object, where a template's arguments will choose the operator.
    pub unresolved_calls: HashMap<Path, Vec<Vec<Ty>>>,
    /// Only uses of a path as a whole count, not those of its members.
    uses: HashMap<Path, Uses>,
    /// Paths that are changed, or that have a member that is.
    changed: HashSet<Path>,
}

#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub is_changed: bool,
    /// Whether the first use sets it.
    pub is_set_first: bool,
    /// Whether what it points to may be changed.
    is_pointee_changed: bool,
    pub is_called: bool,
    /// Whether it is subscripted, dereferenced or run over, or a method of its unknown type is called.
    pub is_opened: bool,
    /// Whether it is given to a function or a variable, through which any of those may be done.
    pub is_passed: bool,
}

impl Survey {
    pub fn of(root: Node, is_device_code: bool) -> Survey {
        let mut survey = Survey { is_host_only: !is_device_code, ..Survey::default() };
        for node in root.descendants().take(if is_device_code { usize::MAX } else { 1 }) {
            survey.mentions.extend(Mention::all_in(node));
            match node.path() {
                Some(path) if !node.is_path_prefix() => survey.note(path, node),
                None if node.member().is_some_and(|member| member.object.is_none()) => {
                    survey.uses.entry(Path::THIS).or_default().is_pointee_changed |=
                        node.member_usage() != Usage::Read;
                }
                None if node.kind() == CXCursor_LabelStmt => _ = survey.labels.insert(node.name()),
                _ => {}
            }
        }
        survey
    }

    pub fn uses(&self, path: &Path) -> Uses {
        self.uses.get(path).copied().unwrap_or_default()
    }

    pub fn reduces(&self, path: &Path) -> bool {
        self.mentions_of(path).any(|mention| mention.clause == ClauseKind::Reduction)
    }

    /// Whether it or one of its members may change.
    pub fn changes(&self, path: &Path) -> bool {
        self.changed.contains(path)
    }

    /// Whether the region may also name this member with another qualifier.
    pub fn is_respelled(&self, path: &Path) -> bool {
        self.others(path).any(|other| other.root == path.root && other.bare_members().eq(path.bare_members()))
    }

    /// Whether the region may reach this member by another way: through its object, or another that may be the same.
    pub fn has_other_way_to(&self, path: &Path) -> bool {
        let is_namesake = |other: &Path| other.bare_members().last() == path.bare_members().last();
        !path.members.is_empty()
            && self.others(path).any(|other| path.starts_with(other) || is_namesake(other))
    }

    fn others(&self, path: &Path) -> impl Iterator<Item = &Path> {
        self.uses.keys().filter(move |other| *other != path)
    }

    pub fn mentions_of(&self, path: &Path) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(move |mention| mention.path == *path)
    }

    fn note(&mut self, path: Path, node: Node) {
        let usage = node.usage();
        let user = node.dressed().parent().unwrap_or(node);
        let is_pointer = node.ty().is_pointer();
        // A function that only a template's arguments will choose is not expected to move a pointer, unless it swaps.
        let is_swap = user.callee().is_some_and(|callee| callee.text().ends_with("swap"));
        let stays = is_pointer && user.ty().is_unknown() && !is_swap;
        let is_changed = usage > Usage::Lend || usage == Usage::Lend && !stays;
        // The elements of a container are not part of it.
        if is_changed && Shape::of_elements(node.ty()).holder != Holder::Container {
            self.changed.extend(path.prefixes().chain([path.clone()]));
        }
        let is_first_operand = user.expressions().next() == Some(node.dressed());
        let is_object_of_call = is_first_operand && user.overloaded_operator().as_deref() == Some("()");
        let is_called = node.call().is_some() || is_object_of_call;
        if is_called && user.ty().is_unknown() {
            let arguments = user.arguments().into_iter().skip(usize::from(is_object_of_call));
            self.unresolved_calls.entry(path.clone()).or_default().push(arguments.map(Node::ty).collect());
        }
        let uses =
            self.uses.entry(path).or_insert(Uses { is_set_first: usage == Usage::Write, ..Uses::default() });
        uses.is_changed |= is_changed;
        uses.is_pointee_changed |= is_pointer && node.pointee_usage() != Usage::Read;
        uses.is_called |= is_called;
        uses.is_opened |= match user.operation() {
            Operation::Subscript(..) | Operation::Dereference(_) => is_first_operand,
            Operation::Binary(..) => node.dressed().parent().is_some_and(is_dereferenced) && is_first_operand,
            _ => {
                matches!(user.kind(), CXCursor_CXXForRangeStmt | CXCursor_MemberRefExpr)
                    && node.ty().is_unknown()
            }
        };
        uses.is_passed |= match user.operation() {
            Operation::Assign(..) => !is_first_operand,
            Operation::Other if let Some(callee) = user.callee() => {
                !library::is_arithmetic(&callee.bare().name())
            }
            _ => user.kind() == CXCursor_VarDecl,
        };
    }
}

impl Scope<'_, '_> {
    /// Whether a member can be a variable of its own: nothing may change it through its parent, or see it there
    /// after it has changed. A private copy is apart in any case.
    pub(super) fn is_separable(&self, path: &Path) -> bool {
        let has_own_copy = self.survey.mentions_of(path).any(Mention::is_private);
        let is_obstacle = |parent: Path| {
            let uses = self.survey.uses.get(&parent);
            uses.filter(|_| !has_own_copy)
                .is_some_and(|uses| uses.is_changed || uses.is_pointee_changed || self.survey.changes(path))
                || self.survey.mentions_of(&parent).any(Mention::is_private)
                || self.is_device_pointer(&parent)
        };
        path.members.is_empty() || !self.is_routine() && !path.prefixes().any(is_obstacle)
    }

    pub(super) fn is_device_pointer(&self, path: &Path) -> bool {
        self.visible_mentions(path).any(Mention::is_device_pointer)
            || self.surroundings.device_names.contains_key(path)
    }

    /// The clauses of this site and of those around it that name the path.
    pub(super) fn visible_mentions(&self, path: &Path) -> impl Iterator<Item = &Mention> {
        let outer = self.surroundings.mentions.iter().filter(move |mention| mention.path == *path);
        self.survey.mentions_of(path).chain(outer)
    }
}

fn is_dereferenced(pointer: Node) -> bool {
    pointer.dressed().parent().is_some_and(|user| matches!(user.operation(), Operation::Dereference(_)))
}

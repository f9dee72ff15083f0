//! Names of host objects that stay the same throughout a site: `a`, `s.x`, `p->q->n`, `this->data`.

use clang_sys::*;
use oxacc_ir::unqualified;
use oxacc_source::without_blanks;

use crate::clang::Cursor;
use crate::syntax::Operation;
use crate::tree::Node;
use crate::types::is_anonymous;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// `None` for `this`.
    pub root: Option<Cursor>,
    pub members: Vec<String>,
}

impl Path {
    pub const THIS: Path = Path { root: None, members: Vec::new() };

    /// The paths that it is a member of, longest first.
    pub fn prefixes(&self) -> impl Iterator<Item = Path> {
        (0..self.members.len())
            .rev()
            .map(|length| Path { root: self.root, members: self.members[..length].to_vec() })
    }

    /// Its members without their qualifiers. `u` and `Base::u` may be one member, or two.
    pub fn bare_members(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| unqualified(member))
    }

    pub fn starts_with(&self, prefix: &Path) -> bool {
        self.root == prefix.root && self.members.starts_with(&prefix.members)
    }
}

impl<'a> Node<'a> {
    pub fn path(self) -> Option<Path> {
        if let Some(variable) = self.variable().filter(|_| self.is_expression()) {
            return Some(Path { root: Some(variable), members: Vec::new() });
        }
        if self.kind() == CXCursor_CXXThisExpr {
            return Some(Path::THIS);
        }
        let member = self.member().filter(|_| self.is_separate_member())?;
        let mut path = member.object.map_or(Some(Path::THIS), |object| object.bare().path())?;
        path.members.push(self.member_name());
        Some(path)
    }

    /// With its qualifier, since a base class may have a member of the same name.
    pub fn member_name(self) -> String {
        let object = self.member().and_then(|member| member.object);
        let text =
            self.text_between(object.map_or(self.span().start, |object| object.span().end), self.span().end);
        without_blanks(&text).trim_start_matches(['.', '-', '>']).to_owned()
    }

    /// Whether it is a data member that has an address, and overlaps no member with another name.
    pub fn is_separate_member(self) -> bool {
        let is_overlaid =
            |record: Cursor| record.kind() == CXCursor_UnionDecl || record.is_anonymous_member();
        match self.member().map(|member| member.declaration) {
            None => false,
            Some(None) => self.call().is_none(),
            Some(Some(field)) => {
                field.kind() == CXCursor_FieldDecl
                    && field.bit_width().is_none()
                    && !is_anonymous(field)
                    && !field.owner().is_some_and(is_overlaid)
            }
        }
    }

    /// Whether its path is only the start of a longer one.
    pub fn is_path_prefix(self) -> bool {
        self.dressed().parent().is_some_and(|parent| parent.is_separate_member())
    }

    /// The pointers that a path goes through, from the first on. `this` is never null and is left out.
    pub fn pointers_on_path(self) -> Vec<Node<'a>> {
        let Some(member) = self.member().filter(|_| self.variable().is_none()) else { return Vec::new() };
        // The text of a smart pointer's `operator->` is no expression by itself.
        let object = member.object.map(Node::bare).filter(|object| !object.text().trim_end().ends_with("->"));
        let Some(object) = object else { return Vec::new() };
        let mut pointers = object.pointers_on_path();
        if member.is_arrow && object.kind() != CXCursor_CXXThisExpr && !object.ty().is_array() {
            pointers.push(object);
        }
        pointers
    }

    /// `a` and the subscripts of `a[i][j]`, where `*a` has one that is not written and `a.data()` is `a`.
    pub fn without_subscripts(self) -> (Node<'a>, Vec<Option<Node<'a>>>) {
        let node = self.bare();
        let (array, index) = match node.operation() {
            Operation::Subscript(array, index) => (array, Some(index)),
            Operation::Dereference(pointer) => (pointer, None),
            _ => {
                let container = node
                    .method_call()
                    .filter(|(object, name)| name == "data" && object.ty().standard_class().is_some());
                return (container.map_or(node, |(object, _)| object), Vec::new());
            }
        };
        let (base, mut indices) = array.without_subscripts();
        indices.push(index);
        (base, indices)
    }

    /// The object and the method's name in `object.method()`.
    pub fn method_call(self) -> Option<(Node<'a>, String)> {
        let member = self
            .callee()?
            .bare()
            .member()
            .filter(|member| !member.is_arrow && self.arguments().is_empty())?;
        Some((member.object?.bare(), member.name))
    }
}

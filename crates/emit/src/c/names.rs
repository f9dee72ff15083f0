//! Keeps the user's names where C allows it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use oxacc_ir::VarId;

/// Keywords of C and C++, and the names that kernels take for granted.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t \
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else enum explicit export extern false \
    float for friend goto if inline int linux long mutable namespace new noexcept not not_eq nullptr operator or \
    or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq \
    blockDim blockIdx dim3 gridDim threadIdx operands";

#[derive(Clone, Debug, Default)]
pub struct Names {
    taken: BTreeSet<String>,
    of_vars: BTreeMap<VarId, String>,
    /// The names that end with each open scope.
    scopes: Vec<Vec<String>>,
}

impl Names {
    /// Keeps variables from hiding any identifier in `text`. A member's name cannot be hidden.
    pub fn avoid(&mut self, text: &str) {
        let is_member = |word: &str| {
            let before = &text[..word.as_ptr() as usize - text.as_ptr() as usize];
            before.ends_with('.') && !before.ends_with("..") || before.ends_with("->")
        };
        self.taken.extend(words(text).filter(|word| !is_member(word)).map(str::to_owned));
    }

    /// A name that nothing else has, for good.
    pub fn unique(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut candidates = std::iter::once(wanted.to_owned()).chain(numbered);
        let name = candidates.find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    /// A name that nothing else has until the current scope ends.
    pub fn scoped(&mut self, wanted: &str) -> String {
        let name = self.unique(wanted);
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(name.clone());
        }
        name
    }

    pub(super) fn of_var(&mut self, var: VarId, wanted: &str) -> String {
        if !self.of_vars.contains_key(&var) {
            let name = self.unique(wanted);
            self.of_vars.insert(var, name);
        }
        self.of_vars[&var].clone()
    }

    pub(super) fn declare_var(&mut self, var: VarId, wanted: &str) -> String {
        let name = self.scoped(wanted);
        self.of_vars.insert(var, name.clone());
        name
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.push(Vec::new());
    }

    /// Lets the name that was made just before the current scope began end with it: a loop's index.
    pub(super) fn move_last_into_scope(&mut self) {
        if let [.., outer, inner] = &mut self.scopes[..] {
            inner.extend(outer.pop());
        }
    }

    pub(super) fn close_scope(&mut self) {
        for name in self.scopes.pop().unwrap_or_default() {
            self.taken.remove(&name);
        }
    }
}

static RESERVED_WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());

/// `mesh(p)%cell` as `mesh_p_cell`.
pub fn identifier(name: &str) -> String {
    let name = words(name).collect::<Vec<_>>().join("_");
    let is_ours = name.starts_with("ox_") || name.starts_with("OX_");
    if name.is_empty() || is_ours || name.starts_with(|first: char| first.is_ascii_digit()) {
        format!("the_{name}")
    } else if RESERVED_WORDS.contains(name.as_str()) {
        name + "_"
    } else {
        name
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_identifier_of_its_own() {
        let names = ["mesh(p)%cell", "this->n", "double", "ox_read", "*"].map(identifier);
        assert_eq!(names, ["mesh_p_cell", "this_n", "double_", "the_ox_read", "the_"]);

        let mut names = Names::default();
        names.avoid("std::exp(p.i)");
        names.open_scope();
        assert_eq!([names.scoped("exp"), names.scoped("i"), names.scoped("i")], ["exp_2", "i", "i_2"]);
        names.close_scope();
        assert_eq!(names.scoped("i"), "i");
    }
}

//! The directives that the host executes, and the code that takes their place.

use std::collections::HashMap;

use clang_sys::*;
use oxacc_directive::{ClauseKind, Kind};
use oxacc_ir::{DataAction, DefaultData, Language, Level, Site, SiteKind};
use oxacc_source::{Diagnostic, Span};

use crate::Result;
use crate::atomic::{AtomicForm, Fragment};
use crate::device::Scope;
use crate::file::File;
use crate::habits::Habits;
use crate::path::Path;
use crate::pragma::Pragma;
use crate::sequential::shadows;
use crate::splice::{Code, Slot};
use crate::tree::Node;

/// What the directives around a site say.
#[derive(Default)]
pub struct Surroundings {
    pub function: String,
    pub default: Option<DefaultData>,
    /// The variables of `declare` directives and enclosing `data` constructs.
    pub mentions: Vec<Mention>,
    /// The text that stands for each variable of the enclosing `host_data` constructs.
    pub device_names: HashMap<Path, String>,
}

/// A variable in a clause.
pub struct Mention {
    pub path: Path,
    pub clause: ClauseKind,
    pub has_section: bool,
}

pub struct Walker<'w, 'a> {
    pub file: &'w mut File<'a>,
    pub habits: &'w Habits,
    pub surroundings: &'w mut Surroundings,
}

impl Mention {
    pub fn all_in(directive: Node) -> Vec<Mention> {
        let Some(pragma) = directive.pragma() else { return Vec::new() };
        let mention = |(clause, excerpt): (ClauseKind, &oxacc_directive::Excerpt)| {
            let item = &pragma.items[&excerpt.span];
            let (base, indices) = directive.clause_operand(item.base).ok()?.without_subscripts();
            Some(Mention {
                path: base.path()?,
                clause,
                has_section: !item.sections.is_empty() || !indices.is_empty(),
            })
        };
        pragma
            .directive
            .variables()
            .filter(|(clause, _)| *clause != ClauseKind::Cache)
            .filter_map(mention)
            .collect()
    }

    pub fn is_private(&self) -> bool {
        matches!(self.clause, ClauseKind::Private | ClauseKind::Firstprivate | ClauseKind::Reduction)
    }

    pub fn is_device_pointer(&self) -> bool {
        self.clause == ClauseKind::Data(DataAction::DevicePointer)
    }
}

impl<'a> Walker<'_, 'a> {
    pub fn walk(&mut self, node: Node) {
        if let Some(pragma) = node.pragma() {
            if let Err(error) = self.directive(node, pragma) {
                self.file.diagnostics.push(error);
            }
        } else if let Some(name) = self.device_name(node) {
            self.file.host.replace_with_code(node.span(), vec![Code::Text(name)]);
        } else {
            let visible = self.surroundings.mentions.len();
            node.children().for_each(|child| self.walk(child));
            self.surroundings.mentions.truncate(visible);
        }
    }

    fn device_name(&self, node: Node) -> Option<String> {
        let names = &self.surroundings.device_names;
        names.get(&(!names.is_empty()).then(|| node.path())??).cloned()
    }

    fn directive(&mut self, node: Node, pragma: &Pragma) -> Result<()> {
        if node.children().any(|statement| statement.kind() == CXCursor_DeclStmt) {
            return Err(pragma.error("needs a statement after it, not a declaration"));
        }
        match pragma.kind() {
            Kind::Compute(_) | Kind::Combined(_) => self.compute(node),
            Kind::Data => self.data(node, pragma),
            Kind::HostData => self.host_data(node, pragma),
            Kind::Declare => self.declare(node, pragma),
            Kind::Atomic(_) => self.atomic(node),
            Kind::Loop | Kind::Cache | Kind::Routine => self.orphan(node, pragma),
            _ => {
                let (site, setup) = self.site(node)?;
                let statements = Code::Slot(Slot::Statements(self.file.add_site(site)));
                self.file
                    .host
                    .replace_with_code(pragma.line, vec!["{".into(), setup, statements, "}".into()]);
                Ok(())
            }
        }
    }

    fn scope<'s>(&'s mut self, directive: Node<'s>) -> Scope<'s, 'a> {
        Scope::new(self.file, directive, self.habits, self.surroundings)
    }

    /// A site, and the declarations that its code needs.
    fn site(&mut self, directive: Node) -> Result<(Site, Code)> {
        let mut scope = self.scope(directive);
        Ok((scope.site()?, Code::Text(scope.into_setup())))
    }

    fn compute(&mut self, node: Node) -> Result<()> {
        let mut scope = self.scope(node);
        let site = scope.region()?;
        let has_stand_ins = scope.has_stand_ins();
        let setup = scope.into_setup();
        let mut code = vec!["{".into()];
        if has_stand_ins {
            code.extend(self.data_for_stand_ins(node)?);
        }
        let site = self.file.add_site(site);
        let setup = if has_stand_ins { setup } else { self.note_region(node, site, setup) };
        code.extend([Code::Text(setup), Code::Slot(Slot::Statements(site)), "}".into()]);
        let span = self.with_openmp_loop_pragma(node.statement_span());
        self.file.host.replace_with_code(span, code);
        Ok(())
    }

    /// A stand-in points to device data, so the region's data must be there before it is made.
    fn data_for_stand_ins(&mut self, node: Node) -> Result<Vec<Code>> {
        let mut scope = self.scope(node);
        let Some(site) = scope.data_of_region()? else { return Ok(Vec::new()) };
        let setup = Code::Text(scope.into_setup());
        Ok([setup].into_iter().chain(self.begin_data(site)).collect())
    }

    /// A loop that has directives of both kinds is no longer a loop that OpenMP could share out.
    fn with_openmp_loop_pragma(&self, span: Span) -> Span {
        let source = self.file.probe.source;
        let before = source.slice(Span { start: 0, end: span.start }).trim_ascii_end().len() as u32;
        let line = source.line_at(before.saturating_sub(1));
        let words: Vec<&[u8]> =
            source.slice(line).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
        let is_loop_pragma = words.starts_with(&[b"#pragma", b"omp"]) && words.contains(&&b"for"[..]);
        if is_loop_pragma { line.to(span) } else { span }
    }

    fn data(&mut self, node: Node, pragma: &Pragma) -> Result<()> {
        let (site, setup) = self.site(node)?;
        let code = ["{".into(), setup].into_iter().chain(self.begin_data(site)).collect();
        self.file.host.replace_with_code(pragma.line, code);
        let (visible, default) = (self.surroundings.mentions.len(), self.surroundings.default);
        self.surroundings.mentions.extend(Mention::all_in(node));
        self.surroundings.default = pragma.directive.default_data().or(default);
        self.covered_statement(node);
        self.surroundings.mentions.truncate(visible);
        self.surroundings.default = default;
        Ok(())
    }

    fn covered_statement(&mut self, directive: Node) {
        directive.children().for_each(|statement| self.walk(statement));
        self.file.host.insert(directive.statement_span().end, " }");
    }

    /// The data lives until control leaves the enclosing block, by whatever way.
    fn begin_data(&mut self, site: Site) -> Vec<Code> {
        let end = Site { kind: SiteKind::EndData, condition: None, queue: None, wait: None, ..site.clone() };
        let mut code = vec![Code::Slot(Slot::Statements(self.file.add_site(site)))];
        let end = Code::Slot(Slot::Statements(self.file.add_site(end)));
        let number = self.file.new_number();
        if self.file.unit.language == Language::Cxx {
            let class = Code::Text(format!("struct OxData{number} {{ ~OxData{number}()"));
            code.extend([class, end, Code::Text(format!("}} ox_data_{number};"))]);
        } else {
            self.file
                .before
                .extend([Code::Text(format!("static void ox_end_data_{number}(char *ox_data)")), end]);
            code.push(Code::Text(format!(
                "__attribute__((cleanup(ox_end_data_{number}))) char ox_data_{number};"
            )));
        }
        code
    }

    fn host_data(&mut self, node: Node, pragma: &Pragma) -> Result<()> {
        let mut scope = self.scope(node);
        let site = scope.site()?;
        let names = scope.device_names();
        let setup = Code::Text(scope.into_setup());
        let statements = Code::Slot(Slot::Statements(self.file.add_site(site)));
        self.file.host.replace_with_code(pragma.line, vec!["{".into(), setup, statements]);
        let outer = self.surroundings.device_names.clone();
        self.surroundings.device_names.extend(names);
        self.covered_statement(node);
        self.surroundings.device_names = outer;
        Ok(())
    }

    fn declare(&mut self, node: Node, pragma: &Pragma) -> Result<()> {
        let is_in_function = node.parent().is_some();
        if !is_in_function && node.cursor().owner().is_some_and(|owner| owner.is_record()) {
            return Err(pragma
                .error("cannot stand in a class")
                .with_help("put it after the member's definition"));
        }
        let mentions = Mention::all_in(node);
        let (mut site, setup) = self.site(node)?;
        let mut code = vec![setup];
        let number = self.file.new_number();
        let is_static =
            |mention: &Mention| mention.path.root.is_some_and(|root| root.storage_class() == CX_SC_Static);
        match site.kind {
            SiteKind::BeginData(clauses) if !is_in_function => {
                site.kind = SiteKind::DeclareData(clauses);
                code.push(Code::Slot(Slot::Statements(self.file.add_site(site))));
            }
            SiteKind::BeginData(clauses)
                if mentions.iter().all(is_static)
                    && clauses
                        .iter()
                        .all(|clause| matches!(clause.action, DataAction::Create | DataAction::CopyIn)) =>
            {
                site.kind = SiteKind::EnterData(clauses);
                code.push(Code::Text(format!("static char ox_declared_{number};")));
                code.push(Code::Text(format!("if (!__atomic_exchange_n(&ox_declared_{number}, 1, 0))")));
                code.push(Code::Slot(Slot::Statements(self.file.add_site(site))));
            }
            _ => code.extend(self.begin_data(site)),
        }
        self.file.host.replace_with_code(pragma.line, code);
        self.surroundings
            .mentions
            .extend(mentions.into_iter().filter(|mention| mention.clause != ClauseKind::Link));
        Ok(())
    }

    /// Host and device both run this text, as any function may call the one that holds it.
    fn atomic(&mut self, node: Node) -> Result<()> {
        let text = |fragment| match fragment {
            Fragment::Text(text) => text,
            Fragment::Expression(expression) => expression.text(),
        };
        let text = AtomicForm::of(node)?.in_place().into_iter().map(text).collect();
        self.file.host.replace_with_code(node.statement_span(), vec![Code::Text(text)]);
        Ok(())
    }

    /// One thread runs the loops of a function's host version, and of a sequential routine.
    fn orphan(&mut self, node: Node, pragma: &Pragma) -> Result<()> {
        let is_loop = |statement: Node| {
            let statement = statement.without_attributes();
            matches!(statement.kind(), CXCursor_ForStmt | CXCursor_CXXForRangeStmt)
                || statement.pragma().is_some()
        };
        if !node.children().all(is_loop) {
            return Err(pragma.error("needs a `for` loop after it"));
        }
        let function = node.ancestors().last().unwrap_or(node).cursor();
        if pragma.directive.has(ClauseKind::Gang) && self.file.routine_level(function) != Some(Level::Gang) {
            let message = "this loop is in no compute region or gang routine, so each caller runs all of it";
            self.file.diagnostics.push(Diagnostic::warning(pragma.directive.span, message));
        }
        let copies: String = shadows(node)?.into_iter().map(|shadow| shadow.declaration).collect();
        if copies.is_empty() {
            self.file.host.replace(pragma.line, if pragma.has_statement() { "" } else { ";" });
            node.children().for_each(|statement| self.walk(statement));
        } else {
            self.file.host.replace_with_code(pragma.line, vec!["{".into(), Code::Text(copies)]);
            self.covered_statement(node);
        }
        Ok(())
    }
}

//! The `routine` directive.

use std::collections::HashMap;

use clang_sys::*;
use oxacc_directive::{Excerpt, Kind};
use oxacc_ir::{Function, FunctionId, Language, Level};
use oxacc_source::{Diagnostic, Span, quoted};

use crate::Result;
use crate::clang::Cursor;
use crate::device::Scope;
use crate::file::{Declaration, File};
use crate::habits::Habits;
use crate::host::Surroundings;
use crate::pragma::Pragma;
use crate::splice::{Code, Slot};
use crate::tree::{Node, Tree};

/// Tells the back end that other files' device code may call a function.
const MARK: &str = "__attribute__((annotate(\"oxacc_routine\"))) ";

#[derive(Default)]
pub struct Routines {
    /// In the order of their directives.
    functions: Vec<Cursor>,
    known: HashMap<Cursor, Routine>,
}

#[derive(Default)]
struct Routine {
    level: Option<Level>,
    bind: Option<Bind>,
    /// The device version of a gang, worker or vector routine, once something needs it.
    function: Option<FunctionId>,
}

#[derive(Clone)]
enum Bind {
    Function(Cursor),
    Symbol(String),
}

/// What device code calls in place of a function.
pub enum Substitute {
    Function(FunctionId),
    Name(String),
}

impl File<'_> {
    pub fn find_routines(&mut self, declarations: &[Declaration]) {
        let pragmas: Vec<&Pragma> =
            self.probe.pragmas.iter().filter(|pragma| pragma.kind() == Kind::Routine).collect();
        let mut by_name: HashMap<String, Vec<Cursor>> = HashMap::new();
        for declaration in
            declarations.iter().filter(|found| !pragmas.is_empty() && is_callable(found.cursor))
        {
            by_name.entry(declaration.cursor.name()).or_default().push(declaration.cursor);
        }
        for pragma in pragmas {
            self.host.replace(pragma.line, "");
            if let Err(error) = self.add_routine(pragma, declarations, &by_name) {
                self.diagnostics.push(error);
            }
        }
    }

    pub fn mark_routines(&mut self) {
        for definition in self.routines.functions.iter().filter_map(|function| function.definition()) {
            // Each file that calls a template sees its body.
            let is_template =
                |cursor: Cursor| cursor.kind() == CXCursor_FunctionTemplate || is_class_template(cursor);
            if let Some(span) = self.probe.span(definition)
                && !definition.owners().chain([definition]).any(is_template)
                && !self.probe.source.slice(span).starts_with(b"template")
                && !definition.is_in_system_header()
                && definition.is_function()
            {
                self.host.insert(span.start, MARK);
            }
        }
    }

    /// A device runs the host's text of a sequential routine, where no call can be redirected.
    pub fn refuse_unbound_calls(&mut self) {
        let bound = self.routines.known.iter().filter(|(_, routine)| routine.bind.is_some());
        for &call in bound.filter_map(|(function, _)| self.effects.inner_calls.get(function)) {
            let error = Diagnostic::error(
                call,
                "a sequential routine cannot call a function that has a `bind` clause",
            );
            self.diagnostics.push(
                error.with_help("call it from the compute region, or call the function that it is bound to"),
            );
        }
    }

    pub fn defines_parallel_routine(&self, function: Cursor) -> bool {
        function.kind() == CXCursor_FunctionDecl
            && self.routine_level(function).is_some()
            && has_device_version(function)
            && function.definition() == Some(function)
    }

    pub fn routine_level(&self, function: Cursor) -> Option<Level> {
        self.routine(function)?.level
    }

    /// The first mention of a gang routine whose loops are not shared out, so that only one gang may call it.
    /// In a template only its name may be known.
    pub fn unshared_gang_routine<'n>(&self, code: Node<'n>) -> Option<Node<'n>> {
        let is_unshared = |function: &&Cursor| {
            self.routine_level(**function) == Some(Level::Gang) && !has_device_version(**function)
        };
        let names: Vec<String> =
            self.routines.functions.iter().filter(is_unshared).map(|function| function.name()).collect();
        let mut callees = code.descendants().take_while(|_| !names.is_empty()).filter_map(Node::callee);
        callees.find(|callee| names.contains(&callee.bare().name()))
    }

    /// Lowers the body of a function, if it is a gang, worker or vector routine.
    pub fn define_routine(&mut self, root: Node, habits: &Habits, surroundings: &Surroundings) -> Result<()> {
        if !self.defines_parallel_routine(root.cursor()) {
            return Ok(());
        }
        if let Some(callee) = self.unshared_gang_routine(root) {
            let error =
                callee.error("a gang routine that is a member or a template must be called from the region");
            return Err(error.coded(oxacc_source::Code::UNSUPPORTED));
        }
        let id = self.device_version(root.cursor())?;
        let mut scope = Scope::new(self, root, habits, surroundings);
        let (parameters, body) = (scope.parameters()?, scope.routine_body()?);
        let setup = scope.into_setup();
        self.declare_before_function(setup);
        let function = &mut self.unit.functions[id];
        (function.parameters, function.body, function.span) = (parameters, Some(body), root.span());
        self.after.push(Code::Slot(Slot::RoutineDefinition(id)));
        Ok(())
    }

    pub fn substitute(&mut self, call: Node) -> Result<Option<Substitute>> {
        let lambda = call.called_name().and_then(Node::variable);
        let Some(callee) =
            lambda.or_else(|| call.cursor().referenced().filter(|callee| callee.is_function()))
        else {
            return Ok(None);
        };
        let bind = self.routine(callee).and_then(|routine| routine.bind.clone());
        let function = if let Some(Bind::Function(bound)) = bind { bound } else { callee };
        if self.routine_level(function).is_some()
            && has_device_version(function)
            && !matches!(bind, Some(Bind::Symbol(_)))
        {
            return Ok(Some(Substitute::Function(self.device_version(function)?)));
        }
        let is_declared = |function: Cursor| {
            self.probe.position(function.canonical()).is_some_and(|name| name < call.span())
        };
        let symbol = match bind {
            None => return Ok(None),
            Some(Bind::Function(bound)) if is_declared(bound) => {
                return Ok(Some(Substitute::Name(bound.name())));
            }
            Some(Bind::Function(bound)) if bound.is_function() && callee.is_function() => bound.symbol(),
            Some(Bind::Symbol(symbol)) if callee.is_function() => symbol,
            Some(_) => return Err(call.error("what `bind` names must be declared before this call")),
        };
        let name = format!("ox_bound_{}", self.new_number());
        let ty = self
            .spell(callee.written_type())
            .ok_or_else(|| call.error("`bind` needs a function whose type has a name"))?;
        self.declare_before_function(format!("extern {ty} {name} __asm__({});", quoted(symbol.as_bytes())));
        Ok(Some(Substitute::Name(name)))
    }

    fn routine(&self, function: Cursor) -> Option<&Routine> {
        let known = |function: Cursor| self.routines.known.get(&function.canonical());
        known(function).or_else(|| known(function.template()?))
    }

    fn add_routine(
        &mut self,
        pragma: &Pragma,
        declarations: &[Declaration],
        by_name: &HashMap<String, Vec<Cursor>>,
    ) -> Result<()> {
        let directive = pragma.directive.routine();
        let named = |name: &str| {
            by_name.get(name.rsplit(':').next().unwrap_or(name).trim()).cloned().unwrap_or_default()
        };
        let mut functions: Vec<Cursor> = directive.names.iter().flat_map(|name| named(&name.text)).collect();
        if directive.names.is_empty() {
            let function = self.function_after(pragma, declarations)?;
            if function.is_none() && (directive.bind.is_some() || directive.level == Some(Level::Gang)) {
                return Err(pragma.error("takes `bind` or `gang` only outside functions"));
            }
            functions.extend(function);
        }
        // C++ declares the library's functions in scopes that were not searched.
        if let Some(name) = directive.names.iter().find(|name| named(&name.text).is_empty())
            && self.unit.language == Language::C
        {
            return Err(Diagnostic::error(
                name.span,
                format!("no function `{}` is declared at file scope", name.text),
            )
            .coded(oxacc_source::Code::CLAUSE_ARGUMENT));
        }
        let bind =
            |name: &Excerpt| match (named(name.text.trim_matches('"')).first(), name.text.starts_with('"')) {
                (Some(&function), _) => Ok(Bind::Function(function)),
                (None, true) => Ok(Bind::Symbol(name.text.trim_matches('"').to_owned())),
                (None, false) => {
                    Err(Diagnostic::error(name.span, format!("no function `{}` is declared", name.text))
                        .coded(oxacc_source::Code::CLAUSE_ARGUMENT))
                }
            };
        let bind = directive.bind.as_ref().map(bind).transpose()?;
        for function in functions.into_iter().map(Cursor::canonical) {
            self.check_level(function, directive.level, pragma)?;
            if !self.routines.known.contains_key(&function) {
                self.routines.functions.push(function);
            }
            let routine = self.routines.known.entry(function).or_default();
            routine.level = routine.level.max(directive.level);
            routine.bind = bind.clone().or(routine.bind.take());
        }
        Ok(())
    }

    /// `None` inside a function, where it is about a lambda whose body is visible.
    fn function_after(&self, pragma: &Pragma, declarations: &[Declaration]) -> Result<Option<Cursor>> {
        let is_after = |span: Span| span.start > pragma.line.start;
        let mut following = declarations
            [declarations.partition_point(|found| found.outermost.end < pragma.line.start)..]
            .iter()
            .filter(|found| found.span.end > pragma.line.start && !found.cursor.is_record());
        match following.next().map(|found| found.cursor) {
            Some(next) if is_callable(next) => {
                Ok(self.probe.position(next).filter(|&name| is_after(name)).map(|_| next))
            }
            _ => Err(pragma.error("needs a function after it, or a function's name in parentheses")),
        }
    }

    fn check_level(&mut self, function: Cursor, level: Option<Level>, pragma: &Pragma) -> Result<()> {
        let kind = "a lambda, a member function, a template or a function with variable arguments";
        match level.filter(|_| !has_device_version(function)) {
            Some(Level::Gang) if !function.is_function() || function.name().starts_with("operator") => {
                let error = pragma.error("cannot make a lambda or an operator a gang routine");
                return Err(error.with_help("move its gang loop into the compute region"));
            }
            Some(_) => self.diagnostics.push(Diagnostic::warning(
                pragma.directive.span,
                format!("one thread runs the loops of {kind}"),
            )),
            None => {}
        }
        Ok(())
    }

    /// Also declares it to the current function.
    fn device_version(&mut self, function: Cursor) -> Result<FunctionId> {
        let known = self.routine(function).and_then(|routine| routine.function);
        let id = known.map_or_else(|| self.declare_device_version(function), Ok)?;
        self.routines.known.entry(function.canonical()).or_default().function = Some(id);
        // With C's linkage, declarations in different namespaces are of one function.
        if self.unit.language == Language::Cxx && self.unit.functions[id].is_public {
            self.before.extend([
                "extern \"C\" {".into(),
                Code::Slot(Slot::RoutineDeclaration(id)),
                "}".into(),
            ]);
        } else if known.is_none() {
            self.before.push(Code::Slot(Slot::RoutineDeclaration(id)));
        }
        Ok(id)
    }

    fn declare_device_version(&mut self, function: Cursor) -> Result<FunctionId> {
        let tree = Tree::new(self.probe, function.definition().unwrap_or(function));
        if function.result_type().is_reference() {
            return Err(tree
                .root()
                .error("a gang, worker or vector routine cannot return a reference")
                .coded(oxacc_source::Code::UNSUPPORTED));
        }
        let (habits, surroundings) = (Habits::of(&tree), Surroundings::default());
        let parameters = Scope::new(self, tree.root(), &habits, &surroundings).parameters()?;
        let function = Function {
            name: function.name(),
            symbol: function.symbol() + "_on_device",
            is_public: function.is_external() && !tree.root().cursor().is_inline(),
            parameters,
            result: self.lower_type(function.result_type()),
            level: self.routine_level(function),
            is_pure: false,
            body: None,
            span: tree.root().span(),
        };
        Ok(self.unit.functions.push(function))
    }
}

/// Whether a copy of it can stand beside it as a plain function.
fn has_device_version(function: Cursor) -> bool {
    function.kind() == CXCursor_FunctionDecl
        && function.template().is_none()
        && (!function.is_variadic() || function.written_type().kind() == CXType_FunctionNoProto)
}

fn is_callable(declaration: Cursor) -> bool {
    declaration.is_function()
        || declaration.kind() == CXCursor_VarDecl && declaration.written_type().is_closure()
}

fn is_class_template(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization)
}

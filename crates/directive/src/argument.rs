//! Reads what stands in parentheses after a clause's name.

use oxacc_ir::{BinaryOp, DataModifiers, DefaultData};
use oxacc_source::Diagnostic;

use crate::clauses::{Form, Spelling};
use crate::cursor::Cursor;
use crate::names::suggestion;
use crate::{Argument, ClauseKind, Excerpt};

const FORTRAN_OPERATORS: &[(&str, BinaryOp)] = &[
    ("+", BinaryOp::Add),
    ("*", BinaryOp::Multiply),
    ("max", BinaryOp::Max),
    ("min", BinaryOp::Min),
    ("iand", BinaryOp::BitAnd),
    ("ior", BinaryOp::BitOr),
    ("ieor", BinaryOp::BitXor),
    (".and.", BinaryOp::And),
    (".or.", BinaryOp::Or),
    (".eqv.", BinaryOp::Equivalent),
    (".neqv.", BinaryOp::NotEquivalent),
];

const C_OPERATORS: &[(&str, BinaryOp)] = &[
    ("+", BinaryOp::Add),
    ("*", BinaryOp::Multiply),
    ("max", BinaryOp::Max),
    ("min", BinaryOp::Min),
    ("&", BinaryOp::BitAnd),
    ("|", BinaryOp::BitOr),
    ("^", BinaryOp::BitXor),
    ("&&", BinaryOp::And),
    ("||", BinaryOp::Or),
];

pub(crate) struct ArgumentReader<'a> {
    pub spelling: &'a Spelling,
    /// The clause's name, as written.
    pub name: Cursor<'a>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl ArgumentReader<'_> {
    pub fn read(&mut self, inside: Option<Cursor>) -> Result<Argument, Diagnostic> {
        let form = self.spelling.form;
        let Some(mut inside) =
            inside.filter(|inside| !inside.is_empty() || matches!(form, Form::Variables(_)))
        else {
            return match form {
                Form::Nothing | Form::OptionalExpression | Form::Wait | Form::Level => Ok(Argument::None),
                Form::Variables(_) => Err(self.complaint("needs a list of variables in parentheses")),
                _ => Err(self.complaint("needs an argument in parentheses")),
            };
        };
        Ok(match form {
            Form::Nothing => return Err(self.complaint("takes no argument")),
            Form::Expression | Form::OptionalExpression => Argument::List(vec![self.expression(inside)?]),
            Form::List(limit) => Argument::List(self.limited_list(inside, limit)?),
            Form::Variables(allowed) => {
                let modifiers = self.modifiers(&mut inside, allowed)?;
                Argument::Variables(modifiers, self.list(inside))
            }
            Form::Reduction => Argument::Reduction(self.operator(&mut inside)?, self.list(inside)),
            Form::Default if inside.is("none") => Argument::Default(DefaultData::None),
            Form::Default if inside.is("present") => Argument::Default(DefaultData::Present),
            Form::Default => return Err(inside.error("`default` takes `none` or `present`")),
            Form::Wait => self.wait(inside)?,
            Form::Level => self.level(inside)?,
            Form::Collapse => {
                let is_forced = inside.eat_label("force");
                Argument::Collapse { count: self.expression(inside)?, is_forced }
            }
        })
    }

    fn complaint(&self, what: &str) -> Diagnostic {
        self.name.error(format!("`{}` {what}", self.spelling.name))
    }

    fn expression(&self, text: Cursor) -> Result<Excerpt, Diagnostic> {
        // In C a comma may also separate template arguments.
        let has_commas = text.split_at_commas().len() > 1 && (text.is_fortran || !text.rest().contains('<'));
        match text {
            _ if text.is_empty() => Err(self.complaint("lacks an expression")),
            _ if has_commas => Err(self.complaint("takes one expression")),
            _ => Ok(text.excerpt()),
        }
    }

    fn list(&mut self, text: Cursor) -> Vec<Excerpt> {
        let mut items = text.split_at_commas();
        if items.iter().any(Cursor::is_empty) {
            let fault = if text.is_empty() { "is empty" } else { "has a stray comma" };
            let message = format!("the list in `{}` {fault}", self.spelling.name);
            self.warnings.push(Diagnostic::warning(self.name.span(), message));
            items.retain(|item| !item.is_empty());
        }
        items.iter().map(Cursor::excerpt).collect()
    }

    fn limited_list(&mut self, text: Cursor, limit: usize) -> Result<Vec<Excerpt>, Diagnostic> {
        match self.list(text) {
            items if items.is_empty() => Err(self.complaint("needs an argument")),
            items if items.len() > limit => Err(self.complaint(&format!("takes at most {limit} arguments"))),
            items => Ok(items),
        }
    }

    fn modifiers(&self, text: &mut Cursor, allowed: &[&str]) -> Result<DataModifiers, Diagnostic> {
        let mut modifiers = DataModifiers::default();
        for word in text.before_colon().iter().flat_map(Cursor::split_at_commas) {
            match allowed.iter().copied().find(|name| word.is(name)) {
                Some("zero") => modifiers.zero = true,
                Some("capture") => modifiers.capture = true,
                Some("always") => {
                    modifiers.always_in |= allowed.contains(&"alwaysin");
                    modifiers.always_out |= allowed.contains(&"alwaysout");
                }
                Some("alwaysin") => modifiers.always_in = true,
                Some("alwaysout") => modifiers.always_out = true,
                // `readonly` is a promise that dependence analysis does not need.
                Some(_) => {}
                None => {
                    let message = format!("`{}` is not a modifier of `{}`", word.rest(), self.spelling.name);
                    let choices =
                        || (!allowed.is_empty()).then(|| format!("it takes {}", allowed.join(", ")));
                    let help = suggestion(word.rest(), allowed.iter().copied()).or_else(choices);
                    return Err(Diagnostic { help, ..word.error(message) });
                }
            }
        }
        Ok(modifiers)
    }

    fn operator(&mut self, text: &mut Cursor) -> Result<BinaryOp, Diagnostic> {
        let operators = if text.is_fortran { FORTRAN_OPERATORS } else { C_OPERATORS };
        let Some(symbol) = text.before_colon() else {
            let warning =
                Diagnostic::warning(self.name.span(), "this reduction has no operator, so it is a sum");
            self.warnings.push(warning.with_help("write it as in `reduction(+:total)`"));
            return Ok(BinaryOp::Add);
        };
        if symbol.is("-") {
            let warning = Diagnostic::warning(symbol.span(), "OpenACC has no `-` reduction, so this is `+`");
            self.warnings.push(warning);
            return Ok(BinaryOp::Add);
        }
        operators.iter().find(|(name, _)| symbol.is(name)).map(|(_, op)| *op).ok_or_else(|| {
            let names: Vec<_> = operators.iter().map(|(name, _)| *name).collect();
            let error = symbol.error(format!("`{}` is not a reduction operator", symbol.rest()));
            error.with_help(format!("use one of {}", names.join(" ")))
        })
    }

    fn wait(&mut self, mut text: Cursor) -> Result<Argument, Diagnostic> {
        let mut device_number = None;
        if text.eat_label("devnum") {
            let number = text.before_colon().unwrap_or_else(|| text.take(text.rest().len()));
            device_number = Some(self.expression(number)?);
        }
        text.eat_label("queues");
        let queues = if text.is_empty() { Vec::new() } else { self.list(text) };
        Ok(Argument::Wait { device_number, queues })
    }

    fn level(&mut self, text: Cursor) -> Result<Argument, Diagnostic> {
        let is_gang = self.spelling.kind == ClauseKind::Gang;
        let size_label = if self.spelling.kind == ClauseKind::Vector { "length" } else { "num" };
        let (mut size, mut dimension, mut chunk) = (None, None, None);
        for mut part in text.split_at_commas() {
            let slot = match () {
                _ if is_gang && part.eat_label("dim") => &mut dimension,
                _ if is_gang && part.eat_label("static") => &mut chunk,
                _ if part.eat_label(size_label) => &mut size,
                _ => match part.before_colon() {
                    Some(label) => return Err(self.complaint(&format!("has no `{}:`", label.rest()))),
                    None => &mut size,
                },
            };
            if slot.replace(self.expression(part)?).is_some() {
                return Err(self.complaint("has the same argument twice"));
            }
        }
        Ok(Argument::Level { size, dimension, chunk })
    }
}

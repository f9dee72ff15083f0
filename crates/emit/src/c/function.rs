//! What surrounds the body of a kernel or routine.

use oxacc_ir::visit::{Part, each_part_in};
use oxacc_ir::*;
use oxacc_source::Span;

use super::types::declarator;
use super::{Printer, Side};

impl Printer<'_> {
    /// Keeps variables from hiding the functions and globals that `body` names in text.
    pub fn avoid_names_in(&mut self, body: &[Stmt]) {
        each_part_in(body, &mut |part| match part {
            Part::Expr(Expr {
                kind: ExprKind::Call(Callee::Library(name) | Callee::Effect(name), _),
                ..
            }) => {
                self.names.avoid(name);
            }
            Part::Expr(Expr { kind: ExprKind::Verbatim(verbatim), .. }) => {
                for piece in &verbatim.pieces {
                    if let Piece::Text(text) = piece {
                        self.names.avoid(text);
                    }
                }
            }
            _ => {}
        });
    }

    /// The lines between a function's braces. Free variables other than constants and globals must be parameters.
    pub fn function_body(&mut self, body: &[Stmt], start: Span) -> String {
        let earlier = self.begin_capture();
        self.mark_line(start);
        self.names.open_scope();
        self.body(body);
        self.mark_line(start);
        self.repeat_marker();
        let statements = self.end_capture(String::new());
        if self.style.side == Side::Gpu {
            self.line("OX_COORDINATES;");
        }
        self.free.clone().into_iter().for_each(|var| self.declare_static(var));
        self.end_capture(earlier) + &statements
    }

    /// Declares the variable if it is a constant or a global.
    pub fn declare_static(&mut self, var: VarId) {
        let definition = &self.unit.vars[var];
        let text = match &definition.storage {
            Storage::Constant(values) => {
                let values: Vec<String> = values.iter().map(|value| self.initializer(value)).collect();
                let declared = declarator(&format!("{} const", self.element_type(var)), &self.name(var));
                match definition.is_array() {
                    true => format!("static {declared}[] = {{{}}};", values.join(", ")),
                    false => format!("static {declared} = {};", values.join(", ")),
                }
            }
            Storage::Global { symbol, offset, .. } => {
                let ty = self.pointer_type(var);
                let declared = declarator(&ty, &self.name(var));
                format!("{declared} = ({ty})({} + {offset});", self.file.global_name(symbol))
            }
            _ => return,
        };
        self.line(text);
    }

    /// A routine's parameter list. It binds the parameters' names.
    pub fn routine_parameters(&mut self, function: &Function) -> String {
        let unit = self.unit;
        let mut parameters = Vec::new();
        for &var in &function.parameters {
            let is_address = matches!(unit.vars[var].storage, Storage::Indirect);
            let ty = if is_address { self.pointer_type(var) } else { self.element_type(var) };
            parameters.push(declarator(&ty, &self.bind(var)));
        }
        if function.level.is_some() && self.style.side == Side::Cpu {
            parameters.push("const OxGang *ox_gang".into());
        }
        if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
    }
}

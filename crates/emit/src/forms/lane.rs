//! One trip of a lane through a loop that it shares with others.

use oxacc_ir::*;
use oxacc_plan::Accumulator;

use super::Builder;
use super::builder::is_below;
use crate::c::LoopStyle;

/// In each trip it takes `items` iterations that are `step` apart, of the loop's `count`.
pub struct Lane {
    pub items: i64,
    pub step: Expr,
    pub count: Expr,
    /// Whether each item always tests that it exists. Otherwise they run side by side where all do.
    pub is_written_out: bool,
}

impl Lane {
    /// `iteration` makes the code for the iteration with a given number. That with the number `start` exists.
    pub fn run_items(
        &self,
        builder: &mut Builder,
        start: Expr,
        reductions: &[Accumulator],
        iteration: impl Fn(&Builder, Expr) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        if self.items == 1 {
            return iteration(builder, start);
        }
        let number = |item: Expr| start.clone() + item * self.step.clone();
        let exists = |item| is_below(number(item), self.count.clone());
        let run = |builder: &mut Builder, item: Expr, is_checked: bool| {
            let body = iteration(builder, number(item.clone()));
            if is_checked { vec![builder.when(exists(item), body)] } else { body }
        };
        let int = |value| Expr::int(value, Type::I32);
        if self.is_written_out {
            let bounds = [0, self.items, 1].map(int);
            return vec![
                builder.up_to("item", LoopStyle::Unrolled, bounds, |builder, item| run(builder, item, true)),
            ];
        }
        builder.side_by_side(self.items, Some(exists(int(self.items - 1))), int(self.items), reductions, run)
    }
}

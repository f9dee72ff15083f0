//! Loops that go along the contiguous dimension, whose elements may move in tiles or several at once.

use crate::case::Case;
use crate::dialect::Dialect;
use crate::values::{ARRAYS, Array};

impl Case {
    /// A parallel loop in which each iteration runs recurrences along rows of its own.
    pub fn sweeps(&mut self, clauses: &str) {
        let sizes = self.choose(&ARRAYS[3..].iter().map(|array| array.sizes).collect::<Vec<_>>());
        let arrays: Vec<&Array> = ARRAYS.iter().filter(|array| array.sizes == sizes).collect();
        self.readable = (0..ARRAYS.len()).filter(|&number| ARRAYS[number].sizes != sizes).collect();
        self.scalars = vec!["s0", "s1", "s2"];
        self.directive(format!("parallel loop collapse({}) {clauses}", sizes.len() - 1));
        self.nest(&sizes[1..], &mut |case| {
            for _ in 0..case.random.u32(1..=2) {
                if case.one_in(3) {
                    let condition = case.condition();
                    case.branch(&condition, |case| case.sweep(&arrays));
                } else {
                    case.sweep(&arrays);
                }
            }
        });
    }

    /// A light loop over a flat array, which starts at an aligned element or near one.
    pub fn stream(&mut self, clauses: &str) {
        let first = self.choose(&["0", "0", "4", "1"]);
        let last = self.choose(&["(n1 + 6) * (n2 + 6) - 1", "(n1 + 6) * 4 - 1", "35"]);
        self.directive(format!("parallel loop {clauses}"));
        self.counted_loop(0, [first, last], 1, |case| {
            let element = case.dialect.element("flat", &["i0".into()]);
            let value = case.choose(&[&element, "s0"]).to_owned() + " + i0";
            case.assign(&element, &case.dialect.remainder(&value, 101));
        });
    }

    /// A parallel loop in which each iteration gathers by a list of its own, and may skip entries or stop early.
    pub fn gathers(&mut self, clauses: &str) {
        let (targets, lists) = (self.only_write(ARRAYS[1].name), &ARRAYS[3]);
        self.directive(format!("parallel loop private(t0) {clauses}"));
        self.nest(targets.sizes, &mut |case| {
            case.directive("loop seq".into());
            case.any_loop(lists.sizes[0], false, |case| {
                let (entry, _) = case.in_own_row(&[lists], &["", " + 1"]);
                case.assign("t0", &entry);
                let (skip, stop) = case.dialect.either(("cycle", "exit"), ("continue", "break"));
                if let Some(jump) = case.choose(&[None, Some(skip), Some(skip), Some(stop)]) {
                    case.branch("t0 > 80", |case| case.statement(jump.into()));
                }
                let gathered = case.dialect.element("a1", &[case.dialect.remainder("t0", 4)]);
                let (target, divisor) = (case.element_at(targets, &["i0".into()]), case.value());
                let share = case.dialect.quotient(&format!("9 * {gathered}"), &divisor);
                case.assign(&target, &case.dialect.remainder(&format!("2 * {target} + {share}"), 101));
            });
        });
    }

    /// A parallel loop, often of very many iterations, that sums several lists whose ends only the data tell.
    pub fn cell_lists(&mut self, clauses: &str) {
        let (clauses, xor) = (clauses.replace("async", "wait"), self.dialect.either("ieor", "^"));
        self.directive(format!("parallel loop private(t0, t1) reduction({xor}:bits) {clauses}"));
        let rows = self.choose(&["n2", "n2 + 16384", "n2 + 16384"]);
        self.counted_loop(1, ["1", rows], 1, |case| {
            case.assign("t0", "0");
            case.directive("loop seq".into());
            let cells = case.choose(&["2", "3"]);
            case.counted_loop(1, ["1", cells], 1, |case| {
                case.assign("t1", &case.dialect.element("a1", &[case.dialect.remainder("i0 + i1", 4)]));
                let [first, last] = [2, 4].map(|divisor| case.dialect.remainder("t1", divisor));
                case.directive("loop reduction(+:t0)".into());
                case.counted_loop(1, [&first, &last], 1, |case| {
                    case.assign("t0", &format!("t0 + i1 * {}", case.dialect.element("b1", &["i2".into()])));
                });
            });
            case.assign("bits", case.dialect.either("ieor(bits, t0 * i0)", "bits ^ (t0 * i0)"));
        });
    }

    /// Each row sums reals that a list picks. In C it may reach them through a table of pointers.
    pub fn sparse_sums(&mut self, clauses: &str) {
        self.directive(format!("parallel loop private(total) {clauses}"));
        self.nest(&[2], &mut |case| {
            let has_table = case.dialect == Dialect::C && case.one_in(2);
            if has_table {
                case.statement("const double *rows[] = {r2[i0 + 2], r2[i0 + 1], r2[i0 + 3]}".into());
            }
            case.assign("total", "0");
            case.directive("loop vector reduction(+:total)".into());
            case.counted_loop(0, ["1", "n1"], 1, |case| {
                let [entry, next] = ["i1", "i1 + 1"].map(|at| case.dialect.element("pick", &[at.into()]));
                let picked = match has_table {
                    true => format!("rows[i0 % 3][{entry} + 2]"),
                    false => case.dialect.element("flat", &[format!("2 * {entry} + {next}")]),
                };
                let weight = case.dialect.element("r2", &["i1".into(), "i0".into()]);
                case.assign("total", &format!("total + {weight} * {picked}"));
            });
            let value = case.dialect.remainder(&case.dialect.integer("total"), 101);
            case.assign(&case.dialect.element("r1", &["i0".into()]), &value);
        });
        self.assign("total", "0");
    }

    fn sweep(&mut self, arrays: &[&Array]) {
        self.directive("loop seq".into());
        self.any_loop(arrays[0].sizes[0], false, |case| {
            for _ in 0..case.random.u32(1..=3) {
                let (target, _) = case.in_own_row(arrays, &["", "", "", " + 1"]);
                let [(_, near), (_, far)] =
                    [(); 2].map(|()| case.in_own_row(arrays, &["", " - 1", " + 1", " - 2"]));
                let other = if case.one_in(3) { case.value() } else { far };
                let value = case.dialect.remainder(&format!("{near} + 2 * {other}"), 101);
                if case.one_in(8) {
                    case.branch(&format!("{near} > 40"), |case| case.assign(&target, &value));
                } else {
                    case.assign(&target, &value);
                }
            }
        });
    }

    /// An element, and its value as an integer.
    fn in_own_row(&mut self, arrays: &[&Array], shifts: &[&str]) -> (String, String) {
        let (array, depth) = (self.choose(arrays), self.loops.len() - 1);
        let mut subscripts = vec![format!("i{depth}{}", self.choose(shifts))];
        subscripts.extend((0..depth).map(|outer| format!("i{outer}")));
        let element = self.element_at(array, &subscripts);
        (element.clone(), self.as_integer(array, element))
    }
}

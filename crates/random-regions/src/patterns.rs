//! Nests of the shapes that particular passes look for, and that free choice would seldom make.

use crate::case::Case;
use crate::values::{ARRAYS, Array};

pub const PATTERNS: [fn(&mut Case, &str); 17] = [
    Case::short_rows,
    Case::sweeps,
    Case::gathers,
    Case::columns,
    Case::row_sums,
    Case::stencil,
    Case::product,
    Case::histogram,
    Case::static_chunks,
    Case::records,
    Case::wraps,
    Case::pairs,
    Case::upwind,
    Case::slabs,
    Case::directions,
    Case::cell_lists,
    Case::sparse_sums,
];

impl Case {
    /// A short loop along the contiguous dimension, whose trips may depend on each other.
    fn short_rows(&mut self, clauses: &str) {
        let array = self.begin_pattern("a2", &format!("parallel loop {clauses}"));
        self.nest(&[1], &mut |case| {
            let last = case.choose(&["2", "3"]);
            case.directive("loop seq".into());
            case.counted_loop(0, ["1", last], 1, |case| {
                let shift = if case.one_in(8) { " - 1" } else { "" };
                // The pass wants the bare index for a subscript, which C's usual shift would hide.
                let name = array.name;
                let [target, old] = ["", shift].map(|by| {
                    case.dialect.either(format!("{name}(i1{by}, i0)"), format!("{name}[i0][i1{by}]"))
                });
                case.assign_bounded(&target, &format!("{old} + i0 + 3 * i1 + s0"));
            });
        });
    }

    /// Each iteration has a few neighbouring elements, and reads some after it has written them.
    fn records(&mut self, clauses: &str) {
        self.begin_pattern("flat", &format!("parallel loop {clauses}"));
        let width = self.random.u32(2..=5);
        self.counted_loop(0, ["1", "n1"], 1, |case| {
            for _ in 0..case.random.u32(1..=2 * width) {
                let [target, old, other] = [(); 3].map(|()| {
                    let field = match case.one_in(6) {
                        true => case.dialect.remainder("i0", width),
                        false => case.random.u32(..width).to_string(),
                    };
                    case.dialect.element("flat", &[format!("{width} * i0 + {field}")])
                });
                case.assign_bounded(&target, &format!("{old} + 2 * {other} + s0"));
            }
        });
    }

    /// Loops over a private array that are longer than LLVM would write out, as those over a lattice's directions are.
    fn directions(&mut self, clauses: &str) {
        let array = self.begin_pattern("a1", &format!("parallel loop private(many) {clauses}"));
        self.forward_nest(&[0], &mut |case| {
            let (target, value) = (case.element_at(array, &["i0".into()]), case.value());
            let [own, opposite] =
                ["i1", "20 - i1"].map(|index| case.dialect.element("many", &[index.into()]));
            case.counted_loop(1, ["1", "19"], 1, |case| {
                case.assign_bounded(&own, &format!("i1 * {target} + {value}"))
            });
            let (bounds, step) = case.choose(&[(["1", "19"], 1), (["18", "2"], -1)]);
            case.counted_loop(1, bounds, step, |case| {
                case.assign_bounded(&target, &format!("2 * {target} + {own} + {opposite}"))
            });
        });
    }

    /// Neighbours whose subscripts are clamped or wrapped around, at the row's ends or elsewhere.
    fn wraps(&mut self, clauses: &str) {
        let array = self.begin_pattern("a2", &format!("parallel loop collapse(2) private(t0) {clauses}"));
        self.forward_nest(&[1, 0], &mut |case| {
            let [near, other] =
                [(); 2].map(|()| format!("i1 {}", case.choose(&["- 2", "- 1", "+ 0", "+ 1"])));
            let [bound, limit] = [(); 2].map(|()| case.choose(&["1", "2", "n1", "n1 - 1"]));
            let test = case.choose(&["<", "<=", ">", ">=", "==", case.dialect.either("/=", "!=")]);
            case.assign("t0", &near);
            case.branch(&format!("t0 {test} {bound}"), |case| case.assign("t0", limit));
            let subscripts = [
                "t0".into(),
                format!("{}({other}, {limit})", case.choose(&["min", "max"])),
                case.dialect.either(format!("mod({other} + n1 + 1, n1)"), format!("({other} + n1 + 1) % n1")),
                case.dialect.either(
                    format!("merge({near}, 0, i1 {test} {bound})"),
                    format!("(i1 {test} {bound} ? 0 : {near})"),
                ),
            ];
            let terms = subscripts.map(|subscript| case.element_at(named("a1"), &[subscript]));
            case.assign_bounded(&case.element_at(array, &["i1".into(), "i0".into()]), &terms.join(" + "));
        });
    }

    /// Each iteration sweeps up and down through rows of its own.
    fn slabs(&mut self, clauses: &str) {
        let array = self.begin_pattern("a3", &format!("parallel loop {clauses}"));
        self.forward_nest(&[1], &mut |case| {
            for (bounds, step, behind) in [(["1", "n3"], 1, "i1 - 1"), (["n3", "1"], -1, "i1 + 1")] {
                case.directive("loop seq".into());
                case.counted_loop(2, bounds, step, |case| {
                    case.directive("loop".into());
                    case.forward_nest(&[0], &mut |case| {
                        let [target, old] = ["i1", behind]
                            .map(|level| case.element_at(array, &["i2", "i0", level].map(Into::into)));
                        let value = case.value();
                        case.assign_bounded(&target, &format!("{target} + {old} + {value}"));
                    });
                });
            }
        });
    }

    /// Each iteration's data chooses between two neighbours.
    fn upwind(&mut self, clauses: &str) {
        let array = self.begin_pattern("a2", &format!("parallel loop collapse(2) private(t0, t1) {clauses}"));
        self.forward_nest(&[1, 0], &mut |case| {
            let wind = case.element_at(named("a1"), &["i1".into()]);
            let choose = |case: &mut Case| {
                for (subscript, index) in [("t0", "i1"), ("t1", "i0")] {
                    let shift = case.choose(&["", " - 1", " + 2"]);
                    case.assign(subscript, &format!("{index}{shift}"));
                }
            };
            choose(case);
            case.branch(&format!("{wind} > 50"), choose);
            let donors =
                [["t0", "t1"], ["i1", "t1"]].map(|at| case.element_at(named("flat"), &at.map(Into::into)));
            case.assign_bounded(&case.element_at(array, &["i1".into(), "i0".into()]), &donors.join(" + "));
        });
    }

    /// Each iteration sums over all of another array, in order, and keeps reading an element of its own.
    fn pairs(&mut self, clauses: &str) {
        let array = self.begin_pattern("r1", &format!("parallel loop private(t0) {clauses}"));
        self.forward_nest(&[2], &mut |case| {
            case.assign("t0", "0");
            case.directive("loop seq".into());
            case.any_loop(0, false, |case| {
                let own = case.element_at(named("b2"), &["1".into(), "i0".into()]);
                let other = case.element_at(named("b3"), &["i0".into(), "i1".into(), "1".into()]);
                let own = [own, case.element_at(named("b3"), &["i0".into(), "2".into(), "0".into()])];
                let value = format!("t0 + {} * {other}", case.choose(&own));
                case.assign_bounded("t0", &value);
            });
            case.assign(&case.element_at(array, &["i0".into()]), "t0");
        });
    }

    /// Recurrences across the contiguous dimension.
    fn columns(&mut self, clauses: &str) {
        let array = self.begin_pattern("a2", &format!("parallel loop {clauses}"));
        self.nest(&[0], &mut |case| {
            case.directive("loop seq".into());
            let step = case.choose(&[1, -1]);
            case.counted_loop(1, if step > 0 { ["1", "n2"] } else { ["n2", "1"] }, step, |case| {
                for _ in 0..case.random.u32(1..=2) {
                    let shifts =
                        [&["", "", "", " + 1"][..], &["", " - 1", " + 1"]].map(|all| case.choose(all));
                    let [target, old] =
                        shifts.map(|by| case.element_at(array, &["i0".into(), format!("i1{by}")]));
                    let (weight, value) = (case.element_at(named("b1"), &["i1".into()]), case.value());
                    case.assign_bounded(&target, &format!("{old} + {weight} + {value}"));
                }
            });
        });
    }

    /// Each thread would sum a row alone, unless the rows are few and long.
    fn row_sums(&mut self, clauses: &str) {
        let array = self.begin_pattern("a1", &format!("parallel loop private(t0) {clauses}"));
        self.forward_nest(&[0], &mut |case| {
            case.assign("t0", "0");
            case.forward_nest(&[1], &mut |case| {
                let term = case.element_at(named("a2"), &["i0".into(), "i1".into()]);
                case.assign("t0", &format!("t0 + {term}"));
            });
            case.assign_bounded(&case.element_at(array, &["i0".into()]), "t0");
        });
    }

    fn stencil(&mut self, clauses: &str) {
        let (array, source) =
            (self.begin_pattern("a3", &format!("parallel loop collapse(3) {clauses}")), named("r3"));
        self.forward_nest(&[2, 1, 0], &mut |case| {
            let at = |case: &Case, array, shifts: [i32; 3]| {
                case.element_at(array, &[0, 1, 2].map(|axis| format!("i{} + ({})", 2 - axis, shifts[axis])))
            };
            let mut points = vec![[0, 0, -1], [0, 0, 0], [0, 0, 1]];
            points.extend((0..case.random.u32(..5)).map(|_| [(); 3].map(|()| case.random.i32(-2..=2))));
            let sum = points.into_iter().map(|point| at(case, source, point)).collect::<Vec<_>>().join(" + ");
            case.assign_bounded(&at(case, array, [0; 3]), &case.dialect.integer(&format!("({sum})")));
        });
    }

    fn product(&mut self, clauses: &str) {
        let array = self.begin_pattern("a2", &format!("parallel loop collapse(2) private(t0) {clauses}"));
        self.forward_nest(&[1, 0], &mut |case| {
            case.assign("t0", "0");
            case.directive("loop seq".into());
            case.any_loop(2, false, |case| {
                let left =
                    case.as_integer(named("r2"), case.element_at(named("r2"), &["i1".into(), "i2".into()]));
                let right = case.element_at(named("b2"), &["i0".into(), "i2".into()]);
                case.assign("t0", &format!("t0 + {left} * {right}"));
            });
            case.assign_bounded(&case.element_at(array, &["i1".into(), "i0".into()]), "t0");
        });
    }

    /// The counts are then brought back between 0 and 100.
    fn histogram(&mut self, clauses: &str) {
        let (array, sizes) = (self.choose(&["flat", "a1", "r1"]), self.choose(&[&[1][..], &[2, 0]]));
        let array = self.begin_pattern(array, &format!("parallel loop collapse({}) {clauses}", sizes.len()));
        self.nest(sizes, &mut |case| {
            let (bin, weight) = (case.value(), case.value());
            let target = case.dialect.element(array.name, &[case.dialect.remainder(&bin, 4)]);
            case.directive("atomic update".into());
            case.assign(&target, &format!("{target} + {weight}"));
        });
        self.directive(format!("parallel loop {clauses}"));
        self.counted_loop(0, ["0", "3"], 1, |case| {
            let target = case.dialect.element(array.name, &["i0".into()]);
            case.assign_bounded(&target, &case.as_integer(array, target.clone()));
        });
    }

    /// A gang's second loop finds what its first left in the gang's own array.
    fn static_chunks(&mut self, clauses: &str) {
        let (chunk, gangs) = (self.choose(&["*", "1", "3", "40", "n2 + 1"]), self.choose(&[1, 3, 7]));
        let array = self.only_write("a1");
        self.construct("parallel", &format!("num_gangs({gangs}) private(row) {clauses}"), |case| {
            let [own, target] = ["row", array.name].map(|name| case.dialect.element(name, &["i0".into()]));
            for is_second in [false, true] {
                let levels = case.choose(&["", "worker", "vector", "worker vector"]);
                case.directive(format!("loop gang(static:{chunk}) {levels}"));
                case.forward_nest(&[0], &mut |case| {
                    let value = case.value();
                    match is_second {
                        false => case.assign(&own, &value),
                        true => case.assign_bounded(&target, &format!("{own} + {value}")),
                    }
                });
            }
        });
    }

    fn begin_pattern(&mut self, written: &str, directive: &str) -> &'static Array {
        self.directive(directive.into());
        self.only_write(written)
    }

    pub fn only_write(&mut self, name: &str) -> &'static Array {
        self.readable = (0..ARRAYS.len()).filter(|&number| ARRAYS[number].name != name).collect();
        self.scalars = vec!["s0", "s1", "s2"];
        named(name)
    }

    fn forward_nest(&mut self, sizes: &[usize], body: &mut dyn FnMut(&mut Case)) {
        let Some((&size, inner)) = sizes.split_first() else { return body(self) };
        self.counted_loop(size, ["1", &format!("n{}", size + 1)], 1, |case| case.forward_nest(inner, body));
    }

    fn assign_bounded(&mut self, target: &str, value: &str) {
        self.assign(target, &self.dialect.remainder(value, 101));
    }
}

fn named(name: &str) -> &'static Array {
    ARRAYS.iter().find(|array| array.name == name).expect("it is one of the arrays")
}

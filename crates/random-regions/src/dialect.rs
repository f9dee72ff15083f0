//! How Fortran and C spell the same case.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Fortran,
    C,
}

/// Every dimension runs from -2 to its size plus 3.
const MARGIN: i64 = 2;

impl Dialect {
    pub fn extension(self) -> &'static str {
        self.either("f90", "c")
    }

    pub(crate) fn either<T>(self, fortran: T, c: T) -> T {
        if self == Dialect::Fortran { fortran } else { c }
    }

    pub(crate) fn frame(self) -> &'static str {
        self.either(include_str!("frame.f90"), include_str!("frame.c"))
    }

    pub(crate) fn procedure(self, name: &str, body: &str) -> String {
        self.either(include_str!("procedure.f90"), include_str!("procedure.c"))
            .replace("@NAME@", name)
            .replace("@BODY@", body)
    }

    pub(crate) fn check(self, seed: u64, [n1, n2, n3]: [u32; 3]) -> String {
        let call = format!("check({seed}, {n1}, {n2}, {n3}, offloaded_{seed}, serial_{seed})");
        self.either(format!("  call {call}\n"), format!("  {call};\n"))
    }

    pub(crate) fn element(self, array: &str, subscripts: &[String]) -> String {
        match self {
            Dialect::Fortran => format!("{array}({})", subscripts.join(", ")),
            Dialect::C => {
                let shift = match array {
                    "flat" => String::new(),
                    "few" | "many" => " - 1".into(),
                    _ => format!(" + {MARGIN}"),
                };
                subscripts
                    .iter()
                    .rev()
                    .fold(array.into(), |text, subscript| format!("{text}[{subscript}{shift}]"))
            }
        }
    }

    /// A whole array in a data clause, given the size of its slowest dimension.
    pub(crate) fn whole(self, array: &str, length: &str) -> String {
        self.either(array.into(), format!("{array}[0:{length}]"))
    }

    pub(crate) fn remainder(self, value: &str, divisor: u32) -> String {
        self.either(format!("mod({value}, {divisor})"), format!("(({value}) % {divisor})"))
    }

    pub(crate) fn integer(self, real: &str) -> String {
        self.either(format!("int({real})"), format!("(int){real}"))
    }

    /// The whole part of a quotient in double precision.
    pub(crate) fn quotient(self, dividend: &str, divisor: &str) -> String {
        self.integer(&format!("(({dividend}) / ({divisor} + {}))", self.either("1.5d0", "1.5")))
    }

    pub(crate) fn open_loop(self, index: &str, first: &str, last: &str, step: i32) -> String {
        match self {
            Dialect::Fortran => format!("do {index} = {first}, {last}, {step}"),
            Dialect::C => {
                let test = if step > 0 { "<=" } else { ">=" };
                format!("for (int {index} = {first}; {index} {test} {last}; {index} += {step}) {{")
            }
        }
    }
}

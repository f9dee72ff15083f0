//! What the passes here have done to a kernel. It is kept in comments of the PTX, which a later link may reuse.

use crate::embed::Ptx;
use crate::names;

const MARK: &str = "// oxacc remark: ";

/// Each remark comes with how often it applies.
pub fn comments(counted: &[(&str, usize)]) -> String {
    let made = counted.iter().filter(|(_, count)| *count > 0);
    made.map(|(text, count)| format!("{MARK}{text}: {count}\n")).collect()
}

pub fn wide_accesses(ptx: &str) -> usize {
    ["ld.global.v", "ld.global.nc.v", "st.global.v"].iter().map(|access| ptx.matches(access).count()).sum()
}

/// As `-Minfo` prints them, under the kernel's name.
pub fn shown(image: &Ptx) -> String {
    let remarks = image.text.lines().rev().map_while(|line| line.strip_prefix(MARK));
    let lines = remarks.fold(String::new(), |later, remark| format!("{:9}{remark}\n{later}", ""));
    match lines.is_empty() {
        true => String::new(),
        false => format!("kernel {}:\n{lines}", names::ptx_entry(&image.form).trim_end_matches("_gpu")),
    }
}

//! What the passes here have done to a kernel. It is kept in comments of the PTX, which a later link may reuse.

use crate::embed::Ptx;
use crate::remarks;

const MARK: &str = "// oxacc remark: ";

/// Each remark comes with how often it applies.
pub fn comments(counted: &[(&str, usize)]) -> String {
    remarks::counted(counted).map(|remark| format!("{MARK}{remark}\n")).collect()
}

pub fn wide_accesses(ptx: &str) -> usize {
    ["ld.global.v", "ld.global.nc.v", "st.global.v"].iter().map(|access| ptx.matches(access).count()).sum()
}

/// As `-Minfo` prints them.
pub fn shown(image: &Ptx) -> String {
    let last_first: Vec<_> = image.text.lines().rev().map_while(|line| line.strip_prefix(MARK)).collect();
    remarks::under_kernel(&image.form, last_first.into_iter().rev())
}

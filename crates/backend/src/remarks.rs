//! How `-Minfo` prints what the back end has done to a kernel.

use crate::names;

/// Each remark comes with how often it applies.
pub fn counted<'a>(remarks: &'a [(&str, usize)]) -> impl Iterator<Item = String> + 'a {
    remarks.iter().filter(|(_, count)| *count > 0).map(|(text, count)| format!("{text}: {count}"))
}

/// A general form seldom runs, and would only repeat the fast one's remarks.
pub fn under_kernel(form: &str, remarks: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let lines: String = remarks.into_iter().map(|remark| format!("{:9}{remark}\n", "")).collect();
    if lines.is_empty() || names::is_general(form) {
        return String::new();
    }
    format!("kernel {}:\n{lines}", names::ptx_entry(form).trim_end_matches("_gpu").trim_end_matches("_cpu"))
}

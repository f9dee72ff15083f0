//! The lines of `OXACC_REMARKS`: what the runtime chose for speed, once for each place in the program.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use crate::error::{Origin, say};
use crate::settings::ENVIRONMENT;

#[inline]
pub fn remark(origin: Origin, text: &'static str) {
    if ENVIRONMENT.remarks {
        say_once(format!("{origin}: remark: {text}"));
    }
}

#[cold]
fn say_once(line: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().insert(line.clone()) {
        say(&line);
    }
}

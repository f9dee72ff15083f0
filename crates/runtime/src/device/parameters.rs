//! Keeps a kernel's parameters in one place from launch to launch, and writes only those that change.
//!
//! The other cores then find them in their own caches. Fetching them from the launching thread's stack takes two
//! misses in a row, which is a tenth of a short launch.

use std::cell::RefCell;
use std::collections::BTreeMap;

use oxacc_abi::{self as abi, Kernel};

use crate::launch::Call;

/// Padding at both ends keeps other data out of their cache lines, which processors fetch in pairs.
const MARGIN_WORDS: usize = 16;

thread_local!(static KEPT: RefCell<BTreeMap<*const Kernel, Vec<u64>>> = const { RefCell::new(BTreeMap::new()) });

/// Calls `run` with the address of a list like [`Call::parameters`].
pub fn with_list(call: &Call, run: impl FnOnce(usize)) {
    let exchange = |memory| KEPT.try_with(|kept| kept.borrow_mut().insert(call.kernel, memory));
    let mut memory = exchange(Vec::new()).ok().flatten().unwrap_or_default();
    let count = call.arguments.len();
    memory.resize(2 * (count + MARGIN_WORDS), 0);
    let (list, values) = memory[MARGIN_WORDS..].split_at_mut(count);
    for (index, argument) in call.arguments.iter().enumerate() {
        if argument.kind == abi::VALUE && argument.bytes > 8 {
            update(&mut list[index], argument.address as u64);
        } else {
            update(&mut values[index], call.word(index));
            update(&mut list[index], &raw const values[index] as u64);
        }
    }
    run(list.as_ptr() as usize);
    _ = exchange(memory);
}

fn update(place: &mut u64, word: u64) {
    // The compiler would otherwise drop the test, as the result is the same.
    if std::hint::black_box(*place) != word {
        *place = word;
    }
}

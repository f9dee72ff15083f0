//! Threads that run LLVM.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Scope};

use crate::Error;

/// LLVM recurses over expressions. Untouched pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

static BUSY_CORES: Mutex<usize> = Mutex::new(0);
static FREED: Condvar = Condvar::new();

/// A core that is kept busy until this is dropped. Work that can be shared out waits for one, so that it does not
/// slow the host's code, which cannot.
pub struct Core(());

impl Core {
    /// Takes one, free or not.
    pub fn claim() -> Core {
        *busy_cores() += 1;
        Core(())
    }

    /// Waits until fewer than `cores` are busy.
    pub(crate) fn one_of(cores: usize) -> Core {
        *FREED.wait_while(busy_cores(), |busy| *busy >= cores).unwrap_or_else(PoisonError::into_inner) += 1;
        Core(())
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        *busy_cores() -= 1;
        FREED.notify_all();
    }
}

fn busy_cores() -> MutexGuard<'static, usize> {
    BUSY_CORES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns what waits for the work's result.
pub fn start<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<impl FnOnce() -> T + 'scope, Error> {
    let thread = Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
        crate::prepare_heap();
        work()
    });
    let thread = thread.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
    Ok(|| thread.join().unwrap_or_else(|why| std::panic::resume_unwind(why)))
}

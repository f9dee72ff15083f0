//! Shares a file's forms out among threads.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Mutex;
use std::thread;

use super::{Generator, Image, Libdevice, Supplies, machine_for};
use crate::embed::Ptx;
use crate::llvm::Module;
use crate::{Core, Device, Error, names, threads};

const MOST_THREADS: usize = 8;
/// More would even out the threads' work, but each costs a copy of the module.
const SHARES_FOR_EACH_THREAD: usize = 3;

/// The images that are to be made from a module as it was.
pub struct Batch<'a> {
    bitcode: Vec<u8>,
    images: &'a [Image<'a>],
    shares: Vec<Vec<&'a Image<'a>>>,
    cores: usize,
}

impl<'a> Batch<'a> {
    /// The slowest images come first, so that the threads end together.
    pub fn new(module: &Module, images: &'a [Image<'a>]) -> Batch<'a> {
        let mut ordered: Vec<_> = images.iter().collect();
        ordered.sort_by_cached_key(|image| {
            let size = module.function(image.form).map(|form| form.instructions().len());
            (names::is_general(image.form), Reverse(size))
        });
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let count = images.len().min(cores.min(MOST_THREADS) * SHARES_FOR_EACH_THREAD);
        let shares = (0..count).map(|first| ordered[first..].iter().step_by(count).copied().collect());
        let bitcode = if images.is_empty() { Vec::new() } else { module.bitcode() };
        Batch { bitcode, images, shares: shares.collect(), cores }
    }

    /// `meanwhile` runs on this thread while others make the PTX.
    pub fn generate<T>(
        &self,
        settings: Device,
        supplies: Supplies,
        meanwhile: impl FnOnce() -> Result<T, Error>,
    ) -> Result<(T, Vec<Ptx>), Error> {
        let (libdevice, queue) = (&Libdevice::at(supplies.libdevice), Mutex::new(self.shares.iter()));
        let work = || {
            let _core = Core::one_of(self.cores);
            let mut shares = std::iter::from_fn(|| queue.lock().ok()?.next().map(Vec::as_slice)).peekable();
            if shares.peek().is_none() {
                return Ok(Vec::new());
            }
            let [machine, quick_machine] = [true, false].map(|optimizes| machine_for(settings, 0, optimizes));
            Generator { machine: machine?, quick_machine: quick_machine?, settings, libdevice, supplies }
                .generate(&self.bitcode, shares)
        };
        thread::scope(|scope| {
            let count = self.shares.len().min(self.cores).min(MOST_THREADS);
            let workers = (0..count).map(|_| threads::start(scope, work)).collect::<Result<Vec<_>, _>>()?;
            let outcome = meanwhile()?;
            let mut made = HashMap::new();
            for wait_for_images in workers {
                made.extend(wait_for_images()?.into_iter().map(|ptx| (ptx.form.clone(), ptx)));
            }
            Ok((outcome, self.images.iter().filter_map(|image| made.remove(image.form)).collect()))
        })
    }
}

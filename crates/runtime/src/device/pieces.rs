//! Deals a launch's gangs to the CPU's cores.
//!
//! A core has the same share in each launch, so its cache keeps that data. A share of several gangs is cut into
//! pieces, so that a core which finishes early can take those that others have not begun.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::team::Apart;

pub const MOST_PIECES_IN_A_SHARE: usize = 16;

#[derive(Clone, Copy)]
pub struct Pieces<'a> {
    pub shares: usize,
    gangs: usize,
    in_a_share: usize,
    is_backwards: bool,
    /// For each share, how many pieces have been taken. It is empty if a share is one piece.
    taken: &'a [Apart<AtomicUsize>],
}

/// Cuts up the gangs for one launch, which `run` makes. Launches that `alternate` take their pieces forwards and
/// backwards in turn, so that each starts on what the last left in the cache.
pub fn deal(gangs: usize, shares: usize, alternate: bool, run: impl FnOnce(Pieces)) {
    thread_local!(static RAN_BACKWARDS: Cell<bool> = const { Cell::new(false) });
    let in_a_share = (gangs / shares).min(MOST_PIECES_IN_A_SHARE);
    if shares == 1 || in_a_share <= 1 {
        return run(Pieces { shares, gangs, in_a_share: 1, is_backwards: false, taken: &[] });
    }
    let is_backwards = alternate && !RAN_BACKWARDS.get();
    RAN_BACKWARDS.set(is_backwards);
    // The first piece is kept for the share's own core.
    let taken = Vec::from_iter((0..shares).map(|_| Apart(AtomicUsize::new(1))));
    run(Pieces { shares, gangs, in_a_share, is_backwards, taken: &taken });
}

/// An Intel core's own cache is far quicker than the shared one. On AMD's Zen 5, going backwards loses 5%.
pub fn gains_from_alternating() -> bool {
    std::arch::x86_64::__cpuid(0).ebx == u32::from_le_bytes(*b"Genu")
}

impl Pieces<'_> {
    /// The gangs of a share that no other core takes first. Each share must be asked for once.
    pub fn of_share(self, share: usize) -> impl Iterator<Item = usize> {
        self.piece(share, 0).chain(self.take_rest(share))
    }

    /// The gangs that a core which has finished this share can take from the others.
    pub fn of_others(self, share: usize) -> impl Iterator<Item = usize> {
        (1..self.taken.len()).flat_map(move |distance| self.take_rest((share + distance) % self.shares))
    }

    fn take_rest(self, share: usize) -> impl Iterator<Item = usize> {
        let take = move || {
            let next = |taken| (taken < self.in_a_share).then_some(taken + 1);
            self.taken.get(share)?.0.fetch_update(Relaxed, Relaxed, next).ok()
        };
        std::iter::from_fn(take).flat_map(move |turn| self.piece(share, turn))
    }

    fn piece(self, share: usize, turn: usize) -> Range<usize> {
        let within = if self.is_backwards { self.in_a_share - 1 - turn } else { turn };
        let piece = share * self.in_a_share + within;
        let start = |piece| self.gangs * piece / (self.shares * self.in_a_share);
        start(piece)..start(piece + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each share's core runs if none helps another.
    fn shares_of(gangs: usize, shares: usize) -> Vec<Vec<usize>> {
        let mut runs = Vec::new();
        deal(gangs, shares, true, |pieces| {
            runs.extend((0..shares).map(|share| pieces.of_share(share).collect()))
        });
        runs
    }

    #[test]
    fn a_core_keeps_its_share_and_turns_round() {
        assert_eq!(shares_of(6, 2), [[2, 1, 0], [5, 4, 3]]);
        assert_eq!(shares_of(2, 2), [[0], [1]]);
        assert_eq!(shares_of(3, 1), [[0, 1, 2]]);
        assert_eq!(shares_of(6, 2), [[0, 1, 2], [3, 4, 5]]);
    }

    #[test]
    fn each_gang_runs_once_whoever_takes_it() {
        for (gangs, shares) in (0..200).flat_map(|gangs| [1, 2, 3, 7].map(|shares| (gangs, shares))) {
            let mut run = Vec::new();
            deal(gangs, shares, true, |pieces| {
                for share in 0..shares {
                    run.extend(pieces.of_share(share).chain(pieces.of_others(share)));
                }
            });
            run.sort_unstable();
            assert_eq!(run, Vec::from_iter(0..gangs), "on {shares} cores");
        }
    }

    #[test]
    fn an_early_core_leaves_the_others_only_their_first_pieces() {
        deal(12, 3, false, |pieces| {
            assert_eq!(pieces.of_share(1).chain(pieces.of_others(1)).count(), 10);
            assert_eq!([0, 2].map(|share| pieces.of_share(share).count()), [1, 1]);
        });
    }
}

//! Leaves the team out while other programs hold its cores.
//!
//! A team waits for its last member, and one that has lost its core is away for milliseconds. So on a crowded
//! machine, short launches are many times quicker on one thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::pieces::Pieces;
use super::team;

/// Calls `run_gang` once for each gang: with the shares side by side, unless that has lately been slower.
pub fn run_shares(pieces: Pieces, run_gang: impl Fn(usize) + Copy + Sync) {
    let shares = pieces.shares;
    if shares == 1 {
        return run_share(pieces, 0, run_gang);
    }
    let (mut start, mut done) = (Instant::now(), 0);
    if ACCOUNT.get().is_alone_at(start) {
        while done < shares && start.elapsed() < LONGEST_ALONE {
            run_share(pieces, done, run_gang);
            done += 1;
        }
        if done == shares {
            return;
        }
        start = Instant::now();
    }
    let busy_nanoseconds = &AtomicU64::new(0);
    // Each reference that a member follows is a cache miss, so the closure holds its values, each of them once.
    team::run(shares, move |member, members| {
        let start = Instant::now();
        (done + member..pieces.shares).step_by(members).for_each(|share| run_share(pieces, share, run_gang));
        // Shorter stints have their data in the core's own cache, and counting them would slow the quickest launches.
        if start.elapsed() > LONG_STINT {
            team::on_large_stack(|| pieces.of_others(member).for_each(run_gang));
            busy_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        }
    });
    let busy = Duration::from_nanos(busy_nanoseconds.load(Relaxed));
    ACCOUNT.set(ACCOUNT.get().after(start..Instant::now(), busy, shares));
}

fn run_share(pieces: Pieces, share: usize, run_gang: impl Fn(usize)) {
    team::on_large_stack(|| pieces.of_share(share).for_each(run_gang));
}

/// A member that has worked this long helps the others, and its time is counted.
const LONG_STINT: Duration = Duration::from_micros(100);
/// A team that takes this much longer than all its members' work has waited for the system's scheduler.
const LATE: Duration = Duration::from_micros(500);
/// About one of the scheduler's turns. A launch that takes longer gains from the team anyway.
const LONGEST_ALONE: Duration = Duration::from_millis(4);
/// What a team may lose to passing delays.
const MOST_CREDIT: Duration = Duration::from_millis(20);
/// Trying the team again costs at most one part in this many.
const SPELL_PER_LOSS: u32 = 10;
const LONGEST_SPELL: Duration = Duration::from_secs(1);

thread_local!(static ACCOUNT: Cell<Account> = const { Cell::new(Account::NEW) });

/// The time that a thread's team has lately saved it.
#[derive(Clone, Copy)]
struct Account {
    credit: Duration,
    alone_until: Option<Instant>,
}

impl Account {
    const NEW: Account = Account { credit: MOST_CREDIT, alone_until: None };

    fn is_alone_at(self, time: Instant) -> bool {
        self.alone_until.is_some_and(|end| time < end)
    }

    fn after(self, launch: std::ops::Range<Instant>, busy: Duration, members: usize) -> Account {
        let taken = launch.end - launch.start;
        let lost = taken.saturating_sub(busy);
        if lost < LATE {
            let credit = (self.credit + taken * (members as u32 - 1)).min(MOST_CREDIT);
            return Account { credit, alone_until: None };
        }
        let spell = (lost * SPELL_PER_LOSS).min(LONGEST_SPELL);
        // One long delay, such as that of starting the threads, says little about the next launch.
        let debit = lost.min(MOST_CREDIT / 4);
        let alone_until = (debit > self.credit).then(|| launch.end + spell);
        Account { credit: self.credit.saturating_sub(debit), alone_until }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::pieces;

    /// Whether a team of two is left out after launches that take these times, each with no work in it.
    fn is_alone_after(microseconds: impl IntoIterator<Item = u64>) -> bool {
        let (mut account, mut time) = (Account::NEW, Instant::now());
        for taken in microseconds.into_iter().map(Duration::from_micros) {
            account = account.after(time..time + taken, Duration::ZERO, 2);
            time += taken;
        }
        account.is_alone_at(time)
    }

    #[test]
    fn only_lasting_delays_leave_the_team_out() {
        let rare_delays = (0..5000).map(|launch| if launch % 100 == 99 { 4000 } else { 100 });
        assert!(!is_alone_after(rare_delays));
        assert!(!is_alone_after([100_000; 2]));
        assert!(is_alone_after([4000; 6]));
    }

    #[test]
    fn each_gang_runs_once_alone_or_not() {
        for alone_until in [None, Some(Instant::now() + LONGEST_SPELL)] {
            ACCOUNT.set(Account { alone_until, ..Account::NEW });
            let runs = [const { AtomicU64::new(0) }; 14];
            let run_gang = |gang: usize| {
                std::thread::sleep(if gang == 0 { LONGEST_ALONE } else { Duration::ZERO });
                runs[gang].fetch_add(1, Relaxed);
            };
            pieces::deal(runs.len(), 3, true, |pieces| run_shares(pieces, run_gang));
            assert_eq!(runs.map(AtomicU64::into_inner), [1; 14]);
        }
    }
}

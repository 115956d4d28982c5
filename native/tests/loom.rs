//! The interleavings of the fast path with the slow one, with up to three preemptions (two for three threads).

#[path = "../src/driver/loan.rs"]
mod loan;

use loan::Loan;
use loom::{
    sync::{Arc, Mutex, atomic::AtomicU64},
    thread,
};
use tickmint_core::Run;

/// A generator that does what the driver does, over a core that only counts.
struct Model {
    loan: Loan,
    core: Mutex<Core>,
}

struct Core {
    next: u64,
    lent: Run,
    issued: u64,
}

impl Model {
    fn new() -> Arc<Self> {
        let core = Core { next: 1, lent: Run::default(), issued: 0 };
        let model = Self { loan: Loan::default(), core: Mutex::new(core) };
        model.slow(1);
        Arc::new(model)
    }

    fn settle(&self, core: &mut Core) {
        let lent = std::mem::take(&mut core.lent);
        let used = lent.count - self.loan.close();
        core.next += used * lent.step;
        core.issued += used;
    }

    /// Each reading has values and a step of its own, so that mixed terms would show.
    fn slow(&self, reading: u64) -> u64 {
        let mut core = self.core.lock().unwrap();
        self.settle(&mut core);
        let value = core.next.max(reading * 1000);
        core.next = value + reading;
        core.issued += 1;
        core.lent = Run { first: core.next, count: 2, step: reading };
        self.loan.open(core.lent, reading);
        value
    }

    fn next(&self, reading: u64) -> u64 {
        let value = self.loan.take(reading, 0).unwrap_or_else(|| self.slow(reading));
        assert!(value >= reading * 1000, "{value} is from an older reading than {reading}");
        value
    }
}

fn check(threads: &'static [&'static [u64]]) {
    let mut loom = loom::model::Builder::new();
    loom.preemption_bound = Some(if threads.len() > 2 { 2 } else { 3 });
    loom.check(move || {
        let model = Model::new();
        let draw = |readings: &'static [u64]| {
            let model = model.clone();
            thread::spawn(move || {
                readings.iter().map(|&reading| model.next(reading)).collect::<Vec<_>>()
            })
        };
        let threads: Vec<_> = threads.iter().copied().map(draw).collect();
        let mut all = vec![1000];
        for values in threads.into_iter().map(|thread| thread.join().unwrap()) {
            assert!(values.is_sorted(), "{values:?} do not rise");
            all.extend(values);
        }
        all.sort_unstable();
        all.push(model.slow(1));
        assert!(all.is_sorted_by(|a, b| a < b), "{all:?} repeat");
        assert_eq!(model.core.lock().unwrap().issued, all.len() as u64);
    });
}

#[test]
fn threads_that_use_up_a_loan_never_repeat() {
    check(&[&[1, 1], &[1, 1]]);
}

#[test]
fn a_loan_replaced_under_a_taker_is_not_taken_from() {
    check(&[&[1, 1], &[3, 3]]);
}

#[test]
fn two_takers_race_with_a_new_reading() {
    check(&[&[1], &[1], &[3]]);
}

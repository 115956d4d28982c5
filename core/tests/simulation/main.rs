//! Many generators on one store, with bad clocks, a bad network and crashes.
//!
//! One seed picks the options and every fault. Nothing may repeat or fall out of order while the
//! faults last, and when they end every generator has to issue again by itself.
//! `TICKMINT_SEEDS=100..5000` runs other seeds; a failure names its own.

mod clock;
mod network;
mod node;
mod world;

use std::ops::Range;

use world::{Subject, World};

fn seeds() -> Range<u64> {
    let text = std::env::var("TICKMINT_SEEDS").unwrap_or("0..24".into());
    let (start, end) = text.split_once("..").expect("TICKMINT_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn simulate(subject: Subject) {
    let mut issued = 0;
    for seed in seeds() {
        match World::new(subject, seed).run() {
            Ok(count) => issued += count,
            Err(violation) => panic!("{subject:?} with seed {seed}: {violation}"),
        }
    }
    assert!(issued > 1000 * seeds().count(), "only {issued} values were issued");
}

#[test]
fn snowflakes_on_a_store() {
    simulate(Subject::Claimed);
}

#[test]
fn snowflakes_on_a_cursor() {
    simulate(Subject::Cursor);
}

#[test]
fn segments() {
    simulate(Subject::Segments);
}

#[test]
fn order_numbers() {
    simulate(Subject::Orders);
}

#[test]
fn hybrid_logical_clocks() {
    simulate(Subject::Hlc);
}

#[test]
fn a_store_that_forgets_writes_is_found_out() {
    for subject in [Subject::Claimed, Subject::Segments, Subject::Orders, Subject::Hlc] {
        let violation = (0..24).find_map(|seed| World::new(subject, seed).forgetful().run().err());
        assert!(violation.is_some(), "{subject:?} passed on a store that forgets");
    }
}

use std::{
    collections::HashSet,
    sync::atomic::Ordering::SeqCst,
    thread,
    time::{Duration, Instant},
};

use tickmint::{Code, OrderFormat, OrderNumbers, Segments, Snowflake, Status};

use crate::support::*;

#[test]
fn a_generator_calls_its_store_only_while_it_is_used() {
    let store = TestStore::new();
    let ids = Snowflake::builder().host_store(store.clone()).build().unwrap();
    assert_eq!(ids.health().status, Status::Ok);
    assert!(store.log.lock().unwrap().is_empty());
    ids.next_id().unwrap();
    thread::sleep(Duration::from_millis(1200));
    let calls = store.log.lock().unwrap().len();
    thread::sleep(Duration::from_millis(1200));
    assert_eq!(store.log.lock().unwrap().len(), calls);
    // A slow machine may take so long over the first call that it renews once.
    let grants = store.grants("snowflake/").len();
    assert!((1..=2).contains(&grants) && ids.health().workers.len() < grants);

    // The store is set up now: four reads, the settings, the place, a claim, the alarm, and
    // a label, which takes two writes since this program has just claimed under it.
    Snowflake::builder().host_store(store.clone()).build().unwrap().warm().unwrap();
    let log = store.log.lock().unwrap();
    let others = log[calls..].iter().filter(|(each, _)| !each.key.starts_with("snowflake/"));
    assert!(others.count() <= 10);
}

#[test]
fn segment_stock_grows_with_use_and_never_past_it() {
    let store = TestStore::new();
    let ids = Segments::builder().host_store(store.clone()).build().unwrap();
    ids.next_id().unwrap();
    assert_eq!(store.grants("segment/default"), vec![1..1001]);
    for issued in 2..=500_000 {
        ids.next_id().unwrap();
        if issued % 499 == 0 {
            assert!(ids.stats().stock <= issued.max(2000));
        }
    }
    eventually(|| ids.stats().stock >= 200_000);
    assert!(store.grants("segment").len() < 40);
}

#[test]
fn far_ahead_slow_and_cold_clients_only_raise_the_mark() {
    let store = TestStore::new();
    let build = |step| Segments::builder().host_store(store.clone()).step(step).build().unwrap();
    let (far, slow) = (build(1_000_000), build(3));
    let mut all = Vec::new();
    for _ in 0..50 {
        all.extend([&slow, &far, &build(10)].map(|ids| ids.next_id().unwrap()));
    }
    assert_distinct(all);
    assert!(store.grants("segment").is_sorted_by(|a, b| a.end <= b.start));
}

#[test]
fn a_store_that_was_emptied_stops_the_generator() {
    let store = TestStore::new();
    let ids = Segments::builder().host_store(store.clone()).step(10).build().unwrap();
    ids.next_id().unwrap();
    *store.marks.lock().unwrap() = Default::default();
    fails(ids.next_ids(100), Code::StoreRegressed);
    fails(ids.next_id(), Code::StoreRegressed);
    assert_eq!(ids.health().status, Status::Down);
}

#[test]
fn a_hung_store_call_times_out_and_a_later_one_succeeds() {
    let store = TestStore::new();
    store.latency_ms.store(60_000, SeqCst);
    let ids = Segments::builder().host_store(store.clone()).timeout_ms(100).build().unwrap();
    assert!(fails(ids.next_id(), Code::StoreUnavailable).retryable());
    store.latency_ms.store(0, SeqCst);
    eventually(|| ids.next_id().is_ok());
}

#[test]
fn a_store_slower_than_the_timeout_stocks_the_generator_all_the_same() {
    let store = TestStore::new();
    store.latency_ms.store(70, SeqCst);
    let ids = Segments::builder().host_store(store).timeout_ms(20).build().unwrap();
    eventually(|| ids.next_id().is_ok());
}

#[test]
fn a_failed_refill_is_retried_with_no_caller() {
    let store = TestStore::new();
    let ids = Segments::builder().host_store(store.clone()).build().unwrap();
    ids.next_id().unwrap();
    store.down.store(true, SeqCst);
    ids.next_ids(900).unwrap();
    eventually(|| ids.stats().reservation_failures > 1);
    store.down.store(false, SeqCst);
    eventually(|| ids.stats().stock > 1000);
}

#[test]
fn serials_are_reserved_sparingly_and_early() {
    let (store, clock) = (TestStore::new(), Clock::at(T));
    let builder = OrderNumbers::builder().host_store(store.clone()).clock(clock.reader());
    let orders = builder.timeout_ms(60_000).build().unwrap();
    let fields = |business| [("business", business), ("region", 0)];
    orders.next_numbers(5000, &fields(2)).unwrap();
    assert_eq!(
        store.grants("order/default/19/231015140200"),
        vec![1..5059],
        "with spares for those passed over"
    );
    let (spares, began) = (orders.stats().stock, Instant::now());
    // Steady use earns a key a sixteenth of its million serials in a minute.
    let earned = || (began.elapsed().as_millis() as u64 + 1) * 62_500 / 60_000;
    for issued in 1..=3000 {
        orders.next_number(&fields(1)).unwrap();
        assert!(orders.stats().stock - spares <= issued.clamp(10, earned().max(999)));
    }
    clock.advance(3_599_000);
    orders.next_number(&fields(1)).unwrap();
    let most = earned().max(10);
    eventually(|| {
        // The alarm is read behind the grant, and then the answer is on its way.
        thread::sleep(Duration::from_millis(50));
        store.log.lock().unwrap().last().is_some_and(|(last, _)| last.key == "alarm/store")
            && !store.grants("order/default/19/23101515").is_empty()
    });
    let early = store.grants("order/default/19/23101515");
    assert!(early.len() == 1 && early[0].start == 1 && (11..=most + 1).contains(&early[0].end));
    store.down.store(true, SeqCst);
    clock.advance(1000);
    assert_eq!(orders.next_number(&fields(1)).unwrap()[..18], *"231015150100000001");
}

#[test]
fn a_serial_can_be_widened_but_a_template_not_otherwise_changed() {
    let store = TestStore::new();
    let next = |template| {
        let builder = OrderNumbers::builder().host_store(store.clone()).clock(|| T);
        builder.format(&OrderFormat::new(template).unwrap()).build().unwrap().next_number(&[])
    };
    assert_eq!(next("{YYMMDD}{serial:4}").unwrap(), "2310150001");
    assert_eq!(next("{YYMMDD}{serial:5}").unwrap(), "23101500001");
    fails(next("{YYMM}{serial:6}"), Code::ConfigMismatch);
}

#[test]
fn callers_that_wait_together_share_a_reservation() {
    let store = TestStore::new();
    store.latency_ms.store(50, SeqCst);
    let orders = OrderNumbers::builder().host_store(store.clone()).clock(|| T).build().unwrap();
    thread::scope(|scope| {
        for _ in 0..100 {
            scope.spawn(|| orders.next_numbers(20, &[("business", 1), ("region", 0)]).unwrap());
        }
    });
    let grants = store.grants("order");
    assert!(
        grants.len() < 20 && (2001..2050).contains(&grants[grants.len() - 1].end),
        "{grants:?}"
    );
}

#[test]
fn a_batch_that_skipped_serials_would_spoil_uses_up_nothing() {
    let orders = OrderNumbers::builder().store("memory:").clock(|| T).build().unwrap();
    let fields = [("business", 1), ("region", 0)];
    fails(orders.next_numbers(999_000, &fields), Code::Exhausted);
    assert_eq!(orders.next_numbers(990_000, &fields).unwrap()[0][..18], *"231015140100000001");
}

#[test]
fn no_number_is_issued_that_a_double_rounds_another_to() {
    for template in [
        "{YYMMDDHH}0100{serial:6}{luhn}",
        "{YYYYMMDD}{serial:9}",
        "99{YY}{serial:12}",
        "{YYYYMMDDHHmm}{serial:9}{damm}",
    ] {
        let format = OrderFormat::new(template).unwrap();
        let orders = OrderNumbers::builder().store("memory:").clock(|| T).format(&format);
        let numbers = orders.build().unwrap().next_numbers(20_000, &[]).unwrap();
        let issued: HashSet<_> = numbers.iter().map(String::as_str).collect();
        for double in numbers.iter().map(|number| number.parse::<f64>().unwrap()) {
            let digits = &format!("{double:.16e}").replace('.', "")[..17];
            let padded = format!("{digits:0<width$}", width = format.printed_len());
            // As Python's int() writes it, as JavaScript does, and with C's %.17g.
            for written in [format!("{double:.0}"), format!("{double}"), padded] {
                assert!(!issued.contains(&written[..format.printed_len()]), "{written}");
            }
        }
    }
}

#[test]
fn serials_that_are_passed_over_earn_no_stock() {
    // A store in memory answers within the call, so the stock is seen at its fullest.
    let orders = OrderNumbers::builder().store("memory:").clock(|| T).build().unwrap();
    for issued in 1..=3000 {
        orders.next_number(&[("business", 1), ("region", 0)]).unwrap();
        assert!(orders.stats().stock <= issued.clamp(10, 999), "after {issued} numbers");
    }
}

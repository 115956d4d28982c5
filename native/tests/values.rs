//! UUIDv7 on the real clock, batches of stamps, and values that the released commit issued.

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    thread,
    time::{SystemTime, UNIX_EPOCH},
};

use serde_json::{Value, json};
use tickmint::{Code, Figure, Hlc, Stamp, Uuid, uuid7, uuid7_after, uuid7_array, uuid7_unix_ms};

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

/// One test, since `after` moves the time of the whole process.
#[test]
fn uuids_have_the_clocks_time_rise_across_threads_and_follow_a_received_one() {
    for _ in 0..8 {
        let (before, uuid, after) = (now_ms(), uuid7().unwrap(), now_ms());
        assert!((before..=after).contains(&uuid7_unix_ms(uuid).unwrap()));
    }

    let latest = Mutex::new(Uuid::nil());
    let draw = || {
        let mut mine = Vec::new();
        for round in 0..20_000 {
            let seen = *latest.lock().unwrap();
            mine.push(uuid7().unwrap());
            assert!(mine[mine.len() - 1] > seen);
            mine.extend(uuid7_array(round % 3).unwrap());
            *latest.lock().unwrap() = mine[mine.len() - 1];
        }
        assert!(mine.is_sorted_by(|a, b| a < b));
        mine
    };
    let all = thread::scope(|scope| [(); 4].map(|()| scope.spawn(draw)).map(|t| t.join().unwrap()));
    // No two share a counter, and no two share their random bits.
    for half in [|uuid: &Uuid| uuid.as_u128() >> 54, |uuid: &Uuid| uuid.as_u128() << 74] {
        assert_eq!(all.iter().flatten().map(half).collect::<HashSet<_>>().len(), all[0].len() * 4);
    }

    let remote = tickmint::uuid7_range(now_ms() + 50_000, i64::MAX).unwrap().start;
    assert!(uuid7_after(remote).unwrap() > remote);
    assert!(tickmint::uuid7_string().unwrap() > remote.to_string());
    assert_eq!(uuid7_array(10_000_001).unwrap_err().code(), Code::InvalidArgument);
}

#[test]
fn batches_of_stamps_match_the_cases() {
    let file: Value =
        serde_json::from_str(include_str!("../../conformance/stamp-batches.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        let clock = case["clock"].as_i64().unwrap();
        let hlc = Hlc::builder().clock(move || clock).build().unwrap();
        let stamps: Vec<String> = serde_json::from_value(case["stamps"].clone()).unwrap();
        match hlc.update_many_text(&stamps) {
            Ok(stamp) => assert_eq!(case["expect"], stamp.to_string(), "{case}"),
            Err(error) => {
                let found = json!([error.code().as_str(), error.facts().get(Figure::Index)]);
                assert_eq!(json!([case["code"], case["index"]]), found, "{case}");
            }
        }
        let then = hlc.now().unwrap();
        assert_eq!(case["then"], then.to_string(), "{case}");
        assert_eq!(hlc.update_many(&[then + 9, -1]).unwrap_err().code(), Code::InvalidArgument);
        assert_eq!(hlc.update_many(&[then + 5, 0]).unwrap(), then + 6);
    }
}

/// The steps of `docs/hlc.md`, with no store, with a file, and with a given or a random node.
#[test]
fn a_device_that_was_a_day_ahead_comes_back_with_its_queued_edits() {
    for (has_store, node) in [(false, Some("phone")), (true, Some("phone")), (true, None)] {
        let folder = tempfile::tempdir().unwrap();
        let time = Arc::new(AtomicI64::new(now_ms()));
        let open = |name: &str| {
            let time = time.clone();
            let mut builder = Hlc::builder().name(name).clock(move || time.load(SeqCst));
            if has_store {
                builder = builder.store(folder.path().join("clock.db").to_str().unwrap());
            }
            node.into_iter().fold(builder, |builder, node| builder.node(node)).build().unwrap()
        };
        let right_ms = time.load(SeqCst);
        let server = Hlc::builder().clock(move || right_ms).build().unwrap();
        let phone = open("clock-1");
        let mut synced = vec![phone.now_text().unwrap()];
        server.update_many_text(&synced).unwrap();
        synced.push(server.now_text().unwrap());

        time.fetch_add(86_400_000, SeqCst);
        let queued: Vec<_> = (0..3).map(|_| phone.now_text().unwrap()).collect();
        assert_eq!(server.update_many_text(&queued).unwrap_err().code(), Code::DriftExceeded);
        time.store(right_ms, SeqCst);
        let still_ahead = phone.now_text().unwrap();
        assert_eq!(server.update_text(&still_ahead).unwrap_err().code(), Code::DriftExceeded);

        phone.close();
        let phone = open("clock-2");
        phone.update_many_text(&synced).unwrap();
        synced.extend(queued.iter().map(|_| phone.now_text().unwrap()));
        let latest = server.update_many_text(&synced).unwrap();
        assert!(synced.is_sorted_by(|a, b| a < b), "{synced:?}");
        assert!(Stamp::new(latest.into()).unwrap().unix_ms() < right_ms + 3000);
    }
}

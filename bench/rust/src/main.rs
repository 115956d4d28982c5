//! Times the Rust crate beside its peers, or on the store that its argument names.
//! `docs/benchmarks.md` has the method.

mod race;
mod stores;

use std::thread::yield_now;

use ferroid::{generator::AtomicSnowflakeGenerator, id::SnowflakeTwitterId, time::CachedClock};
use race::{BURST, STEADY, SUSTAINED, batch, contender, race};
use tickmint::{Hlc, Snowflake, luhn};

fn snowflakes(store: &str) {
    let build =
        |name, lanes| Snowflake::builder().store(store).name(name).lanes(lanes).build().unwrap();
    let (ours, wide) = (build("one", 1), build("wide", 16));
    let mut plain = snowflake::SnowflakeIdGenerator::new(1, 1);
    let snowid = snowid::SnowID::new(1).unwrap();
    let snowflaked = snowflaked::sync::Generator::new(1);
    let ferroid = AtomicSnowflakeGenerator::new(0, CachedClock::default());
    let mut contenders = [
        contender("", |_| ours.next_id().unwrap()),
        contender("rs-snowflake", |_| plain.real_time_generate()),
        contender("snowflaked", |_| snowflaked.generate::<u64>()),
        contender("ferroid (cached clock)", |_| -> SnowflakeTwitterId {
            ferroid.next_id(|_| yield_now())
        }),
        contender("snowid", |_| snowid.generate()),
    ];
    race("ID, burst", BURST, &mut contenders);
    contenders[0] = contender("", |_| wide.next_id().unwrap());
    race("ID, sustained, 16 lanes", SUSTAINED, &mut contenders);
    for count in [1000, 1_000_000] {
        let fill = |_| {
            let mut ids = vec![0; count];
            snowid.generate_batch(&mut ids);
            ids
        };
        let contenders =
            &mut [contender("", |_| wide.next_ids(count).unwrap()), contender("snowid", fill)];
        race(&format!("batch of {count}"), batch(count), contenders);
    }
}

fn stamps() {
    let (ours, peer) = (Hlc::builder().build().unwrap(), uhlc::HLC::default());
    race(
        "HLC now",
        STEADY,
        &mut [contender("", |_| ours.now().unwrap()), contender("uhlc", |_| peer.new_timestamp())],
    );
    let (stamp, timestamp) = (ours.now().unwrap(), uhlc::HLC::default().new_timestamp());
    let contenders = &mut [
        contender("", |_| ours.update(stamp).unwrap()),
        contender("uhlc", |_| peer.update_with_timestamp(&timestamp).unwrap()),
    ];
    race("HLC update", STEADY, contenders);
}

fn check_digits() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [10, 19, 64] {
        let texts: [String; 1024] =
            std::array::from_fn(|_| (0..length).map(|_| random.digit(10)).collect());
        let contenders = &mut [
            contender("", |index| luhn::is_valid(&texts[index % 1024])),
            contender("luhn3", |index| luhn3::decimal::valid(texts[index % 1024].as_bytes())),
        ];
        race(&format!("Luhn, {length} digits"), STEADY, contenders);
    }
}

fn main() {
    if let Some(store) = std::env::args().nth(1) {
        return stores::run(&store);
    }
    let folder = tempfile::tempdir().unwrap();
    snowflakes(&folder.path().join("ids.db").to_string_lossy());
    stamps();
    check_digits();
}

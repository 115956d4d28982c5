//! Times the Rust crate. `docs/benchmarks.md` has the method.
//!
//! With no argument it races the peers, and with `other-ids` only those of UUIDs, public IDs and
//! references. With `limits` it measures latency and memory, with `cold`
//! a first call, and with a store's URL that store.

mod backfill;
mod generators;
mod limits;
mod other_ids;
mod race;
mod stores;
mod values;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("TICKMINT_STATE_DIR", folder.path()) };
    let store = folder.path().join("ids.db").display().to_string();
    match std::env::args().nth(1).as_deref() {
        None => {
            generators::run(&store);
            values::run();
            backfill::run(&store);
            other_ids::run();
        }
        Some("other-ids") => other_ids::run(),
        Some("limits") => limits::run(&store),
        Some("cold") => generators::cold(&store),
        Some(url) => stores::run(url),
    }
}

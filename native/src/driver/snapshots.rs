//! The generators of this process, for a runtime that says when a snapshot has been resumed.

use std::sync::{Arc, Mutex, Weak};

use super::shared::Shared;
use crate::{
    fork::{self, PerProcess},
    random::random,
};

static ALL: PerProcess<Mutex<Vec<Weak<Shared>>>> = PerProcess::new();

pub(super) fn register(shared: &Arc<Shared>) {
    let mut all = fork::lock(ALL.get());
    if all.len() == all.capacity() {
        all.retain(|shared| shared.strong_count() > 0);
        // With room for as many again, the list is gone through only now and then.
        let alive = all.len();
        all.reserve(alive);
    }
    all.push(Arc::downgrade(shared));
}

/// Does as `drop_reserved` on every generator of this process. A binding calls it from the hooks of
/// its runtime, such as those of CRaC and Lambda SnapStart.
pub fn snapshot_resumed() {
    crate::uuids::snapshot_resumed();
    let alive: Vec<_> = fork::lock(ALL.get()).iter().filter_map(Weak::upgrade).collect();
    for shared in alive {
        shared.lock().generator.drop_reserved(random());
    }
}

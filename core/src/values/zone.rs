//! Time zones. The core knows UTC and fixed offsets; drivers look up the named ones.

use alloc::sync::Arc;

use crate::{err, report::Result};

/// The short names of the time zone database, but for `EST` and `MST`. Those have no summer time
/// there, which is seldom what is meant.
const SHORT_NAMES: [&str; 11] =
    ["CET", "EET", "GB", "HST", "MET", "NZ", "PRC", "ROC", "ROK", "UCT", "WET"];

/// The rules of a time zone.
pub trait Zone: Send + Sync {
    /// How many seconds local time is ahead of UTC at `unix_ms`.
    fn offset_s(&self, unix_ms: i64) -> i32;
}

struct Fixed(i32);

impl Zone for Fixed {
    fn offset_s(&self, _unix_ms: i64) -> i32 {
        self.0
    }
}

pub(crate) fn find_zone(
    name: &str,
    find_named: &dyn Fn(&str) -> Option<Arc<dyn Zone>>,
) -> Result<Arc<dyn Zone>> {
    let is_given = |short: &&str| short.eq_ignore_ascii_case(name.trim());
    let zone = match fixed_offset_s(name.trim()) {
        Some(offset_s) => Some(Arc::new(Fixed(offset_s)) as _),
        // Runtimes differ over abbreviations, and CST is in both Chicago and China.
        None if name.trim().len() <= 3 && !SHORT_NAMES.iter().any(is_given) => None,
        None => find_named(name.trim()),
    };
    zone.ok_or_else(|| {
        err!(InvalidConfig, "zone is '{name:.64}'; use a name like Asia/Shanghai, UTC or +08:00")
            .about(&"zone")
    })
}

fn fixed_offset_s(name: &str) -> Option<i32> {
    let sign = match name.as_bytes() {
        _ if name.eq_ignore_ascii_case("UTC") || name.eq_ignore_ascii_case("GMT") => {
            return Some(0);
        }
        [b'+', b'0'..=b'2', _, b':', b'0'..=b'5', _] => 1,
        [b'-', b'0'..=b'2', _, b':', b'0'..=b'5', _] => -1,
        _ => return None,
    };
    let (hours, minutes): (i32, i32) = (name[1..3].parse().ok()?, name[4..].parse().ok()?);
    (hours < 24).then_some(sign * (hours * 3600 + minutes * 60))
}

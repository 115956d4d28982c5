//! Named time zones: the system's database, or a bundled copy for a name that it lacks.
//!
//! Debian 13 leaves older names such as `PRC` and `CET` to a package that is seldom installed.

use std::sync::Arc;

use jiff::{
    Timestamp,
    tz::{TimeZone, TimeZoneDatabase},
};
use tickmint_core::Zone;

struct Named(TimeZone);

impl Zone for Named {
    fn offset_s(&self, unix_ms: i64) -> i32 {
        self.0.to_offset(Timestamp::from_millisecond(unix_ms).unwrap_or(Timestamp::MAX)).seconds()
    }
}

pub(crate) fn find(name: &str) -> Option<Arc<dyn Zone>> {
    // The look-up takes locks of its own, which a child must not inherit.
    let _no_fork = crate::fork::hold_off();
    let zone = TimeZone::get(name).or_else(|_| TimeZoneDatabase::bundled().get(name));
    let zone = zone.ok().filter(|zone| !zone.is_unknown())?;
    Some(Arc::new(Named(zone)))
}

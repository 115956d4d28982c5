//! Whether a generator is in use, and so keeps a grant ready between calls.

/// Calls that are closer together than this may all belong to one short job.
const APART_MS: u64 = 1000;
/// How long after its last call a generator stays in use.
const KEPT_MS: u64 = 900_000;

/// A generator is *in use* once two of its calls have begun a second or more apart, and until a
/// quarter of an hour after its last call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    /// The clock's reading at the first call, and the monotonic time then.
    first_call: Option<(i64, u64)>,
    until_ms: u64,
    /// The clock's latest reading, less the monotonic time of that reading.
    offset_ms: i64,
}

impl Usage {
    /// Notes a step of a call, in which the clock read `wall_ms`.
    pub fn note(&mut self, is_first_step: bool, wall_ms: i64, mono_ms: u64) {
        let first = *self.first_call.get_or_insert((wall_ms, mono_ms));
        let apart_ms = wall_ms.abs_diff(first.0).max(mono_ms.saturating_sub(first.1));
        if is_first_step && apart_ms >= APART_MS {
            self.until_ms = mono_ms + KEPT_MS;
        }
        self.offset_ms = wall_ms.saturating_sub(mono_ms as i64);
    }

    /// What the generator's clock should read now, if the generator is in use. No clock is read
    /// between calls, since a host's may be called only on the host's terms.
    pub fn kept(self, mono_ms: u64) -> Option<i64> {
        (mono_ms < self.until_ms).then(|| self.offset_ms.saturating_add(mono_ms as i64))
    }

    /// Waits for the next call, since the latest reading may be a snapshot's.
    pub fn suspend(&mut self) {
        self.until_ms = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_burst_nor_one_slow_call_puts_a_generator_in_use() {
        let mut usage = Usage::default();
        usage.note(true, 5000, 0);
        usage.note(true, 5999, 999);
        usage.note(false, 9000, 4000);
        assert_eq!(usage.kept(4000), None);
        usage.note(true, 10_000, 5000);
        assert_eq!(usage.kept(904_999), Some(909_999));
        assert_eq!(usage.kept(905_000), None);
    }
}

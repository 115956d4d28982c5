//! Each combination of an order's fields makes a key in every period, so callers get only so many.

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use tickmint::Result;
use tickmint_core::err;

const DAY: Duration = Duration::from_secs(86_400);

pub struct Combinations {
    most: usize,
    /// Those that have been seen since a time.
    seen: Mutex<(Instant, HashSet<Vec<i128>>)>,
}

impl Combinations {
    pub fn new(most: usize) -> Self {
        Self { most, seen: Mutex::new((Instant::now(), HashSet::new())) }
    }

    pub fn admit(&self, mut fields: Vec<(&str, i128)>) -> Result<()> {
        fields.sort_unstable();
        let values: Vec<_> = fields.into_iter().map(|(_, value)| value).collect();
        let (since, seen) = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if since.elapsed() > DAY {
            (*since, *seen) = (Instant::now(), HashSet::new());
        }
        if seen.len() >= self.most && !seen.contains(&values) {
            return Err(err!(
                Exhausted,
                "{} combinations of fields have been used within a day; raise max_combinations",
                self.most
            ));
        }
        seen.insert(values);
        Ok(())
    }
}

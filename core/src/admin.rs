//! Looking after a store: repair after lost writes, and pruning.
//!
//! Both only raise marks until the fences are in place, so either may be cut off and run again.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use crate::{
    MAX_MARK, OrderFormat, Reservation, Result, err, keys,
    options::{DAY_MS, is_name},
    refill::mismatch,
    scramble::SerialScrambler,
};

/// A store that can also list and delete.
pub trait Marks {
    /// The one operation of every store.
    fn reserve(&self, reservation: &Reservation) -> Result<u64>;

    /// The keys of Tickmint's own that start with `prefix`, with their marks, in any order.
    fn list(&self, prefix: &str) -> Result<Vec<(String, u64)>>;

    /// Removes keys.
    fn delete(&self, keys: &[String]) -> Result<()>;

    /// Describes the table that segments share with another program, if there is one.
    fn segment_table(&self) -> Option<&str>;
}

/// Whether the store is marked as having lost writes.
pub fn is_alarmed(store: &dyn Marks) -> Result<bool> {
    Ok(store.reserve(&Reservation::read(keys::ALARM))? % 2 == 1)
}

/// Where a segment name goes on from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// No ID below this is issued.
    Floor(u64),
    /// This many IDs above the store's mark are skipped.
    Margin(u64),
}

impl Resume {
    /// The raises of a name's fence and, if this store reaches it, of its mark.
    fn raises(self, store: &dyn Marks, name: &str) -> Result<Vec<Reservation>> {
        if !is_name(name) {
            return Err(err!(InvalidArgument, "a segment name has 1 to 64 of a-z 0-9 . _ -"));
        }
        let own = keys::settings(name, "segment", "");
        let shared = keys::settings(name, "segment", store.segment_table().unwrap_or(""));
        let key = match store.reserve(&Reservation::read(&own.key))? {
            found if found == own.count => Some(keys::segment(name, false)),
            found if found == 0 || found == shared.count => {
                Some(keys::segment(name, store.segment_table().is_some()))
            }
            // It shares a row of another table. Its generators will raise that to the fence.
            _ => None,
        };
        let mark = key.as_ref().map_or(Ok(0), |key| store.reserve(&Reservation::read(key)))?;
        let floor = match self {
            Self::Floor(floor) => floor.max(1),
            Self::Margin(_) if mark == 0 => {
                return Err(err!(
                    InvalidArgument,
                    "there is no mark for {name} to add a margin to; give a floor"
                ));
            }
            Self::Margin(margin) => mark.saturating_add(margin),
        };
        if !(mark..=MAX_MARK).contains(&floor) {
            return Err(err!(
                InvalidArgument,
                "{name} would go on from {floor}; use {mark}, its mark, to 2^63-1"
            ));
        }
        let keys = key.into_iter().chain([keys::segment_fence(name)]);
        Ok(keys.map(|key| Reservation::raise(&key, floor)).collect())
    }
}

/// Makes generators look at the fences again.
fn move_alarm(store: &dyn Marks) -> Result<u64> {
    store.reserve(&Reservation { key: keys::ALARM.into(), floor: 0, count: 2, limit: MAX_MARK })
}

/// Lets a segment name go on from `floor`, as one that a repair left out has to be.
pub fn set_floor(store: &dyn Marks, name: &str, floor: u64) -> Result<()> {
    Resume::Floor(floor)
        .raises(store, name)?
        .iter()
        .try_for_each(|raise| store.reserve(raise).map(drop))?;
    move_alarm(store).map(drop)
}

/// The repair of a store that has lost writes, and perhaps whole keys.
#[derive(Clone, Debug)]
pub struct Advance {
    /// The latest time at which the store that was lost may have granted anything.
    pub lost_until_ms: u64,
    /// How far past that time Snowflake grants may reach.
    pub ahead_ms: u64,
    /// Each segment name in use, whether or not the store still knows it.
    pub segments: Vec<(String, Resume)>,
}

impl Advance {
    /// The raises that move segments on. Changes nothing.
    ///
    /// Fails with `invalid_argument` unless each segment name in the store is given once.
    pub fn plan(&self, store: &dyn Marks) -> Result<Vec<Reservation>> {
        let known = [store.list("settings/")?, store.list("fence/segment/")?].concat();
        let stored = known.iter().filter_map(|(key, _)| {
            key.strip_prefix("fence/segment/")
                .or_else(|| key.strip_prefix("settings/")?.strip_suffix("/segment"))
        });
        let given: BTreeSet<&str> = self.segments.iter().map(|(name, _)| name.as_str()).collect();
        let missing: Vec<&str> = stored
            .filter(|name| !given.contains(name))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        if !missing.is_empty() {
            return Err(err!(
                InvalidArgument,
                "give a floor or a margin for each of these segment names: {}",
                missing.join(", ")
            ));
        }
        if given.len() < self.segments.len() {
            return Err(err!(InvalidArgument, "give each segment name once"));
        }
        let raises = self.segments.iter().map(|(name, resume)| resume.raises(store, name));
        Ok(raises.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Raises the segments and the fences, and then clears the alarm. Returns the marks raised.
    pub fn apply(&self, store: &dyn Marks) -> Result<Vec<(String, u64)>> {
        let mut raises = self.plan(store)?;
        raises.push(Reservation::raise(keys::TIME_FENCE, self.lost_until_ms + self.ahead_ms));
        raises.push(Reservation::raise(keys::ORDER_FENCE, self.lost_until_ms));
        let raise =
            |raise: Reservation| Ok((raise.key.clone(), store.reserve(&raise)?.max(raise.floor)));
        let raised = raises.into_iter().map(raise).collect::<Result<_>>()?;
        // The time puts the alarm's mark above any that was lost.
        let alarm = store.reserve(&Reservation::read(keys::ALARM))?;
        store.reserve(&Reservation::raise(
            keys::ALARM,
            ((alarm | 1) + 1).max(self.lost_until_ms * 2),
        ))?;
        Ok(raised)
    }
}

/// Deletes the order keys of periods that were over `keep_days` before `now_ms`, and returns how
/// many there were. No generator issues in those periods again.
///
/// Fails with `config_mismatch` if `name` has another template or key, and with `invalid_argument` if it
/// has none, if the format has no date, or if fewer than two days are kept.
pub fn prune(
    store: &dyn Marks,
    name: &str,
    format: &OrderFormat,
    scramble_key: Option<&str>,
    keep_days: u32,
    now_ms: i64,
) -> Result<usize> {
    let length = format.printed_len();
    let scrambler = scramble_key.map(|key| SerialScrambler::new(key, format.serial_len()));
    let settings = keys::order_settings(name, format, scrambler.transpose()?.as_ref());
    let fault = match is_name(name)
        .then(|| store.reserve(&Reservation::read(&settings.key)))
        .transpose()?
    {
        // Keys are in local time, and zones lie up to 26 hours apart.
        _ if keep_days < 2 => Some("keep two days or more"),
        _ if format.period_ms().is_none() => Some("a format with no date has no periods to prune"),
        None | Some(0) => Some("the store has no order numbers of this name and length"),
        Some(found) if found != settings.count => return Err(mismatch(&settings, found)),
        Some(_) => None,
    };
    if let Some(fault) = fault {
        return Err(err!(InvalidArgument, "{fault}"));
    }
    let before_ms = now_ms - i64::from(keep_days) * DAY_MS as i64;
    let prefix = keys::order_prefix(name, length);
    let period =
        |(key, _): (String, u64)| Some((format.period_of_stem(&key[prefix.len()..])?, key));
    let periods = store.list(&prefix)?.into_iter().filter_map(period);
    let (starts, old): (Vec<i64>, Vec<String>) =
        periods.filter(|&(start, _)| format.period_after(start) <= before_ms).unzip();
    // Going by the keys, and not by the clock, a wrong clock here cannot close periods to come.
    if let Some(&latest) = starts.iter().max() {
        store.reserve(&Reservation::raise(&keys::pruned(name, length), latest as u64 + 1))?;
        move_alarm(store)?;
        store.delete(&old)?;
    }
    Ok(old.len())
}

//! Backfills of order numbers. They take serials off the same marks as live calls of those periods did.
//!
//! A column first has the serials of all its periods fetched together, and then prints its rows. So
//! one that does not fit uses up nothing.

use alloc::vec::Vec;

use super::{key::Key, state::Numbers};
use crate::{
    issue::{
        call::{Call, Dated},
        dated::{await_store, await_time, out_of_range},
        issuer::{Progress, Turn},
    },
    report::Result,
    values::Map,
};

/// With more keys than this, which take about 50 MB, the next backfill starts with none.
const MAX_KEYS: usize = 100_000;
/// How many periods on either side of a single row's are fetched with it, at most.
const NEIGHBOURS: i64 = 64;

impl Numbers {
    pub(super) fn take_past(&mut self, call: &mut Call, turn: &Turn<'_>) -> Result<Progress> {
        if let Some(sleep) = await_time(call.dated(), turn)? {
            return Ok(sleep);
        }
        self.period_of(call.dated(), call.dated().earliest)?;
        let mut address = call.fields.clone();
        address.push(0);
        if call.dated().round != Some(self.past.round) {
            self.plan(call, &mut address, turn)?;
        }
        while let Some(&(start, count)) = call.dated().periods.last() {
            if !self.stock_up(start, &mut address, count, turn)? {
                return Ok(await_store(call, turn, self.past.answered_ms));
            }
            call.dated_mut().periods.pop();
        }
        let length = call.remaining as usize * self.settings.format.printed_len();
        call.text.try_reserve_exact(length).map_err(|_| call.out_of_memory())?;
        while call.remaining > 0 {
            let start = self.period_of(call.dated(), call.count() - call.remaining as usize)?;
            address[call.fields.len()] = start as u64;
            let key = self.past.keys.get_mut(&address[..]);
            if key.is_some_and(|key| key.print(1, &self.settings, &mut call.text) == 1) {
                call.remaining -= 1;
                self.past.issued += 1;
            } else if !self.stock_up(start, &mut address, 1, turn)? {
                return Ok(await_store(call, turn, self.past.answered_ms));
            }
        }
        Ok(Progress::Done)
    }

    /// The start of a row's period, if that can be issued in.
    fn period_of(&self, dated: &Dated, row: usize) -> Result<i64> {
        let unix_ms = dated.times[row];
        let reason = match (unix_ms >= 0).then(|| self.settings.period(unix_ms)) {
            Some(Ok(start)) if start >= self.fences.pruned => return Ok(start),
            Some(Ok(_)) => {
                "in a period that has been pruned from the store, which closes it for good"
            }
            _ => "outside the years of this format, which begin with 2000",
        };
        Err(out_of_range(dated, row, format_args!("{reason}")))
    }

    /// Counts the rows that are left in each period, and asks for their serials.
    fn plan(&mut self, call: &mut Call, address: &mut [u64], turn: &Turn<'_>) -> Result<()> {
        if call.dated().round.is_none() && self.past.keys.len() > MAX_KEYS {
            self.past.keys = Map::default();
            self.past.round += 1;
        }
        let mut counts = Map::<u64, u64>::default();
        for row in call.count() - call.remaining as usize..call.count() {
            *counts.entry(self.period_of(call.dated(), row)? as u64).or_insert(0) += 1;
        }
        let mut periods = Vec::new();
        for (&start, &count) in &counts {
            if !self.stock_up(start as i64, address, count, turn)? {
                periods.push((start as i64, count));
            }
        }
        if call.count() == 1 && !periods.is_empty() {
            self.fetch_neighbours(call.dated().times[0], address, turn);
        }
        let dated = call.dated_mut();
        (dated.periods, dated.round) = (periods, Some(self.past.round));
        Ok(())
    }

    /// Spares a long run of single calls a wait for each period. The rows may lie far apart, so the
    /// keys that this leaves in the store are bounded by the rows that have come.
    fn fetch_neighbours(&mut self, unix_ms: i64, address: &mut [u64], turn: &Turn<'_>) {
        let Some(period_ms) = self.settings.format.period_ms() else { return };
        let rows = self.past.issued.saturating_sub(100);
        for step in 2..2 * NEIGHBOURS + 2 {
            if self.past.keys.len() as u64 >= (16 * rows).min(10_000 + rows) {
                return;
            }
            let near_ms = unix_ms + step / 2 * if step % 2 == 0 { period_ms } else { -period_ms };
            let start = self.settings.period(near_ms).ok().filter(|_| near_ms < turn.now.wall_ms);
            if let Some(start) = start.filter(|&start| start >= self.fences.pruned) {
                // A period that has no serials left concerns only its own rows.
                _ = self.stock_up(start, address, 1, turn);
            }
        }
    }

    /// Whether a period has `count` serials in stock. If not, they are asked for.
    fn stock_up(
        &mut self,
        start: i64,
        address: &mut [u64],
        count: u64,
        turn: &Turn<'_>,
    ) -> Result<bool> {
        address[address.len() - 1] = start as u64;
        let (settings, issued) = (&self.settings, self.past.issued);
        let work = |key: &mut Key| key.stock_up(count, issued, settings, turn);
        let (keys, mono_ms) = (&mut self.past.keys, turn.now.mono_ms);
        self.queues.with_key(keys, (start, address), &settings.format, mono_ms, work)
    }
}

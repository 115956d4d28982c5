//! A store that can be rewound, restarted and wiped.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
};

use tickmint_core::{History, Operation, Reply, Reservation, Result, Sight, admin::Marks, keys};

use crate::clock::START_MS;

pub type Backup = BTreeMap<String, u64>;

#[derive(Default)]
pub struct Store {
    pub marks: RefCell<Backup>,
    /// Where the highest grant on each key ended, whatever has been lost since.
    pub highest: RefCell<HashMap<String, u64>>,
    /// The time since the simulation began.
    pub now_ms: u64,
    /// Whether it reports no history, and reads one mark in a look, as a plain host store does.
    pub is_plain: bool,
    pub is_vouched_for: bool,
    servers: u64,
    starts: u64,
    was_used: bool,
}

impl Store {
    pub fn plain() -> Self {
        Self { is_plain: true, ..Self::default() }
    }

    pub fn unix_ms(&self) -> u64 {
        START_MS as u64 + self.now_ms
    }

    pub fn mark(&self, key: &str) -> u64 {
        self.marks.borrow().get(key).copied().unwrap_or(0)
    }

    pub fn backup(&self) -> Backup {
        self.marks.borrow().clone()
    }

    /// As a failover to a replica that lags, or a backup that is restored.
    pub fn restore(&mut self, backup: &Backup) {
        (self.marks, self.servers) = (backup.clone().into(), self.servers + 1);
    }

    /// It loses nothing, but cannot show that.
    pub fn restart(&mut self) {
        self.starts += 1;
    }

    /// As a table that is dropped, while the object beside it stays.
    pub fn wipe(&mut self) {
        self.was_used |= self.mark(keys::ALARM) > 0;
        self.restore(&Backup::new());
    }

    pub fn serve(&self, operation: &Operation) -> Reply {
        match operation {
            Operation::Reserve(each) => Reply::Mark(self.reserve(each).unwrap().into()),
            Operation::Look(keys) => {
                let keys = if self.is_plain { &keys[..1] } else { keys };
                Reply::Sight(self.look(keys).unwrap())
            }
        }
    }
}

impl Marks for Store {
    fn reserve(&self, reservation: &Reservation) -> Result<u64> {
        let old = self.mark(&reservation.key);
        if let Some(mark) = reservation.new_mark(old) {
            self.marks.borrow_mut().insert(reservation.key.clone(), mark);
            let mut highest = self.highest.borrow_mut();
            let highest = highest.entry(reservation.key.clone()).or_default();
            *highest = mark.max(*highest);
        }
        Ok(old)
    }

    fn look(&self, keys: &[String]) -> Result<Sight> {
        let mut history = History::new(&self.servers.to_string(), &self.starts.to_string());
        history.restarts_are_harmless = self.is_vouched_for;
        Ok(Sight {
            cap: None,
            history: (!self.is_plain).then_some(history),
            was_used: self.was_used && !self.is_plain,
            created: None,
            unix_ms: self.unix_ms(),
            marks: keys.iter().map(|key| self.mark(key)).collect(),
        })
    }

    fn list(&self, prefix: &str) -> Result<Vec<(String, u64)>> {
        Ok(self.backup().into_iter().filter(|(key, _)| key.starts_with(prefix)).collect())
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        self.marks.borrow_mut().retain(|key, _| !keys.contains(key));
        Ok(())
    }

    fn segment_table(&self) -> Option<&str> {
        None
    }
}

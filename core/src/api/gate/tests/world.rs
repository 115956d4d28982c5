//! A store that can be rewound, and generators that reach it only through a gate.

use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec, vec::Vec};
use core::cell::{Cell, RefCell};

use crate::{
    Config, Failure, Generator, History, Kind, Now, Operation, Options, Output, Poll, Reply,
    Reservation, Result, Sight, Step, Value, Want,
    admin::Marks,
    gate::{Access, Gate, Limits, Lock, Outcome, Query, Visit},
};

pub const START_MS: u64 = 1_760_000_000_000;

pub struct Cells;

impl Lock for Cells {
    type Of<T> = RefCell<T>;

    fn new<T>(value: T) -> RefCell<T> {
        RefCell::new(value)
    }

    fn with<T, R>(lock: &RefCell<T>, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut lock.borrow_mut())
    }
}

pub type Backup = BTreeMap<String, u64>;

#[derive(Default)]
pub struct Store {
    pub marks: RefCell<Backup>,
    restores: Cell<u64>,
    pub mono_ms: Cell<u64>,
    pub table: Option<&'static str>,
}

impl Store {
    pub fn backup(&self) -> Backup {
        self.marks.borrow().clone()
    }

    /// A loss that the history shows.
    pub fn restore(&self, backup: &Backup) {
        self.marks.replace(backup.clone());
        self.restores.set(self.restores.get() + 1);
    }

    pub fn mark(&self, key: &str) -> u64 {
        self.marks.borrow().get(key).copied().unwrap_or(0)
    }

    pub fn pass(&self, ms: u64) {
        self.mono_ms.set(self.mono_ms.get() + ms);
    }

    pub fn unix_ms(&self) -> u64 {
        START_MS + self.mono_ms.get()
    }
}

impl Marks for Store {
    fn reserve(&self, reservation: &Reservation) -> Result<u64> {
        let old = self.mark(&reservation.key);
        let new = reservation.new_mark(old).map(|mark| (reservation.key.clone(), mark));
        self.marks.borrow_mut().extend(new);
        Ok(old)
    }

    fn look(&self, keys: &[String]) -> Result<Sight> {
        Ok(Sight {
            history: Some(History::new(&format!("{}", self.restores.get()), "")),
            unix_ms: self.unix_ms(),
            marks: keys.iter().map(|key| self.mark(key)).collect(),
            ..Sight::default()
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
        self.table
    }
}

/// One instance of the service, with one token.
pub struct Service<'a> {
    pub store: &'a Store,
    pub gate: Gate<Cells>,
    access: Access<Cells>,
    pub refusals: Cell<u64>,
}

pub fn only(name: &str) -> Limits {
    Limits { names: Some(vec![name.into()]), ..Limits::default() }
}

impl<'a> Service<'a> {
    pub fn new(store: &'a Store, limits: Limits) -> Self {
        let (gate, access) = (Gate::new(Vec::new()), Access::new(limits).unwrap());
        Self { store, gate, access, refusals: Cell::new(0) }
    }

    pub fn ask(&self, query: Query) -> Outcome {
        let mono_ms = &|| self.store.mono_ms.get();
        let visit = Visit { store: self.store, mono_ms, random: 77 };
        self.gate.serve(visit, &self.access, vec![query]).unwrap().remove(0)
    }

    pub fn reserve(&self, reservation: Reservation) -> Result<u64> {
        match self.ask(Query::Reserve(reservation)) {
            Outcome::Mark(mark) => Ok(mark),
            Outcome::Refused(error) => Err(error),
            other => panic!("{other:?}"),
        }
    }

    fn carry(&self, operation: Operation) -> Result<Reply, Failure> {
        let query = match operation {
            Operation::Reserve(reservation) => Query::Reserve(reservation),
            Operation::Look(keys) => Query::Look(keys),
        };
        match self.ask(query) {
            Outcome::Mark(mark) => Ok(Reply::Mark(mark.into())),
            Outcome::Sight(sight) => Ok(Reply::Sight(sight)),
            Outcome::Refused(error) => {
                self.refusals.set(self.refusals.get() + 1);
                Err(if error.retryable() {
                    Failure::Passing(error)
                } else {
                    Failure::Lasting(error)
                })
            }
            other => panic!("{other:?}"),
        }
    }
}

pub struct Client {
    generator: Generator,
    /// How far its clock is ahead of the store's.
    pub ahead_ms: i64,
}

impl Client {
    pub fn new(kind: Kind, name: &str, given: &[(&str, Value)], seed: u64) -> Self {
        let mut options = Options::default();
        options.set("store", Value::Host);
        options.set("name", Value::Text(name.into()));
        if kind == Kind::OrderNumbers {
            options.set("format", Value::Text("{YYMMDD}{serial:9}".into()));
        }
        given.iter().for_each(|(name, value)| options.set(name, value.clone()));
        let config = Config::new(kind, options, Arc::new(())).unwrap();
        Self { generator: Generator::new(config, seed), ahead_ms: 0 }
    }

    /// Makes one call, for one stamp or for `count` of anything else.
    pub fn draw(&mut self, service: &Service<'_>, count: i128) -> Result<Vec<i64>> {
        let (generator, store) = (&mut self.generator, service.store);
        let mut call = generator.config().call(match generator.config().kind() {
            Kind::OrderNumbers => Want::Numbers(count, &[]),
            Kind::Hlc => Want::Value,
            _ => Want::Values(count),
        })?;
        loop {
            let mono_ms = store.mono_ms.get();
            let now = Now { wall_ms: store.unix_ms() as i64 + self.ahead_ms, mono_ms };
            let step = generator.take(&mut call, now);
            while let Poll::Send(request) = generator.poll_request(mono_ms) {
                generator.answer(request.ticket, service.carry(request.operation), mono_ms);
            }
            match (step?, call.output()) {
                (Step::Wait { ms }, _) => store.pass(ms.clamp(1, 10)),
                (_, Output::Value) => return Ok(vec![call.value()]),
                (_, Output::Texts) => {
                    return Ok(call.texts().map(|text| text.parse().unwrap()).collect());
                }
                _ => return call.values(),
            }
        }
    }
}

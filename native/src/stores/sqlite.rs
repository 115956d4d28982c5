//! The embedded store: a SQLite file of Tickmint's own.
//!
//! The file is open only during a reservation, while forks are held off. It keeps the rollback
//! journal, because a write-ahead log that crosses a fork loses commits.

use std::{
    env, fs,
    path::{self, PathBuf},
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior};
use tickmint_core::{Failure, Reservation, Result, err};

use crate::{Store, fork};

/// "TKMT".
const APPLICATION_ID: i64 = 0x544b_4d54;
const FORMAT: i64 = 1;
const CREATE: &str = "CREATE TABLE tickmint_marks (
    key BLOB PRIMARY KEY,
    mark INTEGER NOT NULL CHECK (mark >= 0)
) STRICT, WITHOUT ROWID";
/// `synchronous = EXTRA`, which also syncs the removal of the journal.
const SYNC_EXTRA: i64 = 3;

pub(crate) struct Sqlite {
    path: PathBuf,
}

enum Fault {
    Sqlite(rusqlite::Error),
    Unsafe(&'static str),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl Sqlite {
    pub fn new(path: &str) -> Result<Self> {
        let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
        // A later change of directory must not lead to another file.
        match path::absolute(in_home.unwrap_or_else(|| path.into())) {
            Ok(path) => Ok(Self { path }),
            Err(error) => Err(err!(InvalidConfig, "the store's path cannot be resolved: {error}")),
        }
    }

    fn attempt(&self, reservation: &Reservation) -> Result<u64, Fault> {
        let _no_fork = fork::files();
        // SQLite takes a file of one byte for an empty one, and would write over it.
        if fs::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() == 1) {
            return Err(Fault::Unsafe("it is not a Tickmint store"));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut connection = Connection::open_with_flags(&self.path, flags)?;
        // Waiting is done outside, where it holds up neither forks nor other files.
        connection.busy_timeout(Duration::ZERO)?;
        connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
        prepare(&transaction)?;
        let key = reservation.key.as_bytes();
        let select = "SELECT mark FROM tickmint_marks WHERE key = ?";
        let mark: Option<i64> =
            transaction.query_row(select, [key], |row| row.get(0)).optional()?;
        let mark =
            u64::try_from(mark.unwrap_or(0)).map_err(|_| Fault::Unsafe("a mark is negative"))?;
        if let Some(new_mark) = reservation.new_mark(mark) {
            let upsert = "INSERT OR REPLACE INTO tickmint_marks (key, mark) VALUES (?, ?)";
            transaction.execute(upsert, (key, new_mark as i64))?;
        }
        transaction.commit()?;
        Ok(mark)
    }

    fn explain(&self, fault: Fault) -> Failure {
        let path = self.path.display();
        let untrusted = |reason: &dyn std::fmt::Display| {
            Failure::Lasting(err!(
                StoreUnsafe,
                "{path} cannot be trusted as a store: {reason}. Give Tickmint a file of its own; \
                 if this was it, a new file must start above every value issued"
            ))
        };
        let error = match fault {
            Fault::Unsafe(reason) => return untrusted(&reason),
            Fault::Sqlite(error) => error,
        };
        let unavailable =
            |remedy| err!(StoreUnavailable, "{path} cannot be written: {error}; {remedy}");
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => {
                Failure::Passing(unavailable("another process holds its lock"))
            }
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown)
            | None => untrusted(&error),
            Some(_) => Failure::Lasting(unavailable(
                "check that its directory exists, that both are writable, and that the disk has room",
            )),
        }
    }
}

/// Sets up an empty file, and refuses any that is not ours or would not keep a commit.
fn prepare(connection: &Connection) -> Result<(), Fault> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    let identity = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    let is_new = identity == (0, 0) && number("SELECT count(*) FROM sqlite_schema")? == 0;
    let journal: String = connection.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
    if !is_new && identity.0 != APPLICATION_ID {
        Err(Fault::Unsafe("it is another program's database"))
    } else if !is_new && identity.1 != FORMAT {
        Err(Fault::Unsafe("it was written by a newer Tickmint"))
    } else if journal != "delete" || number("PRAGMA synchronous")? != SYNC_EXTRA {
        Err(Fault::Unsafe("it needs journal_mode = DELETE and synchronous = EXTRA"))
    } else if is_new {
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", FORMAT)?;
        Ok(connection.execute_batch(CREATE)?)
    } else {
        Ok(())
    }
}

impl Store for Sqlite {
    fn reserve(&self, reservation: &Reservation, timeout: Duration) -> Result<u64, Failure> {
        // Giving up early lets the caller's error name the lock.
        let deadline = Instant::now() + timeout / 2;
        loop {
            match self.attempt(reservation).map_err(|fault| self.explain(fault)) {
                Err(Failure::Passing(_)) if Instant::now() < deadline => {
                    let jitter_us = getrandom::u32().unwrap_or(0) % 4000;
                    thread::sleep(Duration::from_micros(200 + u64::from(jitter_us)));
                }
                result => return result,
            }
        }
    }
}

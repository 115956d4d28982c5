//! The statements that PostgreSQL and MySQL share.
//!
//! A whole transaction goes in one message. So no lock waits for a client that has been cut off,
//! and a pooler in transaction mode needs no prepared statements.

use std::{collections::HashMap, time::Duration};

use tickmint_core::{Reservation, Result};

use super::{
    Fault, Outcome, SHARED_ROW,
    link::{apply, by_key},
    read_mark,
    url::{Url, fault},
};

pub(super) type Rows = Vec<Vec<String>>;

/// The name of Tickmint's own table.
pub(super) const MARKS: &str = "tickmint_marks";

/// The name of the object that shows that the table has been in use, and what is said of it.
pub(super) const TRACE: &str = "tickmint_used";
pub(super) const TRACE_COMMENT: &str =
    "Tells Tickmint that tickmint_marks is not new, should that be dropped";

/// A restore that is under way gets this long to show itself, before a missing table is made.
pub(super) const RESTORE_PAUSE: Duration = Duration::from_millis(300);

/// Another program's table of `biz_tag` and `max_id`, whose rows segments share.
#[derive(Clone)]
pub(super) struct SegmentTable {
    pub name: String,
    /// How far the mark lies above `max_id`.
    offset: u64,
    pub description: String,
}

pub(super) fn check_identifier(what: &str, name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-$".contains(&byte));
    if is_plain && name.len() < 64 {
        Ok(())
    } else {
        Err(fault(&format!("needs a {what} of letters, digits and _ - $")))
    }
}

impl SegmentTable {
    pub fn new(url: &mut Url) -> Result<Option<Self>> {
        let Some(name) = url.take(&["segmenttable"]) else { return Ok(None) };
        check_identifier("segment_table", &name)?;
        let (offset, meaning) = match (url.take(&["maxid"]).as_deref(), name.as_str()) {
            (Some("next"), _) | (None, "leaf_alloc") => (0, "next"),
            (Some("last"), _) | (None, "order_id_segment") => (1, "last"),
            _ => {
                return Err(fault(
                    "needs max_id=next if the table's max_id is still to be issued, or max_id=last if it has been",
                ));
            }
        };
        Ok(Some(Self { description: format!("{name} {meaning}"), name, offset }))
    }
}

/// The tables as one connection names them.
pub(super) struct Tables {
    /// Quoted.
    pub marks: String,
    /// The table, its quoted name, and what to add to an assignment so that nothing else changes.
    pub shared: Option<(SegmentTable, String, String)>,
    /// Ends an `INSERT` so that it leaves an existing row alone.
    pub on_conflict: &'static str,
    /// Follows the table's name so that a statement locks only the rows that it names.
    pub by_name: &'static str,
}

impl Tables {
    /// The table that `key` is in, and its tag, if it is a shared row's.
    fn shared_row<'a>(&self, key: &'a str) -> Option<(&(SegmentTable, String, String), &'a str)> {
        self.shared.as_ref().zip(key.strip_prefix(SHARED_ROW))
    }

    /// Statements that select the old mark, and apply the reservation.
    pub fn reserve(&self, reservation: &Reservation) -> String {
        let Reservation { key, floor, count, .. } = reservation;
        let (table, column, row, offset, pins) = match self.shared_row(key) {
            Some(((shared, table, pins), tag)) => {
                (table, "max_id", format!("biz_tag = '{tag}'"), shared.offset, pins.as_str())
            }
            None => (&self.marks, "mark", format!("name = '{key}'"), 0, ""),
        };
        let select = format!("SELECT {column} + {offset} FROM {table} WHERE {row}");
        let Some(highest_start) = reservation.highest_start() else { return select };
        let insert = match self.shared_row(key) {
            Some(_) => String::new(),
            None => format!(
                "INSERT INTO {table} (name, mark) VALUES ('{key}', 0) {};",
                self.on_conflict
            ),
        };
        let start = format!("GREATEST({column} + {offset}, {floor})");
        format!(
            "{insert} {select} FOR UPDATE; \
             UPDATE {table} SET {column} = {start} + {count} - {offset}{pins} WHERE {row} AND {start} <= {highest_start}"
        )
    }

    /// The old mark, from what those selected.
    pub fn old_mark(&self, reservation: &Reservation, rows: &Rows) -> Outcome<u64> {
        match (&rows[..], self.shared_row(&reservation.key)) {
            ([row], _) => read_mark(&row[0]),
            ([], Some(((shared, ..), tag))) => Err(Fault::Config(format!(
                "{} has no row whose biz_tag is {tag}; check the name, or insert one",
                shared.name
            ))),
            ([], None) if reservation.highest_start().is_none() => Ok(0),
            ([], None) => Err(being_pruned()),
            _ => Err(Fault::Unsafe(format!("several rows stand for {}", reservation.key))),
        }
    }

    /// Statements that select the old marks of a sorted batch, and apply it. A row is written only
    /// if its reservation is granted.
    pub fn reserve_all(&self, sorted: &[&Reservation]) -> String {
        let Self { marks, on_conflict, by_name, .. } = self;
        let (mut written, mut read, mut layers) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        for all in by_key(sorted) {
            let mut writes: Vec<_> = all.iter().filter(|each| each.new_mark(0).is_some()).collect();
            // What only raises a mark to one value does nothing when it comes again.
            writes.dedup_by(|next, each| next == each && each.floor + each.count == each.limit);
            if writes.is_empty() { &mut read } else { &mut written }.push(all[0].key.clone());
            // A statement changes a row once, so each further write of a key needs another.
            layers.resize_with(layers.len().max(writes.len()), Vec::new);
            layers.iter_mut().zip(writes).for_each(|(layer, write)| layer.push(*write));
        }
        let mut statements = Vec::new();
        if !written.is_empty() {
            let (rows, names) = (written.join("', 0), ('"), written.join("', '"));
            statements.push(format!(
                "INSERT INTO {marks} (name, mark) VALUES ('{rows}', 0) {on_conflict}; \
                 SELECT name, mark FROM {marks} {by_name} WHERE name IN ('{names}') ORDER BY name FOR UPDATE"
            ));
        }
        for layer in layers {
            let (mut names, mut ends, mut fits) = (Vec::new(), String::new(), String::new());
            for Reservation { key, floor, count, limit } in layer {
                names.push(key.as_str());
                ends += &format!(" WHEN '{key}' THEN GREATEST(mark, {floor}) + {count}");
                fits += &format!(" WHEN '{key}' THEN {}", limit - count);
            }
            statements.push(format!(
                "UPDATE {marks} {by_name} SET mark = CASE name{ends} END \
                 WHERE name IN ('{}') AND mark <= CASE name{fits} END",
                names.join("', '")
            ));
        }
        // Locking a row that is missing would lock its neighbours' gap on MySQL.
        statements.extend((!read.is_empty()).then(|| self.read(&read)));
        statements.join("; ")
    }

    pub fn read(&self, keys: &[String]) -> String {
        format!("SELECT name, mark FROM {} WHERE name IN ('{}')", self.marks, keys.join("', '"))
    }

    pub fn list(&self, prefix: &str) -> String {
        format!(
            "SELECT name, mark FROM {} WHERE name >= '{prefix}' AND name < '{prefix}~'",
            self.marks
        )
    }

    pub fn delete(&self, keys: &[String]) -> String {
        format!("DELETE FROM {} WHERE name IN ('{}')", self.marks, keys.join("', '"))
    }
}

fn being_pruned() -> Fault {
    Fault::Passing("the key was being pruned".into())
}

fn by_name(rows: &[Vec<String>]) -> HashMap<&String, &String> {
    rows.iter().map(|row| (&row[0], &row[1])).collect()
}

/// The mark that each reservation found, from the rows that [`Tables::reserve_all`] selected.
pub(super) fn old_marks(sorted: &[&Reservation], rows: &Rows) -> Vec<Outcome<u64>> {
    let marks = by_name(rows);
    let found = by_key(sorted).flat_map(|all| {
        let first = match marks.get(&all[0].key) {
            Some(mark) => read_mark(mark),
            None if all.iter().all(|each| each.new_mark(0).is_none()) => Ok(0),
            None => Err(being_pruned()),
        };
        match first {
            Ok(mark) => apply(all, mark).0.into_iter().map(Ok).collect(),
            Err(fault) => vec![Err(fault); all.len()],
        }
    });
    found.collect()
}

pub(super) fn listed(rows: Rows) -> Outcome<Vec<(String, u64)>> {
    rows.into_iter().map(|row| Ok((row[0].clone(), read_mark(&row[1])?))).collect()
}

/// The mark of each key, from the rows that [`Tables::read`] selected.
pub(super) fn marks_of(keys: &[String], rows: &[Vec<String>]) -> Outcome<Vec<u64>> {
    let marks = by_name(rows);
    keys.iter().map(|key| marks.get(key).map_or(Ok(0), |mark| read_mark(mark))).collect()
}

pub(super) fn cannot_create(fault: Fault) -> Fault {
    match fault {
        Fault::Lasting(text) => Fault::Lasting(format!(
            "{MARKS} cannot be created ({text}); run tickmint store init as a role that may"
        )),
        fault => fault,
    }
}

pub(super) fn no_such_table(table: &SegmentTable) -> Fault {
    Fault::Config(format!("there is no table {} that this role may use", table.name))
}

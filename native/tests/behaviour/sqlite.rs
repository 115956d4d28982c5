use std::fs;

use rusqlite::Connection;
use tickmint::{Code, Result, Segments, Snowflake};

use crate::support::*;

fn next(path: &str) -> Result<i64> {
    let ids = Segments::builder().store(path).timeout_ms(2000).build()?;
    ids.next_id()
}

#[test]
fn the_file_has_the_documented_format() {
    let dir = tempfile::tempdir().unwrap();
    let path = path_in(&dir);
    let ids = Snowflake::builder().store(&path).clock(|| T).build().unwrap();
    assert!(!fs::exists(&path).unwrap());
    ids.next_id().unwrap();
    assert_eq!([next(&path).unwrap(), next(&path).unwrap()], [1, 1001]);

    let file = Connection::open(&path).unwrap();
    let pragma = |name| file.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!((pragma("application_id"), pragma("user_version")), (0x544b_4d54, 1));
    let mut rows =
        file.prepare("SELECT CAST(key AS TEXT) || ' ' || mark FROM tickmint_marks").unwrap();
    let rows: Vec<String> =
        rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    let expected = [
        "segment/default 2001",
        "settings/default/segment 2429953794253781",
        "settings/default/snowflake 508713683992849",
        "snowflake/default/1023 119541601000",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn foreign_and_corrupt_files_are_refused_and_left_alone() {
    type Spoil = fn(&str);
    fn sql(path: &str, sql: &str) {
        Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
    let foreign: [Spoil; 4] = [
        |path| fs::write(path, "x").unwrap(),
        |path| fs::write(path, "name,amount\n".repeat(500)).unwrap(),
        |path| sql(path, "CREATE TABLE users (id)"),
        |path| sql(path, "PRAGMA application_id = 7"),
    ];
    let damaged: [Spoil; 5] = [
        |path| sql(path, "PRAGMA user_version = 2"),
        |path| sql(path, "PRAGMA journal_mode = WAL"),
        |path| sql(path, "DROP TABLE tickmint_marks"),
        |path| fs::write(path, &fs::read(path).unwrap()[..4096]).unwrap(),
        |path| fs::write(path, [&fs::read(path).unwrap()[..4096], &[0; 4096]].concat()).unwrap(),
    ];
    for (index, spoil) in foreign.iter().chain(&damaged).enumerate() {
        let dir = tempfile::tempdir().unwrap();
        let path = path_in(&dir);
        if index >= foreign.len() {
            next(&path).unwrap();
        }
        spoil(&path);
        let before = fs::read(&path).unwrap();
        assert!(fails(next(&path), Code::StoreUnsafe).message().contains(&path));
        assert!(fs::read(&path).unwrap() == before, "file {index} was changed");
    }
}

#[test]
fn a_missing_directory_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let path = path_in(&dir);
    assert!(
        fails(next(&format!("{path}/none/ids.db")), Code::StoreUnavailable)
            .message()
            .contains("directory")
    );
}

#[test]
fn a_deleted_file_stops_a_running_generator() {
    let dir = tempfile::tempdir().unwrap();
    let ids = Segments::builder().store(path_in(&dir)).build().unwrap();
    ids.next_id().unwrap();
    fs::remove_file(path_in(&dir)).unwrap();
    fails(ids.next_ids(5000), Code::StoreRegressed);
}

#[test]
fn what_is_not_a_regular_file_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    fails(next(dir.path().to_str().unwrap()), Code::StoreUnsafe);
}

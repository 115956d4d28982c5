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
    let (labels, rows): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.starts_with("holder/"));
    let holder = format!("holder/default/{}/471494/behaviour-", ids.health().workers[0]);
    assert!(labels.len() == 1 && labels[0].starts_with(&holder), "{labels:?}");
    assert!(labels[0].ends_with(" 1697378400000"));
    let (fixed, drawn): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| {
        row.starts_with("se") && !row.starts_with("seam") || row.starts_with("place")
    });
    let expected = [
        "place/default 1",
        "places 1",
        "places/1 3840690855396863",
        "segment/default 2001",
        "settings/default/segment 2429953794253781",
        "settings/default/snowflake 508713683992849",
    ];
    assert_eq!(fixed, expected);
    let keys: Vec<_> = drawn.iter().map(|row| row.split(' ').next().unwrap()).collect();
    assert_eq!(keys[..4], ["alarm/store", "seam/activity", "seam/lasting", "seam/origin"]);
    assert_eq!(
        drawn[4..],
        [&format!("snowflake/default/{} 119541601000", ids.health().workers[0])]
    );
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
    assert!(!fs::exists(path_in(&dir)).unwrap());
    // Nor does it go on with a file that another process has made since.
    next(&path_in(&dir)).unwrap();
    fails(ids.next_id(), Code::StoreRegressed);
    fails(next(&path_in(&dir)), Code::StoreRegressed);
}

#[test]
fn what_is_not_a_regular_file_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    fails(next(dir.path().to_str().unwrap()), Code::StoreUnsafe);
}

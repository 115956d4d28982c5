//! Layouts: `conformance/layouts.json`, ranges of IDs, and faulty descriptions.

use serde_json::{Value, json};
use tickmint_core::{Code, Layout};

fn cases(list: &str) -> Vec<Value> {
    let file: Value = serde_json::from_str(include_str!("../../conformance/layouts.json")).unwrap();
    file[list].as_array().unwrap().clone()
}

fn presets() -> impl Iterator<Item = Layout> {
    Layout::preset_names().map(|name| Layout::preset(name).unwrap())
}

#[test]
fn presets_are_as_listed() {
    for case in cases("presets") {
        let workers = case["worker_fields"].as_array().unwrap().iter();
        let workers: Vec<_> = workers.map(|name| name.as_str().unwrap()).collect();
        let (epoch_ms, tick_ms) = (case["epoch_ms"].as_i64(), case["tick_ms"].as_i64());
        let fields = case["fields"].as_str().unwrap();
        let listed =
            Layout::new(fields, epoch_ms.map(Into::into), tick_ms.map(Into::into), Some(&workers));
        assert_eq!(Layout::preset(case["name"].as_str().unwrap()).unwrap(), listed.unwrap());
    }
    assert_eq!(cases("presets").len(), presets().count());
}

#[test]
fn published_ids_decode() {
    for case in cases("vectors") {
        let layout = Layout::preset(case["layout"].as_str().unwrap()).unwrap();
        let id: i64 = case["id"].as_str().unwrap().parse().unwrap();
        let parts = layout.decode(id).unwrap();
        assert_eq!(case["unix_ms"], parts.unix_ms);
        assert_eq!(case["sequence"], parts.sequence);
        assert_eq!(case["fields"], parts.fields().collect::<Value>());
        assert_eq!(json!(layout.unix_ms_array(&[id]).unwrap()), json!([case["unix_ms"]]));
    }
}

#[test]
fn the_worker_number_counts_across_its_fields() {
    let twitter = Layout::preset("twitter").unwrap();
    assert_eq!(twitter.decode(1_050_118_621_198_921_728_u64).unwrap().worker, 10 * 32 + 27);
}

#[test]
fn a_layout_survives_its_text_form() {
    let constant =
        Layout::new("shop:4, time:40, worker:6, sequence:9", Some(0), Some(7), Some(&["worker"]));
    for layout in presets().chain([constant.unwrap()]) {
        assert_eq!(layout.to_string().parse::<Layout>().unwrap(), layout);
    }
}

#[test]
fn an_id_is_in_a_range_just_when_its_time_is() {
    let mut random = fastrand::Rng::with_seed(1);
    for layout in presets().filter(|layout| layout.to_string().starts_with("time")) {
        for _ in 0..200 {
            let start_ms = layout.epoch_ms() + random.i64(2000..1 << 36);
            let end_ms = start_ms + random.i64(0..5000);
            let range = layout.id_range(start_ms, end_ms).unwrap();
            for id in [range.start - 1, range.start, range.end - 1, range.end] {
                let unix_ms = layout.decode(id).unwrap().unix_ms;
                assert_eq!(range.contains(&id), (start_ms..end_ms).contains(&unix_ms), "{layout}");
            }
        }
    }
}

#[test]
fn ranges_are_clamped_or_refused() {
    assert_eq!(Layout::default().id_range(i64::MIN, i64::MAX).unwrap(), 0..i64::MAX as u64);
    assert_eq!(Layout::preset("js-safe").unwrap().id_range(0, i64::MAX).unwrap(), 0..1 << 53);
    assert_eq!(Layout::default().id_range(2, 1).unwrap_err().code(), Code::InvalidArgument);
    assert_eq!(
        Layout::preset("seata").unwrap().id_range(1, 2).unwrap_err().code(),
        Code::InvalidArgument
    );
}

#[test]
fn ids_outside_the_layout_are_refused() {
    let layout = Layout::default();
    for id in [-1_i128, 1 << 63, 1 << 64] {
        assert_eq!(layout.decode(id).unwrap_err().code(), Code::InvalidArgument);
    }
    assert_eq!(layout.unix_ms_array(&[1, 2, -3]).unwrap_err().position(), Some(2));
    assert_eq!(Layout::preset("discord").unwrap().decode(u64::MAX).unwrap().sequence, 4095);
}

#[test]
fn faulty_layouts_name_their_fault() {
    for (text, fault) in [
        ("snowflake", "no preset"),
        ("time:41 worker:10", "no sequence"),
        ("time:41 worker:12 sequence:12", "more than 64 bits"),
        ("sequence:12 time:41", "time comes before"),
        ("worker:11 time:41 sequence:12", "negative"),
        ("time:41 a:1 a:1 sequence:12", "two fields"),
        ("time:41 worker:0 sequence:12", "a field has 1 to 53"),
        ("time:41 sequence:12 workers=shard", "not in the layout"),
        ("time:41 sequence:12 epoch_ms=1577836800", "seconds"),
        ("time:41 sequence:12 epoch_ms=1577836800000000", "microseconds"),
        ("time:41 sequence:12 tick_ms=0", "tick_ms"),
        ("time:50 sequence:1 tick_ms=1000", "spans"),
    ] {
        let error = text.parse::<Layout>().unwrap_err();
        assert!(
            error.code() == Code::InvalidConfig && error.message().contains(fault),
            "{text}: {error}"
        );
    }
}

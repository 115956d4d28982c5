//! Scramblers, parsers of several formats and `closest`, against `conformance/` and a plain model.

use serde_json::{Value, json};
use tickmint_core::{OrderParser, Result, Scrambler, closest};

fn cases(file: &str, list: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(file).unwrap()[list].as_array().unwrap().clone()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(text)
}

/// What was found has to agree with all that the case lists under the same names.
fn check(case: &Value, found: Result<Value>) {
    let found = found.unwrap_or_else(|error| json!({ "code": error.code().as_str() }));
    found
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(case.get(name), Some(value), "{case}"));
}

const SUPPORT_DESK: &str = include_str!("../../conformance/support-desk.json");

#[test]
fn scramblers_give_the_exact_values() {
    for case in cases(include_str!("../../conformance/scrambler.json"), "cases") {
        let scrambler = Scrambler::with_bits(text(&case["key"]), case["bits"].as_u64().unwrap());
        check(&case, scrambler.and_then(|scrambler| {
            let shown = scrambler.encode(text(&case["id"]).parse::<u64>().unwrap())?;
            Ok(json!({ "shown": shown.to_string(), "id": scrambler.decode(shown)?.to_string() }))
        }));
    }
}

#[test]
fn a_parser_finds_the_format_or_the_nearest_fault() {
    for case in cases(SUPPORT_DESK, "parsers") {
        let formats = texts(&case["templates"]).map(|template| template.parse().unwrap());
        let (parser, input) = (OrderParser::new(formats.collect()).unwrap(), text(&case["input"]));
        let read = parser.parse(input);
        assert_eq!(parser.is_valid(input), read.is_ok());
        check(&case, read.map(|order| json!({ "text": order.text, "format": order.format.template(), "serial": order.serial })));
    }
}

#[test]
fn closest_finds_the_number_that_was_meant() {
    for case in cases(SUPPORT_DESK, "closest") {
        let index = closest(text(&case["input"]), texts(&case["among"]));
        check(
            &case,
            index.map(|index| json!({ "text": index.map(|index| &case["among"][index]) })),
        );
    }
}

#[test]
fn closest_takes_every_single_slip_and_nothing_else() {
    let all: Vec<Vec<u8>> = (1..=5)
        .flat_map(|length| {
            (0..3_u32.pow(length)).map(move |n| {
                (0..length).map(|place| b'0' + (n / 3_u32.pow(place) % 3) as u8).collect()
            })
        })
        .collect();
    for number in &all {
        let mut slips = vec![number.clone()];
        for at in 0..=number.len() {
            let (before, after) = number.split_at(at);
            for digit in [b"0", b"1", b"2"] {
                slips.push([before, digit, after].concat());
                slips.extend(after.get(1..).map(|rest| [before, digit, rest].concat()));
            }
            slips.extend(after.get(1..).map(|rest| [before, rest].concat()));
            slips.extend(after.get(2..).map(|rest| [before, &[after[1], after[0]], rest].concat()));
        }
        for typed in &all {
            let found = closest(str::from_utf8(typed).unwrap(), [str::from_utf8(number).unwrap()]);
            assert_eq!(found.unwrap().is_some(), slips.contains(typed), "{typed:?} {number:?}");
        }
    }
}

//! Parsing agrees with `is_valid`, gives text that parses to itself, and points inside the input.

#![no_main]

use std::sync::LazyLock;

use tickmint_core::{OrderFormat, OrderParser, closest};

static FORMATS: LazyLock<[OrderFormat; 4]> = LazyLock::new(|| {
    [
        "{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}",
        "SO{YYYYMMDD}-{shop:3}/{serial:4}{damm}",
        "{serial:3}",
        "{YYMMDDHHmm}.{serial:8}{luhn-shifted}",
    ]
    .map(|template| template.parse().unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for format in FORMATS.iter() {
        let parsed = format.parse(text);
        assert_eq!(parsed.is_ok(), format.is_valid(text));
        match parsed {
            Ok(order) => {
                assert_eq!(format.parse(&order.text).unwrap(), order);
                assert_eq!(closest(text, [&order.text]).unwrap(), Some(0));
            }
            Err(error) => assert!(error.position().is_none_or(|at| at < text.chars().count())),
        }
    }
    // Two of the formats have 19 digits, and read them differently.
    let parser = OrderParser::new(FORMATS.to_vec()).unwrap();
    let fitting = FORMATS.iter().filter(|format| format.is_valid(text)).count();
    assert_eq!([parser.parse(text).is_ok(), parser.is_valid(text)], [fitting == 1; 2]);
});

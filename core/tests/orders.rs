//! Check digits and order formats, against `conformance/` and against plain models.

use serde_json::{Value, json};
use tickmint_core::{CheckDigit, Code, OrderFormat, luhn};

fn read(file: &str) -> Value {
    serde_json::from_str(file).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn check_input(format: &OrderFormat, case: &Value) {
    let input = text(&case["input"]);
    let found = match format.parse(input) {
        Ok(order) => json!({
            "text": order.text,
            "serial": order.serial,
            "fields": order.fields().collect::<Value>(),
            "period": order.period.map(|p| format!("{}-{:02}-{:02}T{:02}:{:02}", p.year, p.month, p.day, p.hour, p.minute)),
        }),
        Err(error) => json!({"code": error.code().as_str(), "position": error.position()}),
    };
    for (name, expected) in case
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| !["why", "input"].contains(&name.as_str()))
    {
        assert_eq!(&found[name], expected, "{case} gave {found}");
    }
    assert_eq!(format.is_valid(input), case.get("text").is_some(), "{case}");
}

#[test]
fn check_digits_match_the_cases() {
    let file = read(include_str!("../../conformance/check-digits.json"));
    for way in CheckDigit::ALL {
        for case in file["cases"].as_array().unwrap() {
            let (body, digit) = (text(&case["body"]), text(&case[way.name()]));
            assert_eq!(way.check_digits(body).unwrap(), digit);
            for last in 0..10_u32.pow(way.width() as u32) {
                let number = format!("{body}{last:00$}", way.width());
                let passes = last % 97 == digit.parse::<u32>().unwrap() % 97;
                assert_eq!(way.is_valid(number.as_bytes()), passes);
            }
        }
        for case in file["never_valid"].as_array().unwrap() {
            assert!(!way.is_valid(text(case).as_bytes()), "{case}");
        }
        assert_eq!(way.check_digits("").unwrap_err().code(), Code::Empty);
        assert_eq!(way.check_digits("12²").unwrap_err().position(), Some(2));
    }
    assert!(["7359144", "59", "89148000003974165685"].into_iter().all(luhn::is_valid));
}

#[test]
fn luhn_by_words_agrees_with_luhn_by_digits_and_refuses_any_other_byte() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in (2..70).cycle().take(20_000) {
        let mut digits: Vec<u8> = (0..length).map(|_| random.u8(b'0'..=b'9')).collect();
        let term = |(index, byte): (usize, &u8)| u32::from(byte - b'0') << (index % 2);
        let sum: u32 = digits.iter().rev().enumerate().map(term).map(|n| n / 10 + n % 10).sum();
        assert_eq!(CheckDigit::Luhn.is_valid(&digits), sum.is_multiple_of(10));
        digits[random.usize(..length)] = random.u8(10..) ^ b'0';
        assert!(!CheckDigit::Luhn.is_valid(&digits), "{digits:?}");
    }
}

#[test]
fn input_as_people_type_it_matches_the_cases() {
    let file = read(include_str!("../../conformance/order-input.json"));
    for case in file["cases"].as_array().unwrap() {
        check_input(&OrderFormat::default(), case);
    }
}

#[test]
fn other_templates_match_the_cases() {
    let file = read(include_str!("../../conformance/order-formats.json"));
    for case in file["formats"].as_array().unwrap() {
        match OrderFormat::new(text(&case["template"])) {
            Ok(format) => case["inputs"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|input| check_input(&format, input)),
            Err(error) => assert_eq!(case["error"], error.code().as_str(), "{case}: {error}"),
        }
    }
}

//! What is read as a UUID, public ID, TypeID or reference is written as text that reads the same.

#![no_main]

use std::sync::LazyLock;

use tickmint_core::{
    CheckDigit, Error, PublicId, creditor_reference, parse_creditor_reference, parse_uuid,
    ulid_text,
};

static PUBLIC: LazyLock<[PublicId; 3]> = LazyLock::new(|| {
    let keyed = PublicId::new("ord").unwrap().with_keys(&"2b".repeat(32), &["none"]).unwrap();
    [keyed, PublicId::new("line_item").unwrap(), PublicId::new("").unwrap()]
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let points_inside =
        |error: Error| assert!(error.position().is_none_or(|at| at < text.chars().count()));
    match parse_uuid(text) {
        Ok(uuid) => {
            assert_eq!(parse_uuid(&uuid.to_string()).unwrap(), uuid);
            assert_eq!(parse_uuid(&ulid_text(uuid)).unwrap(), uuid);
        }
        Err(error) => points_inside(error),
    }
    for public in PUBLIC.iter().chain(&PublicId::new(PublicId::prefix_of(text)).ok()) {
        assert_eq!(public.check(text).is_ok(), public.is_valid(text));
        match public.check(text) {
            Ok(clean) => assert_eq!(public.check(&clean).unwrap(), clean),
            Err(error) => points_inside(error),
        }
        if let Ok(id) = public.decode(text) {
            assert_eq!(public.decode(&public.encode(id).unwrap()).unwrap(), id);
        }
        match public.decode_uuid(text) {
            Ok(uuid) => {
                assert_eq!(PublicId::new(public.prefix()).unwrap().encode_uuid(uuid).unwrap(), text)
            }
            Err(error) => points_inside(error),
        }
    }
    match creditor_reference(text) {
        Ok(reference) => assert_eq!(parse_creditor_reference(&reference).unwrap(), reference[4..]),
        Err(error) => points_inside(error),
    }
    match parse_creditor_reference(text) {
        Ok(number) => assert_eq!(creditor_reference(&number).unwrap()[4..], number),
        Err(error) => points_inside(error),
    }
    for way in CheckDigit::ALL {
        match way.check_digits(text) {
            Ok(check) => assert!(way.is_valid([text, &check].concat().as_bytes())),
            Err(_) => assert!(!way.is_valid(text.as_bytes())),
        }
    }
});

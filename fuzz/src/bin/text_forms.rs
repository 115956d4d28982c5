//! What is read as an ID or a stamp is written as text that reads the same.

#![no_main]

use tickmint_core::{Stamp, TextForm};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["decimal", "base36", "base62", "base32"] {
        let form: TextForm = name.parse().unwrap();
        match form.decode(text) {
            Ok(id) => assert!(
                [true, false]
                    .iter()
                    .all(|&fixed| form.decode(&form.encode(id, fixed)).unwrap() == id)
            ),
            Err(error) => assert!(error.position().is_none_or(|at| at < text.chars().count())),
        }
    }
    if let Ok(stamp) = Stamp::parse(text)
        && stamp.value < 1 << 62
    {
        assert_eq!(Stamp::parse(&stamp.to_string()).unwrap(), stamp);
    }
});

//! A template that is accepted issues numbers that differ, and that it parses back.

#![no_main]

use tickmint_core::{Call, Config, Generator, Kind, Now, Options, Step, Value};

libfuzzer_sys::fuzz_target!(|template: &str| {
    let mut options = Options::default();
    options.set("store", Value::Text("memory:".into()));
    options.set("format", Value::Text(template.into()));
    let Ok(config) = Config::new(Kind::OrderNumbers, options, &|_| None) else { return };
    let format = config.format().unwrap().clone();
    let fields: Vec<_> = format.field_names().map(|name| (name, 7)).collect();
    let mut call = Call::numbers(&config, 5, &fields).unwrap();
    let now = Now { wall_ms: 1_697_378_400_000, mono_ms: 0 };
    assert_eq!(Generator::new(config, 0).take(&mut call, now).unwrap(), Step::Done);
    for (text, serial) in call.texts().zip(1..) {
        let order = format.parse(text).unwrap();
        assert_eq!((order.text.as_str(), order.serial), (text, serial));
        assert!(order.fields().all(|(_, value)| value == 7));
    }
});

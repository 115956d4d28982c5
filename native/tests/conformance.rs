//! The scripted clocks of `conformance/generators.json`, through the Rust API.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::SeqCst},
};

use serde_json::{Value, json};
use tickmint::{Builder, Hlc, OrderFormat, OrderNumbers, Result, Segments, Snowflake};

type Player = Box<dyn Fn(&Value) -> Result<Value>>;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Negative numbers wrap to ones that are out of range too.
fn number(value: &Value) -> u64 {
    value.as_i64().map_or_else(|| text(value).parse().unwrap(), |number| number as u64)
}

fn fields(value: &Value) -> Vec<(&str, u64)> {
    let fields = value.as_object().unwrap().iter();
    fields.map(|(name, value)| (name.as_str(), number(value))).collect()
}

fn one(value: impl ToString) -> Value {
    json!(value.to_string())
}

fn many<T: ToString>(values: Vec<T>) -> Value {
    values.into_iter().map(one).collect()
}

fn configure<T>(
    mut builder: Builder<T>,
    options: &Value,
    set: impl Fn(Builder<T>, &str, &Value) -> Result<Builder<T>>,
) -> Result<Builder<T>> {
    for (name, value) in options.as_object().unwrap() {
        builder = match name.as_str() {
            "name" => builder.name(text(value)),
            "store" => builder.store(text(value)),
            "timeout_ms" => builder.timeout_ms(number(value)),
            name => set(builder, name, value)?,
        };
    }
    Ok(builder)
}

macro_rules! player {
    ($generator:ident, $step:ident: $($call:literal => $result:expr,)+) => {
        Ok(Box::new(move |$step: &Value| match text(&$step["call"]) {
            $($call => $result,)+
            "warm" => $generator.warm().map(Value::from),
            "drop_reserved" => Ok(Value::from($generator.drop_reserved())),
            "close" => Ok(Value::from($generator.close())),
            "health" => Ok(one($generator.health().status.as_str())),
            call => panic!("unknown call {call}"),
        }))
    };
}

fn snowflake(options: &Value, clock: impl Fn() -> i64 + Send + Sync + 'static) -> Result<Player> {
    let builder = configure(Snowflake::builder().clock(clock), options, |builder, name, value| {
        Ok(match name {
            "worker" if value.is_object() => {
                builder.workers(number(&value["start"])..number(&value["end"]))
            }
            "worker" => builder.worker(number(value)),
            "layout" => builder.layout(&text(value).parse()?),
            "fields" => {
                fields(value).into_iter().fold(builder, |b, (name, value)| b.field(name, value))
            }
            "exclusive" => builder.exclusive(value == true),
            "lanes" => builder.lanes(number(value)),
            "above" => builder.above(number(value)),
            "max_lead_ms" => builder.max_lead_ms(number(value)),
            "hold_ms" => builder.hold_ms(number(value)),
            "wait_ms" => builder.wait_ms(number(value)),
            "spare_ms" => builder.spare_ms(number(value)),
            _ => panic!("unknown option {name}"),
        })
    });
    let ids = builder?.build()?;
    player!(ids, step:
        "next_id" => ids.next_id().map(one),
        "next_ids" => ids.next_ids(number(&step["count"]) as usize).map(many),
    )
}

fn segments(options: &Value) -> Result<Player> {
    let builder = configure(Segments::builder(), options, |builder, name, value| {
        Ok(match name {
            "start" => builder.start(number(value)),
            "end" => builder.end(number(value)),
            "step" => builder.step(number(value)),
            _ => panic!("unknown option {name}"),
        })
    });
    let ids = builder?.build()?;
    player!(ids, step:
        "next_id" => ids.next_id().map(one),
        "next_ids" => ids.next_ids(number(&step["count"]) as usize).map(many),
    )
}

fn orders(options: &Value, clock: impl Fn() -> i64 + Send + Sync + 'static) -> Result<Player> {
    let builder =
        configure(OrderNumbers::builder().clock(clock), options, |builder, name, value| {
            Ok(match name {
                "format" => builder.format(&OrderFormat::new(text(value))?),
                "zone" => builder.zone(text(value)),
                "scramble_key" => builder.scramble_key(text(value)),
                _ => panic!("unknown option {name}"),
            })
        });
    let orders = builder?.build()?;
    player!(orders, step:
        "next_number" => orders.next_number(&fields(&step["fields"])).map(one),
        "next_numbers" => orders.next_numbers(number(&step["count"]) as usize, &fields(&step["fields"])).map(many),
    )
}

fn hlc(options: &Value, clock: impl Fn() -> i64 + Send + Sync + 'static) -> Result<Player> {
    let builder = configure(Hlc::builder().clock(clock), options, |builder, name, value| {
        Ok(match name {
            "node" => builder.node(text(value)),
            "last" => builder.last(number(value) as i64),
            _ => panic!("unknown option {name}"),
        })
    });
    let hlc = builder?.build()?;
    player!(hlc, step:
        "now" => hlc.now().map(one),
        "now_text" => hlc.now_text().map(one),
        "update" => match step.get("text") {
            Some(stamp) => hlc.update_text(text(stamp)).map(one),
            None => hlc.update(number(&step["stamp"]) as i64).map(one),
        },
    )
}

#[test]
fn scripted_clocks_give_the_exact_values() {
    let file: Value =
        serde_json::from_str(include_str!("../../conformance/generators.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        let (why, options) = (&case["why"], &case["options"]);
        let time = Arc::new(AtomicI64::new(0));
        let reader = time.clone();
        let clock = move || reader.load(SeqCst);
        let player = match text(&case["kind"]) {
            "snowflake" => snowflake(options, clock),
            "segments" => segments(options),
            "orders" => orders(options, clock),
            _ => hlc(options, clock),
        };
        let code = player.as_ref().err().map(|error| error.code().as_str());
        assert_eq!(code, case["error"].as_str(), "{why}: {:?}", player.as_ref().err());
        for step in case["steps"].as_array().unwrap() {
            step["clock"].as_i64().inspect(|&unix_ms| time.store(unix_ms, SeqCst));
            match player.as_ref().unwrap()(step) {
                Err(error) => {
                    assert_eq!(step["error"], error.code().as_str(), "{why}: {step}: {error}")
                }
                Ok(value) if step.get("error").is_some() => panic!("{why}: {step} gave {value}"),
                Ok(Value::Array(values)) if step.get("first").is_some() => {
                    assert_eq!(step["count"], values.len(), "{why}: {step}");
                    assert_eq!(
                        [&step["first"], &step["last"]],
                        [&values[0], &values[values.len() - 1]],
                        "{why}"
                    );
                    assert!(values.iter().map(number).is_sorted_by(|a, b| a < b), "{why}: {step}");
                }
                Ok(value) => assert_eq!(value, step["expect"], "{why}: {step}"),
            }
        }
    }
}

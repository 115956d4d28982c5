//! Options by name, as every language hands them over, and reading each as the table declares it.

use alloc::{string::String, vec::Vec};

use super::{
    declared::{Declared, FIELDS, Form, ONE_MACHINE, STORE, WORKER},
    kind::Kind,
    platform::Platform,
};
use crate::{
    err,
    report::{Error, Name, Result},
    values::{MAX_NAME, Stamp, TextForm, in_range, is_name, is_node, option_too_long},
};

/// The value of an option.
#[derive(Clone)]
pub enum Value {
    /// A whole number.
    Int(i128),
    /// A switch.
    Bool(bool),
    /// An ID, stamp, name, store location, zone, template, preset or [`Layout`](crate::Layout) as text.
    Text(String),
    /// Worker numbers from the first up to, but without, the second.
    Range(i128, i128),
    /// A callback or store object, which the driver keeps and calls.
    Host,
    /// A store object that reaches this device alone.
    DeviceStore,
    /// A value of a type that no option takes.
    Other,
}

/// Options under their snake_case names. The value of a layout's constant field `shop` is the
/// option `fields.shop`.
#[derive(Clone, Default)]
pub struct Options(Vec<(String, Value)>);

impl Options {
    /// Sets an option, in place of any earlier value.
    pub fn set(&mut self, name: &str, value: Value) {
        self.remove(name);
        self.0.push((name.into(), value));
    }

    /// Takes `one_machine` from the environment if it was not given, and the store and worker
    /// number if neither was.
    pub(super) fn read_env(&mut self, kind: Kind, platform: &dyn Platform) -> Result<()> {
        let var = |name| platform.variable(name).filter(|text| !text.trim().is_empty());
        if let (false, Some(text)) = (self.has(ONE_MACHINE), var("TICKMINT_ONE_MACHINE")) {
            let is_any =
                |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
            let on = is_any(["1", "true", "yes", "on"]);
            if !on && !is_any(["0", "false", "no", "off"]) {
                return Err(err!(
                    InvalidConfig,
                    "TICKMINT_ONE_MACHINE is '{text:.64}'; use 1 or 0"
                ));
            }
            self.set(ONE_MACHINE.name, Value::Bool(on));
        }
        if kind == Kind::Hlc || self.has(STORE) || self.has(WORKER) {
            return Ok(());
        }
        if let Some(store) = var("TICKMINT_STORE") {
            self.set(STORE.name, Value::Text(store));
        }
        if let (Kind::Snowflake, Some(text)) = (kind, var("TICKMINT_WORKER")) {
            let worker: i64 = text.trim().parse().map_err(|_| {
                err!(InvalidConfig, "TICKMINT_WORKER is '{text:.64}'; use a whole number")
            })?;
            self.set(WORKER.name, Value::Int(worker.into()));
        }
        Ok(())
    }

    pub(super) fn has(&self, option: &Declared) -> bool {
        self.0.iter().any(|each| each.0 == option.name)
    }

    pub(super) fn remove(&mut self, name: &str) -> Option<Value> {
        let index = self.0.iter().position(|each| each.0 == name)?;
        Some(self.0.swap_remove(index).1)
    }

    /// A whole number, if it was given.
    pub(super) fn optional(&mut self, option: &Declared) -> Result<Option<u64>> {
        let number = match (self.remove(option.name), option.form) {
            (None, _) => return Ok(None),
            (Some(Value::Int(number)), _) => Ok(number),
            (Some(Value::Text(text)), Form::Id) => TextForm::Decimal.decode(&text).map(Into::into),
            (Some(Value::Text(text)), Form::Stamp) => Stamp::parse(&text).map(|s| s.value.into()),
            _ => return Err(wrong_type(option.name, "a whole number")),
        };
        let number = number.map_err(|error| error.about(&option.name))?;
        in_range(option.name, number, option.range.clone()).map(Some)
    }

    /// A whole number, or else its default.
    pub(super) fn number(&mut self, option: &Declared) -> Result<u64> {
        Ok(self.optional(option)?.or(option.default).unwrap_or_default())
    }

    pub(super) fn text(&mut self, option: &Declared) -> Result<Option<String>> {
        match self.remove(option.name) {
            None => Ok(None),
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(_) => Err(wrong_type(option.name, "text")),
        }
    }

    /// Text that may stand in a store key.
    pub(super) fn name(&mut self, option: &Declared) -> Result<Option<String>> {
        let name = option.name;
        // Other libraries write nodes in capitals.
        let (fits, letters): (fn(&str) -> bool, _) =
            if name == "node" { (is_node, "A-Z a-z") } else { (is_name, "a-z") };
        match self.text(option)? {
            Some(text) if text.len() > MAX_NAME => Err(option_too_long(name, MAX_NAME)),
            Some(text) if !fits(&text) => Err(err!(
                InvalidConfig,
                "{name} is '{text}'; use 1 to {MAX_NAME} characters of {letters} 0-9 . _ -"
            )
            .about(&name)),
            text => Ok(text),
        }
    }

    pub(super) fn switch(&mut self, option: &Declared) -> Result<bool> {
        match self.remove(option.name) {
            None => Ok(false),
            Some(Value::Bool(on)) => Ok(on),
            Some(_) => Err(wrong_type(option.name, "true or false")),
        }
    }

    pub(super) fn callback(&mut self, option: &Declared) -> Result<bool> {
        match self.remove(option.name) {
            None => Ok(false),
            Some(Value::Host) => Ok(true),
            Some(_) => Err(wrong_type(option.name, "a function")),
        }
    }

    /// Refuses whatever has not been read.
    pub(super) fn finish(self, kind: Kind) -> Result<()> {
        match self.0.first().map(|each| Name(&each.0)) {
            Some(name) if name.0 == FIELDS.name && kind == Kind::Snowflake => {
                Err(wrong_type(name.0, "a number for each name"))
            }
            Some(name) => {
                Err(err!(InvalidConfig, "this {kind} has no option '{name}'").about(&name))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn wrong_type(option: &str, expected: &str) -> Error {
    let name = Name(option);
    err!(InvalidConfig, "{name} must be {expected}").about(&name).of_wrong_type()
}

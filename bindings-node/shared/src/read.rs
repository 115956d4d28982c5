//! What JavaScript gives. A name or number that the two sides do not agree on is `internal`.

use alloc::{string::String, vec::Vec};

use tickmint_core::{Error, Failure, Kind, Options, Reply, Result, Sight, Stamp, Value, Want, err};

/// A JavaScript array of strings and whole numbers.
pub trait List {
    /// How many items it has.
    fn length(&self) -> u32;

    /// The item at `index`, if it is a string.
    fn text(&self, index: u32) -> Option<String>;

    /// The item at `index`, if it is a safe integer, or a bigint that has been clamped to fit.
    fn whole(&self, index: u32) -> Option<i128>;

    /// The strings that it starts with.
    fn texts(&self) -> impl Iterator<Item = String> {
        (0..).map_while(|index| self.text(index))
    }
}

#[cold]
fn unknown() -> Error {
    err!(Internal, "JavaScript has passed a value that this version of Rust does not know")
}

/// A kind of generator by its name.
pub fn kind(name: &str) -> Result<Kind> {
    let kind = Kind::ALL.into_iter().find(|kind| kind.as_str() == name);
    kind.filter(|kind| kind.is_linked()).ok_or_else(unknown)
}

/// Options from four items each, as `Entry` in `engine.ts` describes them.
pub fn options(list: &impl List) -> Result<Options> {
    let (mut options, mut at) = (Options::default(), 0);
    while let (Some(name), Some(sort)) = (list.text(at), list.text(at + 1)) {
        let value = match (&*sort, list.text(at + 2), list.whole(at + 2), list.whole(at + 3)) {
            ("text", Some(text), ..) => Value::Text(text),
            ("whole", _, Some(number), _) => Value::Int(number),
            ("range", _, Some(start), Some(end)) => Value::Range(start, end),
            ("on", ..) => Value::Bool(true),
            ("off", ..) => Value::Bool(false),
            ("host", ..) => Value::Host,
            ("device", ..) => Value::DeviceStore,
            ("other", ..) => Value::Other,
            _ => return Err(unknown()),
        };
        options.set(&name, value);
        at += 4;
    }
    Ok(options)
}

/// Gives `begin` the call that `Want` in `engine.ts` numbers as `want`.
#[inline]
pub fn want<T>(
    want: u32,
    count: f64,
    given: &impl List,
    begin: impl FnOnce(Want<'_>) -> Result<T>,
) -> Result<T> {
    let count = i128::from(count as i64);
    let (mut names, mut fields) = (Vec::new(), Vec::new());
    let want = match want {
        0 => Want::Warm,
        1 => Want::Value,
        2 => Want::Values(count),
        3 if Kind::OrderNumbers.is_linked() => {
            for index in 0..given.length() / 2 {
                names.push(given.text(2 * index).ok_or_else(unknown)?);
            }
            for (index, name) in (0..).zip(&names) {
                fields.push((name.as_str(), given.whole(2 * index + 1).ok_or_else(unknown)?));
            }
            Want::Numbers(count, &fields)
        }
        4 => Want::StampText,
        5 if Kind::Hlc.is_linked() => Want::Update(match given.text(0) {
            Some(text) => Stamp::parse(&text)?.value,
            None => Stamp::new(given.whole(0).ok_or_else(unknown)?)?.value,
        }),
        _ => return Err(unknown()),
    };
    begin(want)
}

/// What a host store returned, where `mark` is missing if that was not a whole number. The reply
/// to a look has a `history`, which is empty if the store has none.
pub fn reply(mark: Option<i128>, history: Option<String>, unix_ms: u64) -> Result<Reply, Failure> {
    let reply = match history {
        None => mark.map(Reply::Mark),
        Some(history) => mark
            .and_then(|mark| mark.try_into().ok())
            .map(|mark| Reply::Sight(Sight::of_host(&history, mark, unix_ms))),
    };
    reply.ok_or_else(Failure::nonsense)
}

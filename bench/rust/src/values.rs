//! What needs no generator: decoding, text forms, parsing, check digits and scrambling.

use std::{array, hint::black_box};

use fpe::ff1::{BinaryNumeralString, FF1};
use tickmint::{Layout, OrderFormat, OrderNumbers, Scrambler, TextForm, damm, luhn};

use crate::{
    generators::KEY,
    race::{STEADY, batch, contender, race, race_on},
};

pub fn run() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [10, 19, 64] {
        let texts: [String; _] =
            array::from_fn(|_| (0..length).map(|_| random.digit(10)).collect());
        race_on!(&format!("Luhn, {length} digits"), texts, x => luhn::is_valid(x), "luhn3" => luhn3::decimal::valid(x.as_bytes()));
        if length == 19 {
            race_on!("Damm, 19 digits", texts, x => damm::is_valid(x), "floor: a pass over the bytes" => x.bytes().fold(0, |high: u8, byte| black_box(high ^ byte)));
        }
    }

    let ids: [u64; 1024] = array::from_fn(|_| random.u64(1 << 56..1 << 62));
    let (layout, snowid) = (Layout::default(), snowid::SnowID::new(1).unwrap());
    race_on!("decode", ids, x => layout.decode(*x).unwrap(), "snowid" => snowid.extract.decompose(*x));
    let column: Vec<i64> = (0..1_000_000).map(|index| ids[index % 1024] as i64).collect();
    let contenders = &mut [
        contender("", |_| layout.unix_ms_array(&column).unwrap()),
        contender("floor: copying memory", |_| column.clone()),
    ];
    race("column of 1000000 times", batch(column.len()), contenders);

    race_on!("to decimal", ids, x => TextForm::Decimal.encode(*x, false), "itoa" => black_box(itoa::Buffer::new().format(*x)).len());
    race_on!("to base 62", ids, x => TextForm::Base62.encode(*x, false), "base62" => base62::encode_bytes(*x, black_box(&mut [0; 22])));
    race_on!("from decimal", ids.map(|id| id.to_string()), x => TextForm::Decimal.decode(x).unwrap(), "std" => x.parse::<u64>().unwrap());
    race_on!("from base 62", ids.map(base62::encode), x => TextForm::Base62.decode(x).unwrap(), "base62" => base62::decode(x).unwrap());

    let (scrambler, ff1) =
        (Scrambler::new(KEY).unwrap(), FF1::<aes::Aes256>::new(&[7; 32], 2).unwrap());
    race_on!("scramble", ids, x => scrambler.encode(*x).unwrap(), "fpe" => ff1.encrypt(&[], &BinaryNumeralString::from_bytes_le(&x.to_le_bytes())).unwrap());

    let (format, orders) = (
        OrderFormat::default(),
        OrderNumbers::builder().store("memory:").scramble_key(KEY).build().unwrap(),
    );
    let numbers = array::from_fn(|_| {
        orders
            .next_number(&[("business", random.u64(..100)), ("region", random.u64(..100))])
            .unwrap()
    });
    race_on!("order number is valid", numbers, x => format.is_valid(x), "floor: luhn3 alone" => luhn3::decimal::valid(x.as_bytes()));
    race_on!("parse order number", numbers, x => format.parse(x).unwrap(), "floor: copying the text" => x.clone());
    let typed =
        numbers.map(|number| format!(" #{} {}-{}", &number[..8], &number[8..12], &number[12..]));
    race_on!("parse order number, as typed", typed, x => format.parse(x).unwrap(), "floor: copying its digits" => x.chars().filter(char::is_ascii_digit).collect::<String>());
}

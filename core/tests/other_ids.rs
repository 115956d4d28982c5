//! UUIDs, public IDs, creditor references and composed numbers, against `conformance/`.

use serde_json::{Value, json};
use tickmint_core::{
    CheckDigit, Civil, Code, Layout, Moment, OrderFormat, PublicId, Result, TextForm, Uuid,
    Uuid7Source, creditor_reference, parse_creditor_reference, parse_uuid, ulid_text, uuid7_range,
    uuid7_unix_ms,
};

const KEY: &str = "2b7e151628aed2a6abf7158809cf4f3cef4359d8d580aa4f7f036d6f04fc6a94";

macro_rules! file {
    ($name:literal) => {
        serde_json::from_str::<Value>(include_str!(concat!("../../conformance/", $name, ".json")))
            .unwrap()
    };
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn uuid(value: &Value) -> Uuid {
    text(value).parse().unwrap()
}

/// The case has this result under `name`, or this error.
#[track_caller]
fn expect(case: &Value, name: &str, result: Result<impl ToString>) {
    match result {
        Ok(found) => assert_eq!(case[name], found.to_string(), "{case}"),
        Err(error) => {
            let found = json!([error.code().as_str(), error.position()]);
            assert_eq!(json!([case["code"], case["position"]]), found, "{case}: {error}");
        }
    }
}

fn public_id(case: &Value) -> Result<PublicId> {
    let public = PublicId::new(text(&case["prefix"]))?;
    let old_keys: Vec<_> = case.get("old_keys").map_or(&[][..], list).iter().map(text).collect();
    match case.get("key") {
        Some(key) => public.with_keys(text(key), &old_keys),
        None => Ok(public),
    }
}

#[test]
fn uuids_match_the_cases() {
    let file = file!("uuids");
    for case in list(&file["values"]) {
        assert_eq!(case["unix_ms"], uuid7_unix_ms(uuid(&case["uuid"])).unwrap());
        assert_eq!(case["ulid"], ulid_text(uuid(&case["uuid"])));
        expect(case, "uuid", parse_uuid(text(&case["ulid"])));
    }
    for case in list(&file["input"]) {
        expect(case, "uuid", parse_uuid(text(&case["input"])));
    }
    for case in list(&file["ranges"]) {
        let range =
            uuid7_range(case["start_ms"].as_i64().unwrap(), case["end_ms"].as_i64().unwrap());
        expect(case, "start", range.clone().map(|range| range.start));
        expect(case, "end", range.map(|range| range.end));
    }
    let moment = Moment::new(1_697_378_400_000, [0; 32]).unwrap();
    for (name, code) in
        [("not_version_7", Code::InvalidArgument), ("too_far_ahead", Code::DriftExceeded)]
    {
        for case in list(&file[name]) {
            assert_eq!(Uuid7Source::new().pass(&moment, uuid(case)).unwrap_err().code(), code);
        }
    }
}

#[test]
fn the_uuid_crate_reads_ours_and_the_range_of_their_millisecond_holds_them() {
    let (unix_ms, source) = (1_697_378_400_123, Uuid7Source::new());
    let range = uuid7_range(unix_ms, unix_ms + 1).unwrap();
    for ours in source.take(&mut Moment::new(unix_ms, [7; 32]).unwrap(), 1000).unwrap() {
        assert_eq!((ours.get_version_num(), ours.get_variant()), (7, uuid::Variant::RFC4122));
        assert_eq!(ours.get_timestamp().unwrap().to_unix(), (1_697_378_400, 123_000_000));
        assert!(range.contains(&ours));
    }
}

#[test]
fn public_ids_match_the_cases() {
    let file = file!("public-ids");
    let id = |case: &Value| text(&case["id"]).parse::<i128>().unwrap();
    for case in list(&file["cases"]) {
        let public = public_id(case).unwrap();
        expect(case, "text", public.encode(id(case)));
        expect(case, "id", public.decode(text(&case["text"])));
    }
    for case in list(&file["input"]) {
        let (input, keyless) =
            (text(&case["input"]), PublicId::new(text(&case["prefix"])).unwrap());
        expect(case, "id", public_id(case).unwrap().decode(input));
        expect(case, "text", keyless.check(input));
        assert_eq!(keyless.is_valid(input), case.get("text").is_some(), "{case}");
    }
    for case in list(&file["refused"]) {
        expect(case, "text", public_id(case).and_then(|public| public.encode(id(case))));
    }
}

#[test]
fn a_public_id_with_any_wrong_character_or_swap_of_neighbours_is_refused() {
    let public = PublicId::new("line_item").unwrap().with_keys(KEY, &[]).unwrap();
    for id in 0..100 {
        let good = public.encode(id).unwrap().into_bytes();
        // Whoever does not know the prefix takes it from the text, and relies on the check alone.
        let passes = |typo: &[u8]| {
            let typo = str::from_utf8(typo).unwrap();
            PublicId::new(PublicId::prefix_of(typo)).is_ok_and(|any| any.is_valid(typo))
                || public.is_valid(typo)
        };
        for place in 0..good.len() {
            for &wrong in b"0123456789abcdefghjkmnpqrstuvwxyz" {
                let mut typo = good.clone();
                typo[place] = wrong;
                assert_eq!(passes(&typo), typo == good, "{:?}", str::from_utf8(&typo));
            }
            let mut typo = good.clone();
            typo.swap(place, place.saturating_sub(1));
            assert_eq!(passes(&typo), typo == good, "{:?}", str::from_utf8(&typo));
        }
    }
}

#[test]
fn a_key_is_never_shown_and_never_passed_over() {
    let public = PublicId::new("ord").unwrap().with_keys(KEY, &[]).unwrap();
    assert_eq!(format!("{public:?}"), r#"PublicId("ord", scrambled)"#);
    assert_eq!(public.encode_uuid(Uuid::nil()).unwrap_err().code(), Code::InvalidArgument);
    let error = public.with_keys(KEY, &[&KEY[1..]]).unwrap_err();
    assert!(!format!("{error:?}").contains(&KEY[10..20]));
}

#[test]
fn typeids_pass_the_specifications_cases() {
    let file = file!("typeids");
    for case in list(&file["valid"]) {
        let public = PublicId::new(PublicId::prefix_of(text(&case["typeid"]))).unwrap();
        assert_eq!(case["prefix"], public.prefix());
        expect(case, "typeid", public.encode_uuid(uuid(&case["uuid"])));
        expect(case, "uuid", public.decode_uuid(text(&case["typeid"])));
    }
    for case in list(&file["invalid"]) {
        let typeid = text(&case["typeid"]);
        for prefix in ["", "prefix", PublicId::prefix_of(typeid)] {
            let result = PublicId::new(prefix).and_then(|public| public.decode_uuid(typeid));
            assert!(result.is_err(), "{case}");
        }
    }
}

#[test]
fn creditor_references_match_the_cases() {
    let file = file!("references");
    for case in list(&file["made"]) {
        expect(case, "reference", creditor_reference(text(&case["number"])));
    }
    for case in list(&file["input"]) {
        expect(case, "number", parse_creditor_reference(text(&case["input"])));
    }
}

#[test]
fn composed_numbers_match_the_cases() {
    let file = file!("composed");
    for case in list(&file["cases"]) {
        let parts: Vec<i32> =
            text(&case["when"]).split(['-', 'T', ':']).map(|part| part.parse().unwrap()).collect();
        let [month, day, hour, minute] = [1, 2, 3, 4].map(|index| parts[index] as u8);
        let when = Civil { year: parts[0], month, day, hour, minute, second: 0 };
        let fields = case["fields"].as_object().unwrap().iter();
        let fields: Vec<_> =
            fields.map(|(name, value)| (name.as_str(), value.as_i64().unwrap().into())).collect();
        let format = OrderFormat::new(text(&case["template"])).unwrap();
        expect(case, "text", format.compose(when, case["serial"].as_i64().unwrap(), &fields));
    }
    for (template, skips) in file["skips_serials"].as_object().unwrap() {
        assert_eq!(*skips, OrderFormat::new(template).unwrap().skips_serials(), "{template}");
    }
}

#[test]
fn mod97_and_verhoeff_catch_every_wrong_digit_and_swap_of_neighbours() {
    let mut random = fastrand::Rng::with_seed(1);
    for way in [CheckDigit::Mod97, CheckDigit::Verhoeff].repeat(300) {
        let body = (random.u64(..) >> random.u32(..60)).to_string();
        let good = (body.clone() + &way.check_digits(&body).unwrap()).into_bytes();
        for place in 0..good.len() {
            let mut typos = vec![good.clone(); 11];
            (0..10).for_each(|digit| typos[digit][place] = b'0' + digit as u8);
            typos[10].swap(place, place.saturating_sub(1));
            for typo in typos {
                assert_eq!(way.is_valid(&typo), typo == good, "{way:?} {typo:?}");
            }
        }
    }
}

#[test]
fn messages_name_the_cause() {
    let number = "2310151401000012342";
    for (error, cause) in [
        (OrderFormat::new("{shop:3{serial:8}").err(), "character 1: the brace is not closed"),
        (OrderFormat::new("{shop:+3}{serial:8}").err(), "1 to 15 digits wide"),
        (
            "time:0 worker:10 sequence:12".parse::<Layout>().err(),
            "time has '0' bits; a field has 1 to 53",
        ),
        ("time:+41 sequence:12".parse::<Layout>().err(), "time has '+41' bits"),
        (TextForm::Decimal.decode("\u{2212}175928847299117063").err(), "negative"),
        (TextForm::Decimal.decode("1759, 1760").err(), "one ID alone"),
        (
            OrderFormat::default().parse(&format!("{number} / {number}")).err(),
            "more than one number",
        ),
    ] {
        let error = error.unwrap();
        assert!(error.message().contains(cause), "{error}");
    }
}

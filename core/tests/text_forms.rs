//! Text forms against `conformance/text-forms.json`.

use serde_json::Value;
use tickmint_core::{Code, TextForm};

fn cases() -> Value {
    serde_json::from_str(include_str!("../../conformance/text-forms.json")).unwrap()
}

#[test]
fn ids_are_written_and_read_in_every_form() {
    let file = cases();
    for case in file["cases"].as_array().unwrap() {
        let id: u64 = case["id"].as_str().unwrap().parse().unwrap();
        for (name, width) in file["widths"].as_object().unwrap() {
            let form: TextForm = name.parse().unwrap();
            let short = case[name].as_str().unwrap();
            let fixed = format!("{short:0>0$}", width.as_u64().unwrap() as usize);
            assert_eq!(&*form.encode(id, false), short);
            assert_eq!(&*form.encode(id, true), fixed);
            assert_eq!(form.decode(short).unwrap(), id);
            assert_eq!(form.decode(&fixed).unwrap(), id);
        }
    }
}

#[test]
fn pasted_text_gives_the_id_or_the_cause() {
    for case in cases()["input"].as_array().unwrap() {
        let form: TextForm = case["form"].as_str().unwrap().parse().unwrap();
        match form.decode(case["input"].as_str().unwrap()) {
            Ok(id) => assert_eq!(case["id"], id.to_string(), "{case}"),
            Err(error) => {
                assert_eq!(case["code"], error.code().as_str(), "{case}");
                let position = error.position().map(|position| position as u64);
                assert_eq!(case["position"].as_u64(), position, "{case}");
            }
        }
    }
}

#[test]
fn fixed_width_sorts_like_the_number() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw = || random.u64(..) >> random.u32(..64);
    for _ in 0..10_000 {
        let (a, b) = (draw(), draw());
        for form in TextForm::ALL {
            let (text_a, text_b) = (form.encode(a, true), form.encode(b, true));
            assert_eq!(text_a.as_bytes().cmp(text_b.as_bytes()), a.cmp(&b));
            assert_eq!(form.decode(&text_a).unwrap(), a);
        }
    }
}

#[test]
fn an_unknown_form_is_refused() {
    let error = "base64".parse::<TextForm>().unwrap_err();
    assert_eq!(error.code(), Code::InvalidArgument);
}

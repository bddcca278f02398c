use proptest::prelude::*;
use superstep_workflow::value::from_json;
use superstep_workflow::{List, Value};

use crate::seeded;

fn round_trip(json: &str) -> Result<String, String> {
    from_json::<Value>(json.as_bytes()).map(|value| value.to_string()).map_err(|error| error.to_string())
}

#[test]
fn json_survives_or_is_refused_by_name() {
    for json in [r#""a\u0000b""#, "9007199254740993", "18446744073709551615", r#"["18446744073709551616",0.1]"#] {
        assert_eq!(round_trip(json).as_deref(), Ok(json));
    }
    assert!(round_trip(r#"{"a\"":[18446744073709551616]}"#).unwrap_err().contains("18446744073709551616"));
    assert!(round_trip("-9223372036854775809").unwrap_err().contains("64 bits"));
    for half in [r#""\ud83d""#, r#""\ud83d x""#, r#""\ude42""#] {
        assert!(round_trip(half).unwrap_err().contains("surrogate"), "{half}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_changed_list_equals_one_built_at_once_and_leaves_its_clones(edits in prop::collection::vec((any::<u8>(), ".{0,5}"), 0..200)) {
        let (mut list, mut model, mut earlier) = (List::default(), Vec::<Value>::new(), Vec::new());
        for (place, text) in edits {
            earlier.push((list.clone(), model.clone()));
            if usize::from(place) < model.len() {
                list.set(place.into(), text.as_str().into());
                model[usize::from(place)] = text.into();
            } else {
                list.push(text.as_str().into());
                model.push(text.into());
            }
        }
        for (list, model) in earlier.into_iter().chain([(list, model)]) {
            let built = List::from(model);
            prop_assert_eq!((list.size(), &list), (built.size(), &built));
        }
    }
}

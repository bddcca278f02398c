use futures::future::join_all;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use superstep_store::settings::{self, Setting};
use superstep_store::thread_search::labels;
use superstep_store::{Database, Error, Location, Unit};
use superstep_workflow::{Map, Value};

#[tokio::test]
async fn units_that_share_a_commit_succeed_or_fail_alone() {
    let database = Database::open(&Location::Memory).await.unwrap();
    let row = |name: &str| Setting { name: name.into(), value: "set".into() };
    let units = [
        Unit::guarded(row("a").insert_if_new()).and([row("after a").insert()]),
        Unit::guarded(row("a").insert_if_new()).and([row("after a lost guard").insert()]),
        Unit::new([row("before a duplicate").insert(), row("a").insert()]),
        Unit::new([row("nul\0").insert()]),
        Unit::new([row("b").insert()]),
    ];
    let outcomes = join_all(units.map(|unit| database.commit(unit))).await;
    assert!(matches!(outcomes[..], [Ok(true), Ok(false), Err(Error::Duplicate(_)), Err(Error::NulInText), Ok(true)]));
    for (name, stored) in [("after a", true), ("after a lost guard", false), ("before a duplicate", false), ("b", true)]
    {
        assert_eq!(settings::get(&database, name).await.unwrap().is_some(), stored, "{name}");
    }
}

fn metadata() -> impl Strategy<Value = Map> {
    let object = |member| {
        prop::collection::vec(("[ab]", member), 0..3).prop_map(|members: Vec<(String, Value)>| {
            members.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>()
        })
    };
    let leaves = [1.into(), 1.0.into(), "1".into(), "{}".into(), Value::Null, Value::from_iter([1])];
    let leaf = prop::sample::select(leaves.to_vec()).boxed();
    object(prop_oneof![leaf.clone(), object(leaf).prop_map(Value::from)].boxed())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn labels_find_exactly_the_metadata_that_includes_the_filter(stored in metadata(), filter in metadata()) {
        let known = labels(&stored);
        prop_assert_eq!(labels(&filter).iter().all(|label| known.contains(label)), stored.includes(&filter));
    }
}

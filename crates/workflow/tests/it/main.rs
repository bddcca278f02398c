mod diagnostics;
mod sources;
mod templates;
mod values;

use superstep_workflow::{Checked, check};

fn alone(source: &str) -> Checked {
    check(source, &|_| None)
}

fn messages(checked: &Checked) -> Vec<String> {
    checked.diagnostics.iter().map(ToString::to_string).collect()
}

/// The same cases on every run.
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

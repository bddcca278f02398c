//! The Python helpers. A project gets those that it imports.

use std::collections::{BTreeMap, BTreeSet};

use crate::environment::Environment;

/// The helpers reach into private parts of LangGraph, so its minor version is fixed.
const ALWAYS: [&str; 2] = ["langgraph~=1.3.6", "pydantic>=2,<3"];

/// A helper's name, its source and the packages that it needs.
type Helper = (&'static str, &'static str, &'static [&'static str]);

macro_rules! helpers {
    ($($name:ident: $packages:expr),* $(,)?) => {
        &[$((stringify!($name), include_str!(concat!("../project/helpers/", stringify!($name), ".py")), &$packages)),*]
    };
}

const HELPERS: &[Helper] = helpers! {
    agents: [],
    attempts: [],
    code: [],
    connections: [],
    edges: [],
    embeddings: ["langchain-openai>=1.8,<2"],
    errors: [],
    http: ["httpx>=0.28,<1"],
    human: [],
    mail: [],
    mcp: ["mcp>=2.4,<3"],
    models: ["jsonschema>=4,<5"],
    providers: ["langchain>=1.7,<2"],
    state: [],
    store: [],
    subgraphs: [],
    templates: ["minijinja~=3.1", "regex", "tzdata"],
    tools: [],
    values: [],
};

/// Adds the helpers that `files` need, and gives the packages that the project then depends on.
pub(crate) fn add(files: &mut BTreeMap<String, String>, environment: &Environment) -> BTreeSet<&'static str> {
    let generated = files.iter().filter(|(path, _)| !path.starts_with("graphs/code/"));
    let mut pending: Vec<_> = generated.flat_map(|(_, source)| imported(source)).collect();
    pending.extend(find("embeddings").filter(|_| environment.searches_by_meaning));
    let mut packages: BTreeSet<_> = ALWAYS.into_iter().chain(environment.model_packages()).collect();
    while let Some((name, source, needed)) = pending.pop() {
        if files.insert(format!("helpers/{name}.py"), source.into()).is_none() {
            packages.extend(needed);
            pending.extend(imported(source));
        }
    }
    files.insert("helpers/__init__.py".into(), include_str!("../project/helpers/__init__.py").into());
    files.insert("graphs/__init__.py".into(), "\"\"\"A module for each workflow.\"\"\"\n".into());
    packages
}

fn find(name: &str) -> Option<Helper> {
    HELPERS.iter().copied().find(|(known, ..)| *known == name)
}

fn imported(source: &str) -> impl Iterator<Item = Helper> {
    source.lines().filter_map(|line| find(line.strip_prefix("from helpers.")?.split(' ').next()?))
}

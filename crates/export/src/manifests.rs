//! The files that describe a project to LangGraph, pip and git.

use std::collections::BTreeSet;

use serde_json::{Map, json};

use crate::Member;
use crate::environment::Environment;

pub(crate) fn write(served: &[&Member], packages: &BTreeSet<&str>, environment: &Environment) -> [(String, String); 4] {
    let name = if let [only] = served { format!("{}-graph", only.module.replace('_', "-")) } else { "graphs".into() };
    let dependencies: String = packages.iter().map(|package| format!("    \"{package}\",\n")).collect();
    let pyproject = include_str!("../project/pyproject.toml.in").replace("@NAME", &name);
    let files = [
        ("langgraph.json", langgraph_json(served, environment)),
        ("pyproject.toml", pyproject.replace("@DEPENDENCIES", &dependencies)),
        (".env.example", environment.example()),
        (".gitignore", ".env\n.venv\n.langgraph_api\n__pycache__\n*.egg-info\n".into()),
    ];
    files.map(|(path, text)| (path.into(), text))
}

fn langgraph_json(served: &[&Member], environment: &Environment) -> String {
    let graph =
        |member: &&Member| (member.program.workflow.id.to_string(), json!(format!("graphs.{}:graph", member.module)));
    let mut settings =
        json!({"dependencies": ["."], "graphs": served.iter().map(graph).collect::<Map<_, _>>(), "env": ".env"});
    if environment.searches_by_meaning {
        settings["store"] = json!({"index": {"embed": "./helpers/embeddings.py:embed", "dims": 1536}});
    }
    format!("{settings:#}\n")
}

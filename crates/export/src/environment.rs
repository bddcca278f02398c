//! The environment variables that take the place of connections and of credentials in a workflow.

use std::collections::BTreeMap;

use superstep_workflow::Text;

use crate::python::Names;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Model,
    Http,
    Mcp,
    Mail,
}

pub(crate) struct Environment {
    names: Names,
    /// What each connection's variables start with.
    prefixes: BTreeMap<(Kind, Text), String>,
    secrets: Vec<String>,
    pub(crate) searches_by_meaning: bool,
}

const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];

impl Default for Environment {
    fn default() -> Self {
        let names = Names::beside(&PROVIDERS.join(" "));
        Self { names, prefixes: BTreeMap::new(), secrets: Vec::new(), searches_by_meaning: false }
    }
}

impl Environment {
    pub(crate) fn connection(&mut self, kind: Kind, name: &str) -> &str {
        self.prefixes.entry((kind, name.into())).or_insert_with(|| match kind {
            Kind::Model if PROVIDERS.contains(&name) => name.to_uppercase(),
            _ => self.names.fresh(name, "connection").to_uppercase(),
        })
    }

    pub(crate) fn secret(&mut self, node: &str, name: &str) -> String {
        self.secrets.push(self.names.fresh(&format!("{node} {name}"), "secret").to_uppercase());
        self.secrets[self.secrets.len() - 1].clone()
    }

    /// The packages that LangChain needs for the models.
    pub(crate) fn model_packages(&self) -> impl Iterator<Item = &'static str> {
        let models = self.prefixes.keys().filter(|(kind, _)| *kind == Kind::Model);
        models.map(|(_, name)| match &**name {
            "anthropic" => "langchain-anthropic>=1,<2",
            "gemini" => "langchain-google-genai>=4,<5",
            _ => "langchain-openai>=1.8,<2",
        })
    }

    /// The text of `.env.example`.
    pub(crate) fn example(&self) -> String {
        let mut sections = vec!["# Copy this file to .env and fill it in.\n# LANGSMITH_API_KEY=\n".to_owned()];
        for ((kind, name), prefix) in &self.prefixes {
            let variables = match (kind, &**name) {
                (Kind::Model, "ollama") => "# @_HOST=127.0.0.1:11434\n",
                (Kind::Model, name) if PROVIDERS.contains(&name) => "@_API_KEY=\n# @_BASE_URL=\n",
                (Kind::Model, _) => include_str!("../project/env/model.env"),
                (Kind::Http, _) => include_str!("../project/env/http.env"),
                (Kind::Mcp, _) => include_str!("../project/env/mcp.env"),
                (Kind::Mail, _) => include_str!("../project/env/mail.env"),
            };
            sections.push(format!("# The connection {name:?}.\n{}", variables.replace('@', prefix)));
        }
        if self.searches_by_meaning {
            sections.push(include_str!("../project/env/embeddings.env").into());
        }
        if !self.secrets.is_empty() {
            let variables: String = self.secrets.iter().map(|name| format!("{name}=\n")).collect();
            sections.push(format!("# Credentials that stood in a request of a workflow.\n{variables}"));
        }
        sections.join("\n")
    }
}

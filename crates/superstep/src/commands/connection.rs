use std::io::IsTerminal;

use anyhow::{Context, Result, anyhow};
use clap::{Args, Subcommand};
use superstep_runtime::{Caller, NamedConnection};
use superstep_workflow::{List, Map, Value, map};

use crate::settings::Storage;

#[derive(Args)]
pub struct Connection {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
enum Action {
    /// Add a connection, or change some of its fields
    #[command(after_help = kinds())]
    Set(Set),
    /// List the connections, without their secrets
    List,
    /// Reach the service with the connection's credentials
    Test { name: String },
    /// Remove a connection
    Remove { name: String },
}

#[derive(Args)]
struct Set {
    /// What workflows call it
    name: String,
    /// One of the kinds below; a new connection needs it
    #[arg(long)]
    kind: Option<String>,
    /// An empty value clears the field; a member of a map is written as secret_headers.X-Api-Key=VALUE
    #[arg(value_name = "FIELD=VALUE")]
    fields: Vec<String>,
    /// Read this field's value from a line of standard input
    #[arg(long, value_name = "FIELD")]
    secret: Vec<String>,
    /// For mcp_stdio, the program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

fn kinds() -> String {
    let kinds = superstep_nodes::Connection::schema()["oneOf"].as_list().into_iter().flat_map(List::iter).map(|kind| {
        let fields = kind["properties"].as_map().into_iter().flat_map(Map::keys).filter(|field| ***field != *"kind");
        format!(
            "\n  {:10} {}",
            kind["properties"]["kind"]["const"].to_text(),
            fields.cloned().collect::<Vec<_>>().join(", ")
        )
    });
    format!("Kinds and their fields:{}", kinds.collect::<String>())
}

fn read_secret(field: &str) -> Result<String> {
    if std::io::stdin().is_terminal() {
        eprint!("{field}: ");
        return Ok(console::Term::stderr().read_secure_line()?);
    }
    let line = std::io::stdin().lines().next().transpose()?.filter(|line| !line.is_empty());
    line.with_context(|| format!("standard input has no line for `{field}`"))
}

impl Set {
    /// The fields that were given, laid over those of the stored connection.
    fn settings(&self, stored: Option<&NamedConnection>) -> Result<Map> {
        let kind = self.kind.as_deref().or(stored.map(|stored| &*stored.kind));
        let kind = kind.with_context(|| format!("a new connection needs --kind\n{}", kinds()))?;
        let schema = superstep_nodes::Connection::schema_of(kind)
            .with_context(|| format!("unknown kind `{kind}`\n{}", kinds()))?;
        let mut given = map! { "kind" => kind };
        let written = self.fields.iter().map(|pair| {
            let (field, value) = pair.split_once('=').context("write each field as FIELD=VALUE")?;
            Ok((field, value.to_owned()))
        });
        for pair in written.chain(self.secret.iter().map(|field| anyhow::Ok((field.as_str(), read_secret(field)?)))) {
            let (path, text) = pair?;
            let (field, member) = path.split_once('.').map_or((path, None), |(field, member)| (field, Some(member)));
            let expected = schema["properties"][field]["type"].to_text();
            let value = match member {
                Some(member) => {
                    given[field].as_map().cloned().unwrap_or_default().merged(&map! { member => text }).into()
                }
                None if text.is_empty() => Value::Null,
                None if expected.contains("integer") => {
                    text.parse::<i64>().with_context(|| format!("`{field}` is a number"))?.into()
                }
                None if expected.contains("boolean") => {
                    text.parse::<bool>().with_context(|| format!("`{field}` is true or false"))?.into()
                }
                None => text.into(),
            };
            given.insert(field, value);
        }
        if let Some((program, arguments)) = self.command.split_first() {
            given.insert("command", program.as_str());
            given.insert("args", arguments.iter().cloned().collect::<Value>());
        }
        let earlier = stored.filter(|stored| *stored.kind == *kind).and_then(|stored| stored.connection.as_ref().ok());
        Ok(earlier.map(|earlier| earlier.public_fields()).unwrap_or_default().merged(&given))
    }
}

fn describe(named: &NamedConnection) -> String {
    let details = named.connection.as_ref().map_or_else(Clone::clone, |connection| {
        let public = connection.public_fields().filtered(|field| field != "kind");
        let public = public.iter().map(|(field, value)| format!("{field}={}", value.to_text()));
        public
            .chain(connection.secret_names().iter().map(|field| format!("{field}=[hidden]")))
            .collect::<Vec<_>>()
            .join(" ")
    });
    let source = if named.updated_at.is_some() { "stored" } else { "environment" };
    format!("{}\t{}\t{source}\t{details}", named.name, named.kind)
}

impl Connection {
    pub async fn run(self) -> Result<()> {
        let (runtime, operator) = (self.storage.open().await?, Caller::operator());
        let all = runtime.connections(&operator).await?;
        match self.action {
            Action::Set(set) => {
                let stored = all.iter().find(|named| *named.name == *set.name && named.updated_at.is_some());
                println!("{}", describe(&runtime.save_connection(&operator, &set.name, &set.settings(stored)?).await?));
            }
            Action::List => all.iter().for_each(|named| println!("{}", describe(named))),
            Action::Test { name } => {
                println!("{}", runtime.test_connection(&operator, &name).await?.map_err(|cause| anyhow!(cause))?)
            }
            Action::Remove { name } => runtime.delete_connection(&operator, &name).await?,
        }
        Ok(())
    }
}

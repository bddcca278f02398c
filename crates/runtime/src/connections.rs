//! Connections: stored encrypted, and kept open in the catalog. One that is not stored may come from the environment.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use superstep_nodes::connection::FROM_ENVIRONMENT;
use superstep_nodes::{Connection, Vault};
use superstep_store::connections::{self, SealedConnection};
use superstep_store::users::Role;
use superstep_store::{Micros, Unit, chats};
use superstep_workflow::{Failure, Map, Text, Value, map};

use crate::{Caller, Code, Error, Result, Runtime, audit, clock};

const NAME_CHARS: usize = 64;

#[derive(Clone)]
pub struct NamedConnection {
    pub name: Text,
    pub kind: Text,
    /// Or why it cannot be read.
    pub connection: Result<Arc<Connection>, String>,
    /// None for one from the environment.
    pub updated_at: Option<Micros>,
}

pub(crate) type Connections = BTreeMap<Text, NamedConnection>;

static ENVIRONMENT: LazyLock<Connections> = LazyLock::new(|| {
    let found = FROM_ENVIRONMENT.iter().filter_map(|(name, _)| Some((Text::from(*name), Connection::from_env(name)?)));
    let named = |(name, connection): (Text, Connection)| {
        (
            name.clone(),
            NamedConnection { name, kind: connection.kind(), connection: Ok(connection.into()), updated_at: None },
        )
    };
    found.map(named).collect()
});

fn require_admin(caller: &Caller) -> Result<()> {
    if caller.is_admin() { Ok(()) } else { Err(Error::denied("only an admin may manage connections")) }
}

fn missing(name: &str) -> Error {
    Error::missing(Code::ConnectionNotFound, "connection", name)
}

fn check_name(name: &str) -> Result<()> {
    let plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let fits = name.starts_with(plain) && name.chars().all(|character| plain(character) || "_-".contains(character));
    if fits && name.len() <= NAME_CHARS && name != "schema" {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "a connection's name is up to {NAME_CHARS} lower-case letters, digits, `_` and `-`, and not `schema`"
    )))
}

impl Runtime {
    fn vault(&self) -> Vault {
        Vault::new(&self.settings.secret_key)
    }

    pub(crate) async fn load_connections(&self) -> Result<Connections> {
        let (vault, mut all) = (self.vault(), ENVIRONMENT.clone());
        for SealedConnection { name, kind, sealed, updated_at } in connections::list(&self.database).await? {
            let opened = vault.open(&name, &sealed).and_then(|json| serde_json::from_slice(&json).ok());
            let connection = opened.ok_or_else(|| format!("the connection `{name}` cannot be read; enter it again"));
            all.insert(name.clone(), NamedConnection { name, kind, connection, updated_at: Some(updated_at) });
        }
        Ok(all)
    }

    /// For use by the server itself, since it holds the secrets.
    pub async fn connection(&self, name: &str) -> Result<Option<Arc<Connection>>, Failure> {
        let failure = |cause: String| Failure::new("ConnectionError", cause);
        let unavailable = |error: Error| failure(error.message).passing(std::time::Duration::ZERO);
        let mut catalog = self.catalog().await.map_err(unavailable)?;
        if !catalog.connections.contains_key(name) {
            // It may have been added a moment ago.
            catalog = Box::pin(self.refresh()).await.map_err(unavailable)?;
        }
        catalog.connections.get(name).map(|named| named.connection.clone().map_err(failure)).transpose()
    }

    /// Editors need the names for their workflows. What else they are shown is the caller's to decide.
    pub async fn connections(&self, caller: &Caller) -> Result<Vec<NamedConnection>> {
        if !caller.is_admin() && caller.user.as_ref().is_none_or(|user| user.role < Role::Editor) {
            return Err(Error::denied("only editors and admins may list connections"));
        }
        // Ollama needs no variable, which does not mean that it is installed.
        let set_up = |named: &&NamedConnection| {
            named.updated_at.is_some() || *named.name != *"ollama" || std::env::var_os("OLLAMA_HOST").is_some()
        };
        Ok(self.refresh().await?.connections.values().filter(set_up).cloned().collect())
    }

    /// Adds or replaces a connection. Secrets that `settings` leave out are kept.
    pub async fn save_connection(&self, caller: &Caller, name: &str, settings: &Map) -> Result<NamedConnection> {
        require_admin(caller)?;
        check_name(name)?;
        let catalog = self.refresh().await?;
        let stored = catalog.connections.get(name).filter(|named| named.updated_at.is_some());
        let previous = stored.and_then(|stored| stored.connection.as_deref().ok());
        let connection = Connection::from_settings(settings, previous).map_err(Error::invalid)?;
        if matches!(connection, Connection::McpStdio(_)) && caller.user.is_some() {
            return Err(Error::denied(
                "a connection that starts a program is set up only with `superstep connection set`",
            ));
        }
        let sealed = self.vault().seal(name, &serde_json::to_vec(&connection).map_err(Error::internal)?);
        let row = SealedConnection { name: name.into(), kind: connection.kind(), sealed, updated_at: clock::now() };
        let entry = audit::entry(&caller.name, "connection.saved", name, map! { "kind" => connection.kind() });
        self.commit_and_refresh(Unit::new([row.save(), entry])).await?;
        Ok(NamedConnection {
            name: row.name,
            kind: row.kind,
            connection: Ok(connection.into()),
            updated_at: Some(row.updated_at),
        })
    }

    /// For a run that keeps its own data in memory.
    pub async fn copy_connections(&self, from: &Runtime) -> Result<()> {
        let stored = from.load_connections().await?.into_values().filter(|named| named.updated_at.is_some());
        for NamedConnection { name, connection, .. } in stored {
            if let Some(settings) = connection.ok().and_then(|connection| Value::of(connection).as_map().cloned()) {
                self.save_connection(&Caller::operator(), &name, &settings).await?;
            }
        }
        Ok(())
    }

    pub async fn delete_connection(&self, caller: &Caller, name: &str) -> Result<()> {
        require_admin(caller)?;
        let entry = audit::entry(&caller.name, "connection.deleted", name, map! {});
        self.commit_and_refresh(Unit::guarded(connections::delete(name)).and(chats::forget(name)).and([entry]))
            .await?
            .then_some(())
            .ok_or_else(|| missing(name))
    }

    /// What answered, or why nothing did.
    pub async fn test_connection(&self, caller: &Caller, name: &str) -> Result<Result<String, Text>> {
        require_admin(caller)?;
        let catalog = self.refresh().await?;
        Ok(match &catalog.connections.get(name).ok_or_else(|| missing(name))?.connection {
            Ok(connection) => self.outside.test(name, connection).await.map_err(|failure| failure.message),
            Err(cause) => Err(cause.as_str().into()),
        })
    }
}

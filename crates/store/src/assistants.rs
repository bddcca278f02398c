//! The assistants that callers create: a workflow with a context, in versions.

use serde::{Deserialize, Serialize};
use superstep_workflow::{Map, Text};
use uuid::Uuid;

use crate::ownership::owned;
use crate::{Database, Json, Micros, Result, Statement, Unit, Visible};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub graph_id: Text,
    pub name: Text,
    pub description: Option<Text>,
    pub config: Map,
    pub context: Map,
    pub metadata: Map,
}

row! {
    pub struct Assistant in "assistants" {
        pub id: Uuid,
        pub owner: Text,
        pub end_user: Text,
        pub workflow_id: Text,
        pub version: i64,
        pub settings: Json<Settings>,
        pub created_at: Micros,
        pub updated_at: Micros,
    }
}
owned!(Assistant);

row! {
    pub struct Version in "assistant_versions" {
        pub assistant_id: Uuid,
        pub version: i64,
        pub settings: Json<Settings>,
        pub created_at: Micros,
    }
}

impl Assistant {
    pub fn as_version(&self) -> Version {
        Version {
            assistant_id: self.id,
            version: self.version,
            settings: self.settings.clone(),
            created_at: self.updated_at,
        }
    }
}

pub async fn get(database: &Database, id: Uuid) -> Result<Option<Assistant>> {
    database.one(sql!(Assistant::select("WHERE id = ?1"), id)).await
}

pub async fn list(database: &Database, visible: &Visible) -> Result<Vec<Assistant>> {
    let mut query = sql!(Assistant::select("WHERE 1 = 1"));
    visible.restrict(&mut query);
    database.all(query).await
}

/// Newest first.
pub async fn versions(database: &Database, id: Uuid) -> Result<Vec<Version>> {
    database.all(sql!(Version::select("WHERE assistant_id = ?1 ORDER BY version DESC"), id)).await
}

/// A guard that holds if the assistant was last changed at `before`.
pub fn update(assistant: &Assistant, before: Micros) -> Statement {
    let Assistant { id, workflow_id, version, settings, updated_at, .. } = assistant;
    let update = "UPDATE assistants SET workflow_id = ?3, version = ?4, settings = ?5, updated_at = ?6
                  WHERE id = ?1 AND updated_at = ?2";
    sql!(update, id, before, workflow_id, version, settings, updated_at)
}

pub fn delete(id: Uuid) -> Unit {
    Unit::guarded(sql!("DELETE FROM assistants WHERE id = ?1", id)).and([
        sql!("DELETE FROM assistant_versions WHERE assistant_id = ?1", id),
        sql!("DELETE FROM crons WHERE assistant_id = ?1", id.to_string()),
    ])
}

//! Workflows and their versions, which never change.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Database, Json, Micros, Result, Statement};

row! {
    pub struct Workflow in "workflows" {
        pub id: Text,
        /// None for one that the operator imported.
        pub owner_id: Option<Uuid>,
        /// The latest.
        pub version: i64,
        pub created_at: Micros,
        pub updated_at: Micros,
    }
}

row! {
    pub struct Version in "workflow_versions" {
        pub workflow_id: Text,
        /// Negative for a draft.
        pub version: i64,
        /// UTF-8.
        pub source: Vec<u8>,
        pub author_id: Option<Uuid>,
        pub created_at: Micros,
        pub note: Option<Json<Text>>,
        /// A draft that has not been used.
        pub disposable: bool,
    }
}

row! {
    pub struct VersionInfo in "workflow_versions" {
        pub version: i64,
        pub author_id: Option<Uuid>,
        pub created_at: Micros,
        pub note: Option<Json<Text>>,
    }
}

pub async fn list(database: &Database) -> Result<Vec<Workflow>> {
    database.all(sql!(Workflow::select("WHERE deleted_at IS NULL ORDER BY id"))).await
}

pub async fn version(database: &Database, id: &str, version: i64) -> Result<Option<Version>> {
    database.one(sql!(Version::select("WHERE workflow_id = ?1 AND version = ?2"), id, version)).await
}

/// Makes `version` the latest. If someone else saved one of that number first, the unit fails as a duplicate.
pub fn save(version: &Version) -> [Statement; 2] {
    let Version { workflow_id, author_id, created_at, .. } = version;
    let (id, owner_id, now) = (workflow_id.clone(), *author_id, *created_at);
    let mut upsert = Workflow { id, owner_id, version: version.version, created_at: now, updated_at: now }.insert();
    upsert.push(" ON CONFLICT (id) DO UPDATE SET version = excluded.version, updated_at = excluded.updated_at", &[]);
    [version.insert(), upsert]
}

/// The saved versions below `before`, newest first.
pub async fn versions(database: &Database, id: &str, before: i64, limit: i64) -> Result<Vec<VersionInfo>> {
    let saved = "WHERE workflow_id = ?1 AND version > 0 AND version < ?2 ORDER BY version DESC LIMIT ?3";
    database.all(sql!(VersionInfo::select(saved), id, before, limit)).await
}

/// Stores a draft, and of its author's disposable ones keeps only the `most` newest.
pub fn save_draft(draft: &Version, most: i64) -> [Statement; 2] {
    let mut upsert = draft.insert();
    upsert.push(
        " ON CONFLICT (workflow_id, version) DO UPDATE SET author_id = excluded.author_id, created_at = excluded.created_at
          WHERE workflow_versions.disposable = 1",
        &[],
    );
    let own = "FROM workflow_versions WHERE workflow_id = ?1 AND version < 0 AND disposable = 1 AND author_id = ?2";
    let older = format!("DELETE {own} AND version NOT IN (SELECT version {own} ORDER BY created_at DESC LIMIT ?3)");
    [upsert, sql!(older, draft.workflow_id, draft.author_id, most)]
}

pub fn keep_draft(id: &str, version: i64) -> Statement {
    sql!(
        "UPDATE workflow_versions SET disposable = 0 WHERE workflow_id = ?1 AND version = ?2 AND disposable = 1",
        id,
        version
    )
}

/// Whether the operator saved the latest version of `id`, or its author or the workflow's owner has a right to `called`.
pub async fn may_call(database: &Database, id: &str, called: &str) -> Result<bool> {
    let query = "SELECT 1 FROM workflows calling JOIN workflow_versions latest
                 ON latest.workflow_id = calling.id AND latest.version = calling.version
                 WHERE calling.id = ?1 AND (latest.author_id IS NULL OR EXISTS (
                     SELECT 1 FROM users WHERE users.id IN (calling.owner_id, latest.author_id) AND (
                         role = 'admin'
                         OR users.id = (SELECT owner_id FROM workflows WHERE workflows.id = ?2)
                         OR EXISTS (SELECT 1 FROM shares WHERE user_id = users.id AND shares.workflow_id = ?2))))";
    Ok(database.one::<(i64,)>(sql!(query, id, called)).await?.is_some())
}

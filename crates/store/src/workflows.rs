//! Workflows and their versions, which never change.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Database, Micros, Result, Statement};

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
        pub version: i64,
        /// UTF-8.
        pub source: Vec<u8>,
        pub author_id: Option<Uuid>,
        pub created_at: Micros,
    }
}

pub async fn list(database: &Database) -> Result<Vec<Workflow>> {
    database.all(sql!(Workflow::select("ORDER BY id"))).await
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

//! Named credentials, as they are after encryption.

use superstep_workflow::Text;

use crate::{Database, Micros, Result, Statement};

row! {
    pub struct SealedConnection in "connections" {
        pub name: Text,
        /// Kept in the clear, to list a connection that the secret key no longer opens.
        pub kind: Text,
        pub sealed: String,
        pub updated_at: Micros,
    }
}

impl SealedConnection {
    pub fn save(&self) -> Statement {
        let mut upsert = self.insert();
        let changes = "kind = excluded.kind, sealed = excluded.sealed, updated_at = excluded.updated_at";
        upsert.push(&format!(" ON CONFLICT (name) DO UPDATE SET {changes}"), &[]);
        upsert
    }
}

pub async fn list(database: &Database) -> Result<Vec<SealedConnection>> {
    database.few(sql!(SealedConnection::select("ORDER BY name"))).await
}

/// A guard that holds if there was one.
pub fn delete(name: &str) -> Statement {
    sql!("DELETE FROM connections WHERE name = ?1", name)
}

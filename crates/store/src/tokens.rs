//! Tokens, of which only a hash is kept.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Database, Json, Micros, Result, Statement};

row! {
    /// A user's, a workflow's, or one that a workflow's token made for an end user.
    pub struct Token in "tokens" {
        pub id: Uuid,
        pub hash: Vec<u8>,
        /// Its first characters, by which people recognise it.
        pub prefix: String,
        pub name: Json<Text>,
        pub user_id: Option<Uuid>,
        pub workflow_id: Option<Text>,
        pub end_user: Option<Text>,
        /// The token that made it, and takes it along when revoked.
        pub parent_id: Option<Uuid>,
        pub created_at: Micros,
        pub expires_at: Option<Micros>,
        /// It is in a browser's cookie.
        pub is_session: bool,
        pub last_used_at: Option<Micros>,
    }
}

pub async fn by_hash(database: &Database, hash: &[u8]) -> Result<Option<Token>> {
    let with_parent = "(parent_id IS NULL OR EXISTS (SELECT 1 FROM tokens parent WHERE parent.id = tokens.parent_id))";
    database.one(sql!(Token::select(&format!("WHERE hash = ?1 AND {with_parent}")), hash)).await
}

/// The users' and the workflows' own tokens, oldest first.
pub async fn list(database: &Database) -> Result<Vec<Token>> {
    database.all(sql!(Token::select("WHERE parent_id IS NULL AND is_session = 0 ORDER BY created_at"))).await
}

/// One of those that [`list`] gives.
pub async fn get(database: &Database, id: Uuid) -> Result<Option<Token>> {
    database.one(sql!(Token::select("WHERE id = ?1 AND parent_id IS NULL AND is_session = 0"), id)).await
}

pub fn mark_used(id: Uuid, now: Micros) -> Statement {
    sql!("UPDATE tokens SET last_used_at = ?2 WHERE id = ?1", id, now)
}

pub fn end_sessions(user: Uuid, but: Option<Uuid>) -> Statement {
    sql!("DELETE FROM tokens WHERE user_id = ?1 AND is_session = 1 AND id <> ?2", user, but.unwrap_or_default())
}

pub fn delete(id: Uuid) -> Statement {
    sql!("DELETE FROM tokens WHERE id = ?1", id)
}

pub fn forget_expired(now: Micros) -> Statement {
    sql!("DELETE FROM tokens WHERE expires_at < ?1", now)
}

//! One-time links with which people choose a password. Only a hash is kept.

use uuid::Uuid;

use crate::{Database, Micros, Result, Statement};

word! {
    pub enum Kind {
        /// Makes the first admin.
        Setup = "setup",
        Invitation = "invitation",
        Reset = "reset",
    }
}

row! {
    pub struct Link in "links" {
        pub hash: Vec<u8>,
        pub kind: Kind,
        pub user_id: Option<Uuid>,
        pub expires_at: Micros,
    }
}

pub async fn by_hash(database: &Database, hash: &[u8], now: Micros) -> Result<Option<Link>> {
    database.one(sql!(Link::select("WHERE hash = ?1 AND expires_at > ?2"), hash, now)).await
}

pub fn delete_of(user: Uuid) -> Statement {
    sql!("DELETE FROM links WHERE user_id = ?1", user)
}

pub fn delete_setups() -> Statement {
    sql!("DELETE FROM links WHERE user_id IS NULL")
}

pub fn forget_expired(now: Micros) -> Statement {
    sql!("DELETE FROM links WHERE expires_at < ?1", now)
}

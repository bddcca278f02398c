//! The servers' leases.

use uuid::Uuid;

use crate::{Micros, Statement};

pub fn renew(id: Uuid, until: Micros) -> Statement {
    let upsert = "INSERT INTO servers (id, expires_at) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET expires_at = ?2";
    sql!(upsert, id, until)
}

pub fn release(id: Uuid) -> Statement {
    sql!("DELETE FROM servers WHERE id = ?1", id)
}

pub fn forget_expired(now: Micros) -> Statement {
    sql!("DELETE FROM servers WHERE expires_at < ?1", now)
}

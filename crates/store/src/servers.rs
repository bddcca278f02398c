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

/// A guard that holds if the duty is this server's, or was nobody's who has a lease.
pub fn take_duty(name: &str, id: Uuid, now: Micros) -> Statement {
    let take = "INSERT INTO duties (name, server_id) VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET server_id = ?2
                WHERE duties.server_id NOT IN (SELECT id FROM servers WHERE id <> ?2 AND expires_at > ?3)";
    sql!(take, name, id, now)
}

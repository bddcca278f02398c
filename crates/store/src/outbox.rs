//! What is to go out: rows that are committed with their cause, then delivered with retries.

use superstep_workflow::{Text, Value};
use uuid::Uuid;

use crate::{Database, Json, Micros, Result, Statement};

row! {
    pub struct Delivery in "outbox" {
        pub id: Uuid,
        /// Says who delivers it.
        pub kind: Text,
        /// The thread whose deletion takes it along.
        pub thread_key: Option<i64>,
        pub payload: Json<Value>,
        pub attempts: i64,
        /// Why the last attempt failed.
        pub error: Option<Json<Text>>,
        pub created_at: Micros,
        /// None once it has been given up on.
        pub due_at: Option<Micros>,
    }
}

impl Delivery {
    pub fn new(kind: &str, thread_key: Option<i64>, payload: Value, now: Micros) -> Self {
        let (id, kind, payload) = (Uuid::now_v7(), kind.into(), Json(payload));
        Self { id, kind, thread_key, payload, attempts: 0, error: None, created_at: now, due_at: Some(now) }
    }

    /// A guard that holds for one server only. If that one dies, the delivery is due again at `until`.
    pub fn claim(&self, until: Micros) -> Statement {
        let claim = "UPDATE outbox SET attempts = attempts + 1, due_at = ?3 WHERE id = ?1 AND attempts = ?2";
        sql!(claim, self.id, self.attempts, until)
    }

    pub fn fail(&self, error: &str, again_at: Option<Micros>) -> Statement {
        sql!("UPDATE outbox SET error = ?2, due_at = ?3 WHERE id = ?1", self.id, Json(error), again_at)
    }

    /// Undoes the claim.
    pub fn postpone(&self, until: Micros) -> Statement {
        sql!("UPDATE outbox SET attempts = ?2, due_at = ?3 WHERE id = ?1", self.id, self.attempts, until)
    }

    pub fn delete(&self) -> Statement {
        sql!("DELETE FROM outbox WHERE id = ?1", self.id)
    }
}

pub async fn due(database: &Database, now: Micros, limit: i64) -> Result<Vec<Delivery>> {
    database.few(sql!(Delivery::select("WHERE due_at <= ?1 ORDER BY due_at LIMIT ?2"), now, limit)).await
}

/// Those whose last attempt failed, newest first.
pub async fn failed(database: &Database, limit: i64) -> Result<Vec<Delivery>> {
    database.all(sql!(Delivery::select("WHERE error IS NOT NULL ORDER BY created_at DESC LIMIT ?1"), limit)).await
}

/// A guard that holds if the delivery has failed.
pub fn retry(id: Uuid, now: Micros) -> Statement {
    sql!("UPDATE outbox SET due_at = ?2 WHERE id = ?1 AND error IS NOT NULL", id, now)
}

/// A guard that holds if the delivery has failed.
pub fn dismiss(id: Uuid) -> Statement {
    sql!("DELETE FROM outbox WHERE id = ?1 AND error IS NOT NULL", id)
}

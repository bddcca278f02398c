//! Runs on a schedule.

use superstep_workflow::{Map, Text};
use uuid::Uuid;

use crate::ownership::owned;
use crate::{Database, Json, Micros, Result, Statement, Visible};

row! {
    pub struct Cron in "crons" {
        pub id: Uuid,
        pub owner: Text,
        pub end_user: Text,
        pub workflow_id: Text,
        pub assistant_id: Text,
        pub thread_key: Option<i64>,
        pub thread_id: Option<Uuid>,
        pub schedule: Text,
        pub timezone: Option<Text>,
        pub enabled: bool,
        pub metadata: Json<Map>,
        /// The settings of its runs, as the client gave them.
        pub payload: Json<Map>,
        /// None once it is past its end.
        pub next_at: Option<Micros>,
        pub end_at: Option<Micros>,
        pub created_at: Micros,
        pub updated_at: Micros,
    }
}
owned!(Cron);

pub async fn get(database: &Database, id: Uuid) -> Result<Option<Cron>> {
    database.one(sql!(Cron::select("WHERE id = ?1"), id)).await
}

pub async fn list(database: &Database, visible: &Visible) -> Result<Vec<Cron>> {
    let mut query = sql!(Cron::select("WHERE 1 = 1"));
    visible.restrict(&mut query);
    database.all(query).await
}

pub async fn due(database: &Database, now: Micros) -> Result<Vec<Cron>> {
    database.few(sql!(Cron::select("WHERE enabled = 1 AND next_at <= ?1 ORDER BY next_at LIMIT 200"), now)).await
}

/// A guard that holds if the cron was last changed at `before`.
pub fn update(cron: &Cron, before: Micros) -> Statement {
    let Cron { id, schedule, timezone, enabled, metadata, payload, next_at, end_at, updated_at, .. } = cron;
    let update =
        "UPDATE crons SET schedule = ?3, timezone = ?4, enabled = ?5, metadata = ?6, payload = ?7, next_at = ?8,
                  end_at = ?9, updated_at = ?10 WHERE id = ?1 AND updated_at = ?2";
    sql!(update, id, before, schedule, timezone, enabled, metadata, payload, next_at, end_at, updated_at)
}

/// Moves on from the tick that `cron` is at, unless that has happened.
pub fn advance(cron: &Cron, next_at: Option<Micros>) -> Statement {
    sql!("UPDATE crons SET next_at = ?3 WHERE id = ?1 AND next_at = ?2", cron.id, cron.next_at, next_at)
}

pub fn delete(id: Uuid) -> Statement {
    sql!("DELETE FROM crons WHERE id = ?1", id)
}

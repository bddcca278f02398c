//! Deleting a workflow: it is withdrawn at once, and its id is freed when its threads are gone.

use superstep_workflow::Text;

use crate::settings::{self, Setting};
use crate::{Database, Micros, Owner, Result, Statement, Unit, items};

/// What a deletion takes along.
pub struct Usage {
    pub versions: i64,
    pub threads: i64,
    pub runs: i64,
    pub tokens: i64,
    pub crons: i64,
}

pub async fn usage(database: &Database, id: &str) -> Result<Usage> {
    let count = async |rows: &str| -> Result<i64> {
        let counted = database.all(sql!(format!("SELECT COUNT(*) FROM {rows} AND workflow_id = ?1"), id)).await?;
        Ok(counted.first().map_or(0, |&(count,)| count))
    };
    Ok(Usage {
        versions: count("workflow_versions WHERE version > 0").await?,
        threads: count("threads WHERE listed = 1").await?,
        runs: count("runs WHERE 1 = 1").await?,
        tokens: count("tokens WHERE parent_id IS NULL").await?,
        crons: count("crons WHERE 1 = 1").await?,
    })
}

fn delete_from<const N: usize>(tables: [&str; N], id: &str) -> [Statement; N] {
    tables.map(|table| sql!(format!("DELETE FROM {table} WHERE workflow_id = ?1"), id))
}

/// The texts of a workflow's versions and drafts.
pub async fn sources(database: &Database, id: &str) -> Result<Vec<(Vec<u8>,)>> {
    database.all(sql!("SELECT source FROM workflow_versions WHERE workflow_id = ?1", id)).await
}

fn retired_name(id: &str) -> String {
    format!("last version of {id}")
}

/// Keeps a later workflow of this id from using the version numbers up to `last`.
pub fn retire_versions(id: &str, last: i64) -> Statement {
    let mut upsert = Setting { name: retired_name(id), value: last.to_string() }.insert();
    upsert.push(" ON CONFLICT (name) DO UPDATE SET value = excluded.value", &[]);
    upsert
}

/// The last of the retired version numbers; 0 if there are none.
pub async fn last_retired(database: &Database, id: &str) -> Result<i64> {
    Ok(settings::get(database, &retired_name(id)).await?.and_then(|last| last.parse().ok()).unwrap_or(0))
}

/// Hides the workflow, and removes whatever could start a run of it.
pub fn withdraw(id: &str, now: Micros) -> Vec<Statement> {
    let hide = sql!("UPDATE workflows SET deleted_at = ?2 WHERE id = ?1", id, now);
    [hide].into_iter().chain(delete_from(["tokens", "shares", "crons"], id)).collect()
}

/// The workflows that are withdrawn and not yet removed, each with the time of its withdrawal.
pub async fn withdrawn(database: &Database) -> Result<Vec<(Text, Micros)>> {
    database.all(sql!("SELECT id, deleted_at FROM workflows WHERE deleted_at IS NOT NULL")).await
}

/// Removes all that is left but threads, unless that has happened.
pub fn remove(id: &str, withdrawn_at: Micros) -> Unit {
    let assistants = "SELECT id FROM assistants WHERE workflow_id = ?1";
    Unit::guarded(sql!("DELETE FROM workflows WHERE id = ?1 AND deleted_at = ?2", id, withdrawn_at))
        .and([sql!(format!("DELETE FROM assistant_versions WHERE assistant_id IN ({assistants})"), id)])
        .and(delete_from(["assistants", "tokens", "shares", "crons", "workflow_versions"], id))
        .and([items::delete_account(&Owner::workflow(id))])
}

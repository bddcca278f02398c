//! A workflow's runs, across its threads.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::runs::CallerKind;
use crate::{Database, Json, Micros, Owner, Result, Statement};

word! {
    /// A run's status as people think of it.
    pub enum Outcome {
        Pending = "pending",
        Running = "running",
        Success = "success",
        /// It ended at a question or a breakpoint.
        Waiting = "waiting",
        Error = "error",
        Cancelled = "cancelled",
    }
}

row! {
    pub struct Summary in "(
        SELECT id, thread_key, thread_id, workflow_id, workflow_version, assistant_id, status, paused, caller_kind,
        caller_name, created_at,
        (SELECT listed FROM threads WHERE key = thread_key) AS listed,
        CASE WHEN paused = 1 THEN 'waiting' WHEN status = 'interrupted' THEN 'cancelled' ELSE status END AS outcome,
        CASE WHEN status NOT IN ('pending', 'running') THEN updated_at - started_at END AS duration,
        CASE WHEN status = 'error' THEN ending END AS failure
        FROM runs) summaries" {
        pub id: Uuid,
        pub thread_id: Uuid,
        pub listed: bool,
        pub outcome: Outcome,
        /// 0 until it starts.
        pub workflow_version: i64,
        pub assistant_id: Text,
        pub caller_kind: CallerKind,
        pub caller_name: Json<Text>,
        pub created_at: Micros,
        pub duration: Option<Micros>,
        /// Its ending as JSON, if it failed.
        pub failure: Option<Text>,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub run_id: Option<Uuid>,
    pub outcome: Option<Outcome>,
    pub caller: Option<CallerKind>,
    pub since: Option<Micros>,
    pub until: Option<Micros>,
    /// The creation time and id of the last run of the page before.
    pub after: Option<(Micros, Uuid)>,
}

/// The runs of a workflow; with an owner, only those on that owner's threads.
pub struct Scope<'a> {
    pub workflow_id: &'a str,
    pub owner: Option<&'a Owner>,
}

impl Scope<'_> {
    fn restrict(&self, query: &mut Statement) {
        query.push(" WHERE workflow_id = ?", &[&self.workflow_id]);
        if let Some(owner) = self.owner {
            query.push(" AND EXISTS (SELECT 1 FROM threads WHERE key = thread_key AND owner = ?)", &[&owner.account]);
        }
    }
}

/// Newest first.
pub async fn page(database: &Database, scope: &Scope<'_>, filter: &Filter, limit: i64) -> Result<Vec<Summary>> {
    let mut query = sql!(Summary::select(""));
    scope.restrict(&mut query);
    // Spelled out, so that the partial indexes apply.
    let outcome = match filter.outcome {
        None => "",
        Some(Outcome::Pending) => " AND status = 'pending'",
        Some(Outcome::Running) => " AND status = 'running'",
        Some(Outcome::Success) => " AND status = 'success' AND paused = 0",
        Some(Outcome::Waiting) => " AND paused = 1",
        Some(Outcome::Error) => " AND status = 'error'",
        Some(Outcome::Cancelled) => " AND status = 'interrupted'",
    };
    query.push(outcome, &[]);
    filter.run_id.iter().for_each(|id| query.push(" AND id = ?", &[id]));
    filter.caller.iter().for_each(|kind| query.push(&format!(" AND caller_kind = '{}'", kind.as_str()), &[]));
    filter.since.iter().for_each(|time| query.push(" AND created_at >= ?", &[time]));
    filter.until.iter().for_each(|time| query.push(" AND created_at < ?", &[time]));
    if let Some((time, id)) = &filter.after {
        query.push(" AND created_at <= ? AND (created_at < ? OR id < ?)", &[time, time, id]);
    }
    query.push(&format!(" ORDER BY created_at DESC, id DESC LIMIT {limit}"), &[]);
    database.all(query).await
}

pub struct Bucket {
    pub start: Micros,
    pub runs: i64,
    pub failures: i64,
    /// Of the runs that have ended.
    pub mean_duration: Option<Micros>,
}

/// Of the `count` spans of `length` from `since` on, those in which a run was created.
pub async fn activity(
    database: &Database,
    scope: &Scope<'_>,
    since: Micros,
    length: Micros,
    count: i64,
) -> Result<Vec<Bucket>> {
    let mut query = sql!(
        "SELECT (created_at - ?1) / ?2, COUNT(*), COUNT(CASE WHEN status = 'error' THEN 1 END),
         CAST(AVG(CASE WHEN status NOT IN ('pending', 'running') THEN updated_at - started_at END) AS BIGINT) FROM runs",
        since,
        length
    );
    scope.restrict(&mut query);
    query.push(" AND created_at >= ? AND created_at < ? GROUP BY 1 ORDER BY 1", &[&since, &(since + length * count)]);
    let rows: Vec<(i64, i64, i64, Option<Micros>)> = database.all(query).await?;
    let bucket = |(index, runs, failures, mean_duration)| Bucket {
        start: since + index * length,
        runs,
        failures,
        mean_duration,
    };
    Ok(rows.into_iter().map(bucket).collect())
}

//! Runs. Their rows are written in units that their thread guards.

use superstep_workflow::{Map, Text};
use uuid::Uuid;

use crate::{Database, Json, Micros, Page, Result, Statement, Visible};

word! {
    pub enum Status {
        Pending = "pending",
        Running = "running",
        Success = "success",
        Error = "error",
        /// Cancelled.
        Interrupted = "interrupted",
        /// Clients may ask for it; no run has it, since a node's timeout is an error.
        Timeout = "timeout",
    }
}

word! {
    pub enum CallerKind {
        User = "user",
        Token = "token",
        EndUser = "end_user",
        Cron = "cron",
    }
}

row! {
    pub struct Run in "runs" {
        pub id: Uuid,
        pub thread_key: i64,
        pub thread_id: Uuid,
        pub workflow_id: Text,
        pub workflow_version: i64,
        pub assistant_id: Text,
        pub status: Status,
        /// Whether it ended at a question or a breakpoint.
        pub paused: bool,
        pub caller_kind: CallerKind,
        pub caller_name: Json<Text>,
        pub metadata: Json<Map>,
        /// What it is to do, as JSON.
        pub plan: Text,
        /// How it ended, as JSON.
        pub ending: Option<Text>,
        /// A hash of its caller and its `Idempotency-Key`.
        pub idempotency: Option<Vec<u8>>,
        /// The server whose lease covers it.
        pub server_id: Option<Uuid>,
        pub attempt: i64,
        /// The positions of its first and last event in the thread's journal.
        pub first_seq: Option<i64>,
        pub last_seq: Option<i64>,
        pub input_tokens: i64,
        pub output_tokens: i64,
        pub created_at: Micros,
        pub due_at: Micros,
        pub started_at: Option<Micros>,
        pub updated_at: Micros,
    }
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

impl Run {
    pub fn update(&self) -> Statement {
        sql!(
            "UPDATE runs SET workflow_version = ?2, status = ?3, paused = ?4, ending = ?5, server_id = ?6, attempt = ?7,
             first_seq = ?8, last_seq = ?9, input_tokens = ?10, output_tokens = ?11, started_at = ?12, updated_at = ?13
             WHERE id = ?1",
            self.id,
            self.workflow_version,
            self.status,
            self.paused,
            self.ending,
            self.server_id,
            self.attempt,
            self.first_seq,
            self.last_seq,
            self.input_tokens,
            self.output_tokens,
            self.started_at,
            self.updated_at,
        )
    }
}

pub async fn get(database: &Database, id: Uuid) -> Result<Option<Run>> {
    database.one(sql!(Run::select("WHERE id = ?1"), id)).await
}

pub async fn by_idempotency(database: &Database, hash: &[u8]) -> Result<Option<Run>> {
    database.one(sql!(Run::select("WHERE idempotency = ?1"), hash)).await
}

/// Newest first.
pub async fn of_thread(database: &Database, thread_key: i64, status: Option<Status>, page: Page) -> Result<Vec<Run>> {
    let mut query = sql!(Run::select("WHERE thread_key = ?1"), thread_key);
    status.iter().for_each(|status| query.push(" AND status = ?", &[status]));
    query.push(" ORDER BY created_at DESC, id DESC", &[]);
    database.all(query.paged(page)).await
}

/// The ids of a thread's open runs, newest first.
pub async fn open_on(database: &Database, thread_key: i64) -> Result<Vec<Uuid>> {
    let query =
        "SELECT id FROM runs WHERE thread_key = ?1 AND status IN ('pending', 'running') ORDER BY created_at DESC";
    Ok(database.all(sql!(query, thread_key)).await?.into_iter().map(|(id,)| id).collect())
}

/// The threads and ids of the visible runs with an open status, newest first.
pub async fn with_status(database: &Database, status: Status, visible: &Visible) -> Result<Vec<(Uuid, Uuid)>> {
    let status = status.as_str();
    let mut query = sql!(format!(
        "SELECT thread_id, id FROM runs WHERE status = '{status}' AND thread_key IN (SELECT key FROM threads WHERE open_runs > 0"
    ));
    visible.restrict(&mut query);
    query.push(") ORDER BY created_at DESC", &[]);
    database.all(query).await
}

/// The oldest pending run of a thread that is due.
pub async fn next_due(database: &Database, thread_key: i64, now: Micros) -> Result<Option<Run>> {
    let due = "WHERE thread_key = ?1 AND status = 'pending' AND due_at <= ?2 ORDER BY created_at, id LIMIT 1";
    database.one(sql!(Run::select(due), thread_key, now)).await
}

/// Where the thread's latest run to have started begins in its journal.
pub async fn latest_start(database: &Database, thread_key: i64) -> Result<Option<i64>> {
    let query =
        "SELECT first_seq FROM runs WHERE thread_key = ?1 AND first_seq IS NOT NULL ORDER BY created_at DESC LIMIT 1";
    Ok(database.one(sql!(query, thread_key)).await?.map(|(seq,)| seq))
}

/// The workflows and ids of free threads that have a run due: of each workflow, those that have waited longest.
pub async fn threads_with_due_runs(database: &Database, now: Micros) -> Result<Vec<(Text, Uuid)>> {
    let query = "SELECT workflow_id, thread_id FROM (
                     SELECT workflow_id, thread_id, ROW_NUMBER() OVER (PARTITION BY workflow_id ORDER BY due_at) AS place
                     FROM runs WHERE status = 'pending' AND due_at <= ?1
                     AND (SELECT active_run FROM threads WHERE key = thread_key) IS NULL
                 ) due WHERE place <= 2000 ORDER BY place";
    database.all(sql!(query, now)).await
}

/// The workflows, threads, ids and servers of the running runs that are `server`'s or whose server has no lease.
pub async fn running_unless_leased_elsewhere(
    database: &Database,
    server: Uuid,
    now: Micros,
) -> Result<Vec<(Text, Uuid, Uuid, Uuid)>> {
    let query = "SELECT workflow_id, thread_id, id, server_id FROM runs WHERE status = 'running'
                 AND server_id NOT IN (SELECT id FROM servers WHERE id <> ?1 AND expires_at > ?2)";
    database.all(sql!(query, server, now)).await
}

/// Statements that delete some of a workflow's runs that ended before `time`.
pub async fn forget_ended(database: &Database, workflow_id: &str, time: Micros) -> Result<Vec<Statement>> {
    let old = "SELECT id FROM runs WHERE workflow_id = ?1 AND created_at < ?2 AND updated_at < ?2
               AND status NOT IN ('pending', 'running') LIMIT 500";
    Ok(database.all(sql!(old, workflow_id, time)).await?.into_iter().map(|(id,)| delete(id)).collect())
}

pub fn delete(id: Uuid) -> Statement {
    sql!("DELETE FROM runs WHERE id = ?1", id)
}

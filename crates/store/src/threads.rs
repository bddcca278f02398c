//! Threads. Every write to a thread's runs or journal is guarded by its row, which so decides all races.

use superstep_workflow::{Failure, Map, Text};
use uuid::Uuid;

use crate::ownership::owned;
use crate::thread_search::labels;
use crate::{Database, Json, Micros, Result, Statement, Unit};

word! {
    pub enum Status {
        /// Never stored: a thread is busy while it has open runs.
        Busy = "busy",
        Error = "error",
        Idle = "idle",
        Interrupted = "interrupted",
    }
}

row! {
    pub struct Thread in "threads" {
        pub key: i64,
        pub id: Uuid,
        pub owner: Text,
        pub end_user: Text,
        /// False for the thread of a run that was started without one.
        pub listed: bool,
        pub workflow_id: Option<Text>,
        pub assistant_id: Option<Text>,
        pub metadata: Json<Map>,
        pub status: Status,
        pub error: Option<Json<Failure>>,
        /// How many of its runs are pending or running.
        pub open_runs: i64,
        pub active_run: Option<Uuid>,
        /// The position of its journal's last event; 0 before the first. It fences the run that is executing.
        pub seq: i64,
        /// Rises with every write.
        pub revision: i64,
        /// How long after its last change it expires.
        pub ttl: Option<Micros>,
        /// On expiry it keeps its latest checkpoint, instead of being deleted.
        pub ttl_keeps_latest: bool,
        pub expires_at: Option<Micros>,
        pub created_at: Micros,
        pub updated_at: Micros,
    }
}
owned!(Thread);

impl Thread {
    pub fn shown_status(&self) -> Status {
        if self.open_runs > 0 { Status::Busy } else { self.status }
    }

    /// Whether it has met a run or a state update, and so belongs to its workflow.
    pub fn is_bound(&self) -> bool {
        self.seq > 0 || self.open_runs > 0
    }

    pub fn touch(&mut self, now: Micros) {
        (self.updated_at, self.expires_at) = (now, self.ttl.map(|ttl| now + ttl));
    }

    /// A unit that holds unless the id is taken.
    pub fn create(&self) -> Unit {
        Unit::guarded(self.insert_if_new()).and(self.add_labels())
    }

    /// A unit that holds if nothing has written to the thread since it was read.
    pub fn save(&self) -> Unit {
        Unit::guarded(sql!(
            "UPDATE threads SET revision = revision + 1, workflow_id = ?3, assistant_id = ?4, metadata = ?5, status = ?6,
             error = ?7, open_runs = ?8, active_run = ?9, seq = ?10, ttl = ?11, ttl_keeps_latest = ?12, expires_at = ?13,
             updated_at = ?14 WHERE key = ?1 AND revision = ?2",
            self.key,
            self.revision,
            self.workflow_id,
            self.assistant_id,
            self.metadata,
            self.status,
            self.error,
            self.open_runs,
            self.active_run,
            self.seq,
            self.ttl,
            self.ttl_keeps_latest,
            self.expires_at,
            self.updated_at,
        ))
    }

    /// For the executing run: a unit that holds if the journal still ends at `from`.
    pub fn advance(&self, from: i64) -> Unit {
        let advance = "UPDATE threads SET revision = revision + 1, seq = ?3 WHERE key = ?1 AND seq = ?2";
        Unit::guarded(sql!(advance, self.key, from, self.seq))
    }

    /// As [`Self::advance`], for the run's last commit.
    pub fn settle(&self, from: i64) -> Unit {
        let settle = "UPDATE threads SET revision = revision + 1, seq = ?3, status = ?4, error = ?5, updated_at = ?6,
                      expires_at = ttl + ?6, open_runs = open_runs - 1, active_run = NULL WHERE key = ?1 AND seq = ?2";
        Unit::guarded(sql!(settle, self.key, from, self.seq, self.status, self.error, self.updated_at))
    }

    /// To follow a change of the metadata.
    pub fn relabel(&self) -> impl Iterator<Item = Statement> {
        [sql!("DELETE FROM thread_labels WHERE thread_key = ?1", self.key)].into_iter().chain(self.add_labels())
    }

    fn add_labels(&self) -> impl Iterator<Item = Statement> {
        let insert = "INSERT INTO thread_labels (label, thread_key) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
        labels(&self.metadata).into_iter().map(move |label| sql!(insert, label, self.key))
    }

    /// Removes the thread and all that hangs on it, if nothing has written to it since it was read.
    pub fn delete(&self) -> Unit {
        let tables = ["thread_labels", "journal", "runs", "crons", "outbox", "questions", "approvers"];
        Unit::guarded(sql!("DELETE FROM threads WHERE key = ?1 AND revision = ?2", self.key, self.revision))
            .and(tables.map(|table| sql!(format!("DELETE FROM {table} WHERE thread_key = ?1"), self.key)))
    }
}

pub async fn get(database: &Database, id: Uuid) -> Result<Option<Thread>> {
    database.one(sql!(Thread::select("WHERE id = ?1"), id)).await
}

/// Some of the threads whose time is up and that no run is using.
pub async fn expired(database: &Database, now: Micros) -> Result<Vec<Uuid>> {
    let query = "SELECT id FROM threads WHERE expires_at <= ?1 AND open_runs = 0 ORDER BY expires_at LIMIT 200";
    Ok(database.few(sql!(query, now)).await?.into_iter().map(|(id,)| id).collect())
}

/// Some of a workflow's unlisted threads that have nothing left to do and last changed before `time`.
pub async fn unlisted_and_done(database: &Database, workflow_id: &str, time: Micros) -> Result<Vec<Uuid>> {
    let query = "SELECT id FROM threads WHERE workflow_id = ?1 AND updated_at < ?2
                 AND listed = 0 AND open_runs = 0 AND status <> 'interrupted' LIMIT 500";
    Ok(database.all(sql!(query, workflow_id, time)).await?.into_iter().map(|(id,)| id).collect())
}

//! Finding threads.

use sha2::{Digest, Sha256};
use superstep_workflow::{Map, Text, Value};
use uuid::Uuid;

use crate::threads::{Status, Thread};
use crate::{Database, Page, Result, Statement, Visible};

const COMMON: i64 = 3000;

#[derive(Clone, Debug)]
pub struct Filter {
    pub visible: Visible,
    /// Whether to include the threads of runs that were started without one.
    pub unlisted: bool,
    pub ids: Option<Vec<Uuid>>,
    pub workflow_id: Option<Text>,
    pub assistant_id: Option<Text>,
    pub metadata: Map,
    pub status: Option<Status>,
}

word! {
    pub enum SortBy {
        ThreadId = "thread_id",
        Status = "status",
        CreatedAt = "created_at",
        UpdatedAt = "updated_at",
        StateUpdatedAt = "state_updated_at",
    }
}

impl Filter {
    pub fn new(visible: Visible) -> Self {
        let metadata = Map::default();
        Self { visible, unlisted: false, ids: None, workflow_id: None, assistant_id: None, metadata, status: None }
    }

    /// With `whole`, for a query that reads all that match; otherwise for one that stops after a page.
    async fn query(&self, database: &Database, select: String, whole: bool) -> Result<Statement> {
        let mut query = sql!(select);
        query.push(if self.unlisted { " WHERE 1 = 1" } else { " WHERE listed = 1" }, &[]);
        self.visible.restrict(&mut query);
        if let Some(ids) = &self.ids {
            query.push(" AND id IN ", &[]);
            query.push_list(ids);
        }
        self.workflow_id.iter().for_each(|id| query.push(" AND workflow_id = ?", &[id]));
        self.assistant_id.iter().for_each(|id| query.push(" AND assistant_id = ?", &[id]));
        // SQLite cannot tell a rare label from a common one. The rarest leads, unless so many threads have it that
        // walking them in order fills a page sooner.
        let labels = by_rarity(database, labels(&self.metadata)).await?;
        for (place, (threads, label)) in labels.iter().enumerate() {
            let condition = match place == 0 && (whole || *threads < COMMON) {
                true => " AND key IN (SELECT thread_key FROM thread_labels WHERE label = ?)",
                false => " AND EXISTS (SELECT 1 FROM thread_labels WHERE label = ? AND thread_key = key)",
            };
            query.push(condition, &[label]);
        }
        // Spelled out, so that the partial indexes apply.
        let status = match self.status {
            None => "",
            Some(Status::Busy) => " AND open_runs > 0",
            Some(Status::Idle) => " AND open_runs = 0 AND status = 'idle'",
            Some(Status::Error) => " AND open_runs = 0 AND status <> 'idle' AND status = 'error'",
            Some(Status::Interrupted) => " AND open_runs = 0 AND status <> 'idle' AND status = 'interrupted'",
        };
        query.push(status, &[]);
        Ok(query)
    }
}

/// The labels with how many threads have each, counted up to [`COMMON`], the rarest first.
async fn by_rarity(database: &Database, labels: Vec<i64>) -> Result<Vec<(i64, i64)>> {
    let mut counted = Vec::new();
    for label in labels {
        let count = "SELECT COUNT(*) FROM (SELECT 1 FROM thread_labels WHERE label = ?1 LIMIT ?2) labelled";
        counted.push((database.one(sql!(count, label, COMMON)).await?.map_or(0, |(threads,)| threads), label));
    }
    counted.sort_unstable();
    Ok(counted)
}

pub async fn search(
    database: &Database,
    filter: &Filter,
    by: SortBy,
    ascending: bool,
    page: Page,
) -> Result<Vec<Thread>> {
    let column = match by {
        SortBy::ThreadId => "id",
        SortBy::Status => "CASE WHEN open_runs > 0 THEN 'busy' ELSE status END",
        SortBy::CreatedAt => "key",
        SortBy::UpdatedAt => "updated_at",
        SortBy::StateUpdatedAt => "CASE WHEN seq > 0 THEN seq ELSE created_at END",
    };
    let direction = if ascending { "ASC" } else { "DESC" };
    let mut query = filter.query(database, Thread::select(""), false).await?;
    query.push(&format!(" ORDER BY {column} {direction}, key {direction}"), &[]);
    database.all(query.paged(page)).await
}

pub async fn count(database: &Database, filter: &Filter) -> Result<i64> {
    let query = filter.query(database, "SELECT COUNT(*) FROM threads".into(), true).await?;
    Ok(database.all(query).await?.pop().map_or(0, |(count,)| count))
}

/// A hash for each path in `metadata` with its value. One object includes another if it has all of its labels.
pub fn labels(metadata: &Map) -> Vec<i64> {
    let mut labels = Vec::new();
    add_labels(metadata, &Sha256::new(), &mut labels);
    labels
}

fn add_labels(object: &Map, path: &Sha256, labels: &mut Vec<i64>) {
    for (key, value) in object.iter() {
        let path = path.clone().chain_update(Value::from(key.clone()).to_string());
        let leaf = match value {
            Value::Map(inner) => {
                add_labels(inner, &path, labels);
                "{}".into()
            }
            // So that 1 and 1.0 are the same.
            Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
            other => {
                let mut json = other.to_json();
                json.sort_all_objects();
                json.to_string()
            }
        };
        let hash = path.chain_update(":").chain_update(leaf).finalize();
        labels.push(i64::from_be_bytes(*hash.first_chunk().expect("32 bytes")));
    }
}

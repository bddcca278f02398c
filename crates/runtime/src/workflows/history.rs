//! A workflow's runs: all of them for its editors, and their own for others.

use superstep_engine::Ending;
use superstep_store::Micros;
use superstep_store::run_history::{self, Bucket, Filter, Scope, Summary};

use crate::{Caller, Error, Result, Right, Runtime, clock};

const MOST_BUCKETS: i64 = 200;
const LONGEST_BUCKET_SECONDS: i64 = 366 * 86_400;

pub struct PastRun {
    pub summary: Summary,
    /// For one that has not started, the version that it would run now.
    pub version: i64,
    pub error: Option<String>,
}

fn scope<'a>(caller: &'a Caller, workflow_id: &'a str) -> Scope<'a> {
    Scope { workflow_id, owner: (!caller.may_edit(workflow_id)).then_some(&caller.owner) }
}

impl Runtime {
    /// Newest first.
    pub async fn run_history(&self, caller: &Caller, id: &str, filter: &Filter, limit: i64) -> Result<Vec<PastRun>> {
        let latest = self.workflow(caller, id, Right::View).await?.row.version;
        let past_run = |summary: Summary| {
            let pinned = || summary.assistant_id.split_once('@')?.1.parse().ok();
            let version = Some(summary.workflow_version).filter(|version| *version != 0).or_else(pinned);
            let error = match summary.failure.as_deref().map(serde_json::from_str) {
                Some(Ok(Ending::Failed(failure))) => Some(format!("{}: {}", failure.kind, failure.message)),
                _ => None,
            };
            PastRun { version: version.unwrap_or(latest), error, summary }
        };
        let page = run_history::page(&self.database, &scope(caller, id), filter, limit).await?;
        Ok(page.into_iter().map(past_run).collect())
    }

    pub async fn activity(&self, caller: &Caller, id: &str, since: Micros, bucket_seconds: i64) -> Result<Vec<Bucket>> {
        self.workflow(caller, id, Right::View).await?;
        if !(1..=LONGEST_BUCKET_SECONDS).contains(&bucket_seconds) {
            return Err(Error::invalid(format!("`bucket_seconds` must be from 1 to {LONGEST_BUCKET_SECONDS}")));
        }
        let length = bucket_seconds * clock::SECOND;
        if since + length * MOST_BUCKETS < clock::now() {
            return Err(Error::invalid(format!("there may be at most {MOST_BUCKETS} buckets from `since` until now")));
        }
        Ok(run_history::activity(&self.database, &scope(caller, id), since, length, MOST_BUCKETS).await?)
    }
}

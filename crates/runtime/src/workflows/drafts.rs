//! Drafts: unlisted versions with negative numbers, which editors run as the assistant `ID@VERSION`.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use superstep_store::workflows::{self, Version};
use superstep_workflow::{Program, Versions};

use super::editing::version_by;
use crate::{Caller, Code, Entry, Error, Result, Right, Runtime, TestResult, run_tests};

/// How many of an author's drafts of one workflow are kept without having been used.
const UNUSED_DRAFTS: i64 = 10;

/// It has 52 bits, so that JavaScript reads it exactly.
fn number_of(source: &str) -> i64 {
    -1 - (u64::from_be_bytes(*Sha256::digest(source).first_chunk().expect("32 bytes")) >> 12) as i64
}

impl Runtime {
    /// Gives its version, which is the same for the same text.
    pub async fn create_draft(&self, caller: &Caller, id: &str, source: &str) -> Result<i64> {
        loop {
            let catalog = self.refresh().await?;
            let id = &catalog.workflow(caller, id, Right::Edit)?.row.id;
            catalog.valid(caller, Some(id), source).await?;
            let draft = Version { disposable: true, ..version_by(caller, id, number_of(source), source) };
            if self.database.commit(catalog.if_current().and(workflows::save_draft(&draft, UNUSED_DRAFTS))).await? {
                return Ok(draft.version);
            }
        }
    }

    /// Runs the `tests` in a text, with the saved versions of its sub-workflows.
    pub async fn test_draft(&self, caller: &Caller, id: &str, source: &str) -> Result<Vec<TestResult>> {
        Ok(run_tests(&self.outside, &*self.link_draft(caller, id, Right::Edit, source).await?).await)
    }

    /// A text of workflow `id`, linked with the saved versions of its sub-workflows.
    pub async fn link_draft(&self, caller: &Caller, id: &str, needed: Right, source: &str) -> Result<Arc<Program>> {
        let catalog = self.refresh().await?;
        catalog.workflow(caller, id, needed)?;
        let draft = catalog.valid(caller, Some(id), source).await?;
        let saved = |id: &str| catalog.get(id).map(|entry| (entry.workflow.clone(), entry.row.version));
        let program = Program::link(id, &|called| if called == id { Some((draft.clone(), 0)) } else { saved(called) });
        program.map_err(|cause| Error::new(Code::WorkflowInvalid, cause))
    }

    /// Readies a version of `latest` for an editor to run. A draft is kept from now on, since checkpoints may name it.
    pub(crate) async fn pin(&self, caller: &Caller, latest: &Entry, version: i64) -> Result<Arc<Versions>> {
        let id = &latest.row.id;
        if version < 0 {
            self.database.write([workflows::keep_draft(id, version)]).await?;
        }
        let pinned = Arc::new(Versions::from([(id.clone(), version)]));
        self.require_pinned_calls(caller, latest, &*self.program(id, &pinned).await?).await?;
        Ok(pinned)
    }
}

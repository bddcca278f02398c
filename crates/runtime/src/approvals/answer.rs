//! An answer from the inbox, a channel or a deadline is a run on the question's thread.

use std::sync::Arc;

use superstep_engine::{Answer, Command, Opening, Options};
use superstep_store::questions::{self, Question, Via};
use superstep_store::runs::{self, Run};
use superstep_workflow::format::MultitaskStrategy;

use super::inbox::not_found;
use super::record::already_decided;
use crate::{Caller, Code, Error, NewRun, Plan, Result, Resume, RunSettings, Runtime, StreamSettings, Target};

const COMMENT_CHARS: usize = 10_000;
/// Whoever joins the run later did not get to choose.
const STREAM_MODES: [&str; 4] = ["values", "updates", "messages-tuple", "custom"];

impl Runtime {
    /// Resolves once the answer is stored, with the question as it is then and the run that goes on.
    pub async fn answer_question(
        self: &Arc<Self>,
        caller: &Caller,
        id: &str,
        answer: Answer,
        via: Via,
    ) -> Result<(Question, Run)> {
        let question = self.question(caller, id).await?;
        if !question.is_open() {
            return Err(already_decided(&question));
        } else if answer.value.is_null() {
            return Err(Error::invalid("`answer` is missing; give text, `true`, `false` or an object"));
        } else if answer.comment.as_ref().is_some_and(|comment| comment.chars().count() > COMMENT_CHARS) {
            return Err(Error::invalid(format!("a comment has at most {COMMENT_CHARS} characters")));
        }
        let run = self.resume(caller, &question, answer, via).await?;
        Ok((questions::get(&self.database, question.id).await?.unwrap_or(question), run))
    }

    /// Starts the run, which keeps the assistant, the metadata, the limits and the webhook of the one that asked.
    pub(super) async fn resume(
        self: &Arc<Self>,
        caller: &Caller,
        question: &Question,
        answer: Answer,
        via: Via,
    ) -> Result<Run> {
        let (caller, id) = (caller.for_one_answer(), question.id.simple().to_string());
        let asking = runs::get(&self.database, question.run_id.unwrap_or_default()).await?;
        let earlier = asking.as_ref().map(Plan::of).transpose()?.map(|plan| plan.settings).unwrap_or_default();
        let mut assistant = question.workflow_id.clone();
        if let Some(run) = &asking
            && self.assistant(&caller, &run.assistant_id).await.is_ok_and(|found| found.settings.graph_id == assistant)
        {
            assistant = run.assistant_id.clone();
        }
        let new = NewRun {
            resume: Some(Resume::ById(vec![(id.as_str().into(), answer)])),
            strategy: Some(MultitaskStrategy::Enqueue),
            metadata: asking.map(|run| run.metadata.0).unwrap_or_default(),
            settings: RunSettings {
                via: Some(via),
                repeats_decision: !question.is_open(),
                options: Options { recursion_limit: earlier.options.recursion_limit, ..Options::default() },
                stream: StreamSettings { modes: STREAM_MODES.map(Into::into).into(), subgraphs: true, resumable: true },
                webhook: earlier.webhook.filter(|url| self.outside.check_url(url).is_ok()),
                max_concurrency: earlier.max_concurrency,
                ..RunSettings::default()
            },
            ..NewRun::new(assistant, Target::Existing(question.thread_id), Opening::Command(Command::default()))
        };
        match self.start_run(&caller, new).await {
            Err(error) if matches!(error.code, Code::ApprovalAlreadyDecided | Code::ThreadNotFound) => {
                let closed = questions::get(&self.database, question.id).await?;
                Err(closed.as_ref().map_or_else(|| not_found(&id), already_decided))
            }
            started => started.inspect(|_| self.outbox_filled.notify_one()),
        }
    }
}

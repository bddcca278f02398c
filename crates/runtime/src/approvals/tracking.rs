//! Keeping the rows of questions in step with a thread's journal.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use superstep_engine::{AskedQuestion, Event, Kind, Seq, TaskEvent, Timeline};
use superstep_store::questions::{self, Question, Stage};
use superstep_store::threads::{Status, Thread};
use superstep_store::{Json, Statement, Unit};
use superstep_workflow::Text;
use uuid::Uuid;

use super::record::WITHDRAWN;
use super::{deadlines, outgoing};
use crate::threads::identity;
use crate::{Result, Runtime, clock};

/// The checkpoint, the task and the key that a question's id is made from.
type Place = (Seq, u32, Text);

/// The questions that were open on a thread at its last commit.
#[derive(Default)]
pub(crate) struct OpenQuestions {
    open: Vec<AskedQuestion>,
    /// Whether the last change may have filled the outbox.
    pub(crate) has_channels: bool,
}

fn place(asked: &AskedQuestion) -> Place {
    (asked.at.seq, asked.task, asked.question.key.clone())
}

/// A copy of the thread has the same questions under ids of its own.
fn id_of(thread: &Thread, asked: &AskedQuestion) -> Uuid {
    asked.id_on(identity(thread))
}

impl OpenQuestions {
    pub(crate) fn of(timeline: &Timeline) -> Self {
        Self { open: timeline.open_questions(), has_channels: false }
    }

    /// As [`Self::change_to`], for a run's `events`. It costs nothing while the run has no questions.
    pub(crate) fn follow(
        &mut self,
        thread: &Thread,
        timeline: &Timeline,
        events: &[Event],
        held: bool,
    ) -> Vec<Statement> {
        let asks = |event: &Event| matches!(event.kind, Kind::Task(_, TaskEvent::Asked(_)));
        self.has_channels = false;
        if self.open.is_empty() && !events.iter().any(asks) {
            return Vec::new();
        }
        let answered = events.iter().filter_map(|event| match (&event.at, &event.kind) {
            (Some(at), Kind::Task(task, TaskEvent::Answered(key, _))) => Some((at.seq, *task, key.clone())),
            _ => None,
        });
        // Their rows were closed when the run was admitted.
        let answered: HashSet<Place> = answered.collect();
        let answered: Vec<_> = self.open.extract_if(.., |asked| answered.contains(&place(asked))).collect();
        let mut statements = self.change_to(thread, timeline);
        self.has_channels |= answered.iter().any(|asked| !asked.question.policy.channels.is_empty());
        statements.extend(answered.iter().filter(|_| held).map(|asked| questions::release(id_of(thread, asked))));
        statements
    }

    /// The statements that make the thread's open questions those of `timeline`, and tell their channels.
    pub(crate) fn change_to(&mut self, thread: &Thread, timeline: &Timeline) -> Vec<Statement> {
        let before = std::mem::replace(&mut self.open, timeline.open_questions());
        let mut before: HashMap<_, _> = before.iter().map(|asked| (place(asked), asked)).collect();
        let mut statements = Vec::new();
        for asked in &self.open {
            match before.remove(&place(asked)) {
                None => {
                    self.has_channels |= !asked.question.policy.channels.is_empty();
                    statements.extend(ask(row(thread, asked)));
                }
                Some(old) if Arc::ptr_eq(&old.question, &asked.question) => {}
                Some(_) => statements.push(questions::reword(id_of(thread, asked), &asked.question.value)),
            }
        }
        for gone in before.into_values().map(|asked| row(thread, asked)) {
            self.has_channels |= !gone.policy.channels.is_empty();
            statements.extend(gone.withdraw().chain(outgoing::closing(&gone, || WITHDRAWN.into())));
        }
        statements
    }
}

fn row(thread: &Thread, asked: &AskedQuestion) -> Question {
    Question {
        id: id_of(thread, asked),
        thread_key: thread.key,
        thread_id: thread.id,
        owner: thread.owner.clone(),
        workflow_id: thread.workflow_id.clone().unwrap_or_default(),
        run_id: asked.at.origin.run_id,
        node: asked.at.task(asked.task).node.clone(),
        value: Json(asked.question.value.clone()),
        policy: Json(asked.question.policy.clone()),
        stage: Stage::Open,
        position: clock::position(),
        escalated: false,
        withdrawn: false,
        decision: None,
        held_by: None,
        asked_at: 0,
        due_at: None,
    }
}

/// Opens the question, or opens it again, as of now.
pub(super) fn ask(question: Question) -> Vec<Statement> {
    let stage = if question.policy.approvers.is_empty() { Stage::Open } else { Stage::Reserved };
    let (escalated, withdrawn, decision, held_by) = Default::default();
    let (position, asked_at) = (clock::position(), clock::now());
    let mut question = Question { stage, position, asked_at, escalated, withdrawn, decision, held_by, ..question };
    question.due_at = deadlines::next_after(&question, asked_at);
    let mut statements = question.save();
    statements.extend(outgoing::notices(&question, outgoing::Occasion::Asked));
    statements
}

impl Runtime {
    /// The unit that deletes a thread which no run is using, and withdraws its questions from their channels.
    pub(crate) async fn deletion_of(&self, thread: &Thread) -> Result<Unit> {
        if thread.status == Status::Idle {
            return Ok(thread.delete());
        }
        let open = questions::open_on(&self.database, thread.key).await?;
        Ok(thread.delete().and(open.iter().filter_map(|question| outgoing::closing(question, || WITHDRAWN.into()))))
    }
}

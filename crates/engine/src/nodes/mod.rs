//! What each type of node does.

mod agent;
mod attempts;
mod model;
mod outside;
mod settings;
mod subworkflow;

use futures::FutureExt;
use futures::future::BoxFuture;
use superstep_workflow::format::{Action, Human, Node, Wait};
use superstep_workflow::template::Scope;
use superstep_workflow::{Failure, Text, Value, map};

use crate::approves;
use crate::task::{Stop, TaskRun};

const LONGEST_WAIT_SECONDS: f64 = 100.0 * 365.0 * 86_400.0;

#[derive(Default)]
pub(crate) struct Produced {
    pub(crate) result: Value,
    /// What the node writes of its own accord.
    pub(crate) writes: Vec<(Text, Value)>,
}

impl From<Value> for Produced {
    fn from(result: Value) -> Self {
        Self { result, writes: Vec::new() }
    }
}

impl TaskRun<'_> {
    /// Runs `node`: the task's own, with an empty `key`, or a tool's.
    pub(crate) fn perform<'a>(
        &'a self,
        node: &'a Node,
        scope: &'a Scope,
        key: &'a str,
    ) -> BoxFuture<'a, Result<Produced, Stop>> {
        match &node.action {
            Action::Set => async { Ok(Produced::default()) }.boxed(),
            Action::Fail(fail) => {
                async { Err(Failure::new("WorkflowError", fail.message.render(scope)?.to_text()).into()) }.boxed()
            }
            Action::Human(human) => async { self.human(human, scope, key).map(Produced::from) }.boxed(),
            Action::Wait(wait) => self.within(node.timeout_seconds, self.wait(wait, scope, key)).boxed(),
            Action::Workflow(call) => {
                self.attempts(node, false, move || self.subworkflow(node, call, scope, key)).boxed()
            }
            Action::Llm(llm) => self.llm(node, llm, scope, key).boxed(),
            Action::Agent(agent) => self.within(node.timeout_seconds, self.agent(node, agent, scope, key)).boxed(),
            Action::Http(_) | Action::Code(_) | Action::Mcp(_) | Action::Store(_) | Action::Email(_) => {
                self.outside(node, scope, key).boxed()
            }
        }
    }

    /// What the node would have produced with this result.
    pub(crate) fn mocked(&self, node: &Node, result: Value) -> Result<Produced, Stop> {
        Ok(match (&node.action, node.model()) {
            (Action::Code(_), _) => self.code_result(node, result, "")?,
            (Action::Workflow(_), _) => self.mocked_subworkflow(node, result)?,
            (_, Some(llm)) => model::mocked(llm, result),
            _ => result.into(),
        })
    }

    fn human(&self, human: &Human, scope: &Scope, key: &str) -> Result<Value, Stop> {
        let node = self.at.task(self.task).node.clone();
        let mut value = map! { "node" => node, "question" => human.question.render(scope)?.to_text() };
        for (name, template) in [("details", &human.details), ("choices", &human.choices)] {
            if let Some(template) = template {
                value.insert(name, template.render(scope)?);
            }
        }
        human.form.iter().for_each(|form| value.insert("form", Value::of(form)));
        let (_, answer) = self.ask(key, value.into(), &human.policy)?;
        let result = map! {
            "answer" => answer.value.clone(),
            "approved" => approves(&answer.value),
            "comment" => answer.comment.clone(),
            "by" => answer.by.clone(),
            "expired" => answer.expired,
        };
        Ok(result.into())
    }

    async fn wait(&self, wait: &Wait, scope: &Scope, key: &str) -> Result<Produced, Stop> {
        let seconds = settings::number("seconds", &wait.seconds, scope)?;
        if !(0.0..=LONGEST_WAIT_SECONDS).contains(&seconds) {
            return Err(settings::invalid(format!("`seconds` must be from 0 to 100 years, not {seconds}")).into());
        }
        if seconds > 0.0 {
            let until = self.once(&format!("{key}until"), async { Ok(self.after(seconds).into()) }).await?;
            self.execution.host.rest_until(until.as_i64().unwrap_or_default()).await;
        }
        Ok(Produced::default())
    }
}

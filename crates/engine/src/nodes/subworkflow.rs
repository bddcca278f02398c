//! The `workflow` node: another workflow as a subgraph.

use std::sync::Arc;

use superstep_workflow::format::{Node, Reducer, Subworkflow};
use superstep_workflow::template::{Scope, Variable};
use superstep_workflow::{Failure, Map, Text, Value};

use super::{Produced, settings};
use crate::begin::{input_changes, input_checkpoint, take_input};
use crate::change::sum;
use crate::task::{Stop, TaskRun};
use crate::{Changes, Checkpoint, Ending, Saved, messages};

impl TaskRun<'_> {
    pub(super) async fn subworkflow(
        &self,
        node: &Node,
        call: &Subworkflow,
        scope: &Scope,
        key: &str,
    ) -> Result<Produced, Stop> {
        let child = self.program.child(&call.workflow);
        let input = self.child_input(call, scope, key)?;
        let (at, began_at) = self.enter(call, key, &input)?;
        match self.execution.run_graph(child, at, began_at).await {
            (Ending::Failed(failure), _) => Err(Failure { passing: None, ..failure }.into()),
            (Ending::Completed, last) => {
                // In the order of declaration, as LangGraph has it: a model may read this as text.
                let output = last.output();
                let declared = child.workflow.state.keys();
                let ordered = declared.filter_map(|name| Some((name.clone(), output.get(name)?.clone())));
                Ok(self.hand_up(node, &input, ordered.collect())?)
            }
            _ => Err(Stop::Waiting),
        }
    }

    pub(super) fn mocked_subworkflow(&self, node: &Node, output: Value) -> Result<Produced, Failure> {
        self.hand_up(node, &Changes::default(), output.as_map().cloned().unwrap_or_default())
    }

    /// The child's first writes. They come out the same every time, ids included.
    fn child_input(&self, call: &Subworkflow, scope: &Scope, key: &str) -> Result<Changes, Failure> {
        let child = self.program.child(&call.workflow);
        let input = match &call.input {
            Some(input) => input
                .iter()
                .map(|(field, value)| Ok((field.clone(), value.render(scope)?)))
                .collect::<Result<_, Failure>>()?,
            None => {
                scope.state().merged(&scope.get(Variable::Args).and_then(Value::as_map).cloned().unwrap_or_default())
            }
        };
        let input = input.filtered(|field| child.is_input(field));
        let named = |message| settings::invalid(format!("in the input of `{}`, {message}", call.workflow));
        child.workflow.state.check(&input).map_err(named)?;
        input_changes(child, None, &input, self.at.id_source(self.task, &format!("{key}input")))
    }

    /// The child's latest checkpoint, and the step that its recursion limit counts from.
    fn enter(&self, call: &Subworkflow, key: &str, input: &Changes) -> Result<(Arc<Checkpoint>, i64), Failure> {
        let (execution, child) = (self.execution, self.program.child(&call.workflow));
        let latest = self.progress(|progress| progress.subgraph(key));
        let journal = &mut *execution.journal.lock();
        if let Some(at) = latest.map(|latest| &journal.frame(latest).current) {
            return Ok((at.clone(), at.saved.step));
        }
        let saved = Saved { caller: Some((self.at.seq, self.task, key.into())), ..input_checkpoint(child, None) };
        Ok((take_input(journal, child, saved, &execution.origin, &execution.scope(child), |_| Ok(input.clone()))?, -2))
    }

    /// Without `update`, the child's output goes to the fields of the same name.
    fn hand_up(&self, node: &Node, input: &Changes, output: Map) -> Result<Produced, Failure> {
        let mut before = Map::default();
        input.apply_to(&mut before)?;
        let fields = &self.program.workflow.state;
        let shared = output.iter().filter(|_| node.update.is_none()).filter_map(|(name, value): (&Text, _)| {
            Some((name.clone(), added(fields.get(name)?.reducer(), &before[name], value)))
        });
        Ok(Produced { writes: shared.collect(), result: output.into() })
    }
}

/// What a child added to a field. Handing up the whole would double what the parent's reducer already has.
fn added(reducer: Reducer, before: &Value, after: &Value) -> Value {
    match (reducer, before, after) {
        (Reducer::Append, Value::List(before), Value::List(after))
            if before.iter().eq(after.iter().take(before.len())) =>
        {
            after.iter().skip(before.len()).cloned().collect()
        }
        (Reducer::Add, Value::Number(before), Value::Number(after)) => sum(after, before, -1).unwrap_or_default(),
        (Reducer::Merge, Value::Map(before), Value::Map(after)) => {
            after.filtered(|key| before.get(key) != after.get(key)).into()
        }
        (Reducer::Messages, Value::List(before), Value::List(after)) => messages::difference(before, after).into(),
        _ => after.clone(),
    }
}

//! The `store` node.

use superstep_store::Owner;
use superstep_workflow::call::{StoreCall, StoreOperation};
use superstep_workflow::format::StoreScope;
use superstep_workflow::{Failure, Value};

use super::{Memory, NewItem, Search};
use crate::Runtime;

impl Runtime {
    /// `owner` is the thread's.
    pub(crate) async fn call_store(&self, owner: &Owner, call: &StoreCall) -> Result<Value, Failure> {
        let owner = match call.scope {
            StoreScope::Owner => owner.clone(),
            StoreScope::Workflow => Owner::workflow(&call.workflow),
        };
        let (memory, namespace) = (Memory { runtime: self, owner }, &call.namespace);
        let result = match call.operation.clone() {
            StoreOperation::Get { key } => memory.get(namespace, &key, true).await.map(Value::from),
            StoreOperation::Put { key, value } => {
                memory.put(namespace, NewItem { key, value, ..NewItem::default() }).await.map(|()| Value::Null)
            }
            StoreOperation::Delete { key } => memory.delete(namespace, &key).await.map(|()| Value::Null),
            StoreOperation::Search { query, filter, limit } => {
                let search = Search { query, filter, limit: limit as usize, offset: 0, refresh_ttl: true };
                memory.search(namespace, &search).await.map(Value::from_iter)
            }
        };
        result.map_err(|error| Failure::new("StoreError", error))
    }
}

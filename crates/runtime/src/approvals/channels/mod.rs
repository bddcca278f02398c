//! Putting questions to people where they are, and hearing their answers.

pub mod accounts;
pub mod admin;
mod compose;
mod hear;
mod links;
mod listen;
mod pace;
mod recipients;
mod send;

use std::sync::Arc;

use parking_lot::Mutex;
use superstep_nodes::Connection;
use superstep_nodes::channel::Channel;
use superstep_store::questions::Via;
use superstep_workflow::{Failure, Text};
use tokio::task::JoinHandle;

use crate::Runtime;

/// A task that polls Telegram, and the settings that it was started with.
type Listener = (Arc<Connection>, JoinHandle<()>);

/// What this process keeps for its channels.
#[derive(Default)]
pub(crate) struct Channels {
    lanes: pace::Lanes,
    /// By the connection's name.
    listeners: Mutex<foldhash::HashMap<Text, Listener>>,
}

/// None for a connection that is no channel.
fn via_of(connection: &Connection) -> Option<Via> {
    match connection {
        Connection::Slack(_) => Some(Via::Slack),
        Connection::Telegram(_) => Some(Via::Telegram),
        Connection::Smtp(_) => Some(Via::Email),
        Connection::Teams(_) => Some(Via::Teams),
        Connection::Webhook(_) => Some(Via::Webhook),
        _ => None,
    }
}

fn failure(cause: impl ToString) -> Failure {
    Failure::new("DeliveryError", cause)
}

impl Runtime {
    async fn channel_connection(&self, name: &str) -> Result<(Arc<Connection>, Via), Failure> {
        let found = self.connection(name).await?;
        let via = found.as_deref().and_then(via_of);
        found.clone().zip(via).ok_or_else(|| Channel::unusable(name, found.as_deref()))
    }
}

//! Long polling of Telegram, which allows one poller for each bot: the server that has that duty.

use std::sync::Arc;
use std::time::Duration;

use superstep_nodes::Connection;
use superstep_store::questions::Via;
use superstep_store::{Unit, servers};
use superstep_workflow::{Failure, Text};

use super::failure;
use crate::{Result, Runtime, clock};

const RETRY_PAUSE: Duration = Duration::from_secs(3);

impl Runtime {
    /// Has a listener run for each Telegram connection, as it is set up now.
    pub(crate) async fn keep_listening(self: &Arc<Self>) -> Result<()> {
        let catalog = self.catalog().await?;
        let current = |name: &Text| catalog.connections.get(name)?.connection.as_ref().ok();
        let mut listeners = self.channels.listeners.lock();
        let outdated = listeners.extract_if(|name, (connection, _)| current(name) != Some(connection));
        outdated.for_each(|(_, (_, task))| task.abort());
        for name in catalog.connections.keys() {
            if let Some(connection) =
                current(name).filter(|connection| matches!(***connection, Connection::Telegram(_)))
            {
                let listen = || tokio::spawn(self.clone().listen(name.clone(), connection.clone()));
                listeners.entry(name.clone()).or_insert_with(|| (connection.clone(), listen()));
            }
        }
        Ok(())
    }

    async fn listen(self: Arc<Self>, name: Text, connection: Arc<Connection>) {
        let (mut offset, mut failing) = (0, false);
        while !*self.stopping.borrow() {
            let outcome = self.poll(&name, &connection, &mut offset).await;
            if let Some(failure) = outcome.as_ref().err().filter(|_| !failing) {
                tracing::warn!("polling Telegram fails, and goes on being tried: {}", failure.message);
            }
            failing = outcome.is_err();
            if outcome != Ok(true) {
                tokio::time::sleep(
                    outcome.err().and_then(|failure| failure.passing).unwrap_or_default().max(RETRY_PAUSE),
                )
                .await;
            }
        }
    }

    /// Gives false if it is another server's duty. An update is confirmed to Telegram only once it has been dealt
    /// with, so a crash loses none, and one that comes twice finds its question closed.
    async fn poll(self: &Arc<Self>, name: &str, connection: &Connection, offset: &mut i64) -> Result<bool, Failure> {
        let duty = Unit::guarded(servers::take_duty(&format!("telegram {name}"), self.server_id, clock::now()));
        if self.database.is_shared() && !self.database.commit(duty).await.map_err(failure)? {
            return Ok(false);
        }
        let channel = self.outside.channel(name, connection);
        let updates = channel.poll_telegram(*offset).await?;
        // After a quiet week Telegram numbers its updates anew, so an offset is used only to confirm.
        *offset = 0;
        for (next, incoming) in updates {
            if let Some(incoming) = incoming {
                let response = self.hear_account(name, Via::Telegram, &incoming).await.map_err(failure)?;
                if let Err(failure) = channel.respond_in_telegram(&incoming, response).await {
                    tracing::warn!("a response in Telegram failed: {}", failure.message);
                }
            }
            *offset = next;
        }
        Ok(true)
    }
}

//! What admins do with channels: send a test message, and deal with what could not be delivered.

use superstep_nodes::channel::Message;
use superstep_store::Unit;
use superstep_store::outbox::{self, Delivery};
use superstep_store::users::Role;
use superstep_workflow::Text;
use uuid::Uuid;

use super::failure;
use crate::{Caller, Code, Error, Result, Runtime, clock};

const LISTED: i64 = 200;

fn require_admin(caller: &Caller) -> Result<()> {
    caller.require_role(Role::Admin, "manage channels")
}

impl Runtime {
    /// Without `to` it goes to the caller. Gives why it failed, if it did.
    pub async fn send_test_message(&self, caller: &Caller, name: &str, to: Option<&str>) -> Result<Result<(), Text>> {
        require_admin(caller)?;
        let sending = async {
            let (connection, via) = self.channel_connection(name).await?;
            let to = match to {
                Some(to) => to.into(),
                None => self.address_of(&caller.name, name, via).await.map_err(failure)?,
            };
            self.outside.channel(name, &connection).send(&to, &Message::test()).await
        };
        Ok(sending.await.map(drop).map_err(|failure| failure.message))
    }

    /// The newest deliveries whose last attempt failed, runs' webhooks among them.
    pub async fn failed_deliveries(&self, caller: &Caller) -> Result<Vec<Delivery>> {
        require_admin(caller)?;
        Ok(outbox::failed(&self.database, LISTED).await?)
    }

    /// Has a failed delivery tried again now, or else drops it.
    pub async fn settle_delivery(&self, caller: &Caller, id: Uuid, retry: bool) -> Result<()> {
        require_admin(caller)?;
        let change = if retry { outbox::retry(id, clock::now()) } else { outbox::dismiss(id) };
        if !self.database.commit(Unit::guarded(change)).await? {
            return Err(Error::missing(Code::DeliveryNotFound, "failed delivery", id));
        }
        self.outbox_filled.notify_one();
        Ok(())
    }
}

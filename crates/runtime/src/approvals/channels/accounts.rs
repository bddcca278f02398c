//! Linking a chat account to a user, who proves it by sending the bot a code from the studio.

use sha2::{Digest, Sha256};
use superstep_nodes::channel::Incoming;
use superstep_store::chats::{self, Account, LinkCode};
use superstep_store::questions::Via;
use superstep_store::{Json, Micros, Unit};
use superstep_workflow::{Text, map};

use super::via_of;
use crate::{Caller, Code, Error, Result, Runtime, audit, clock};

const CODE_LIFE: Micros = 600 * clock::SECOND;

/// A Slack or Telegram connection, with the caller's account there.
pub struct Chat {
    pub connection: Text,
    pub via: Via,
    pub account: Option<Account>,
}

/// Chat apps add capitals and formatting to what is typed or pasted.
fn hash(code: &str) -> Vec<u8> {
    Sha256::digest(code.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase()).to_vec()
}

impl Runtime {
    pub async fn chats(&self, caller: &Caller) -> Result<Vec<Chat>> {
        let (user, mut found) = (caller.person()?, Vec::new());
        for (name, named) in &self.refresh().await?.connections {
            if let Some(via @ (Via::Slack | Via::Telegram)) = named.connection.as_deref().ok().and_then(via_of) {
                let account = chats::account_of(&self.database, name, user.id).await?;
                found.push(Chat { connection: name.clone(), via, account });
            }
        }
        Ok(found)
    }

    /// A code that holds once, and when it expires.
    pub async fn new_link_code(&self, caller: &Caller, connection: &str) -> Result<(String, Micros)> {
        if self.chats(caller).await?.iter().all(|chat| *chat.connection != *connection) {
            return Err(Error::missing(Code::ConnectionNotFound, "Slack or Telegram connection", connection));
        }
        let (code, expires_at) = (format!("{:016x}", rand::random::<u64>()), clock::now() + CODE_LIFE);
        let row =
            LinkCode { connection: connection.into(), user_id: caller.person()?.id, hash: hash(&code), expires_at };
        self.database.write([row.save()]).await?;
        Ok((code, expires_at))
    }

    pub async fn unlink_chat(&self, caller: &Caller, connection: &str) -> Result<()> {
        let entry = audit::entry(&caller.name, "chat.unlinked", connection, map! {});
        let unit = Unit::guarded(chats::unlink(connection, caller.person()?.id)).and([entry]);
        Ok(self.database.commit(unit).await.map(drop)?)
    }

    /// Gives the email address of the user whose code it was, if it holds.
    pub(super) async fn link_chat(&self, connection: &str, incoming: &Incoming, code: &str) -> Result<Option<Text>> {
        let now = clock::now();
        let Some(code) = chats::code(&self.database, connection, &hash(code), now).await? else { return Ok(None) };
        let Some(caller) = self.caller_of_user(code.user_id).await? else { return Ok(None) };
        let (account, name) = (incoming.account.clone(), incoming.name.clone());
        let details = map! { "account" => account.clone(), "name" => name.clone() };
        let linked =
            Account { connection: connection.into(), account, user_id: code.user_id, name: Json(name), linked_at: now };
        let unit = code.redeem(&linked).and([audit::entry(&caller.name, "chat.linked", connection, details)]);
        Ok(self.database.commit(unit).await?.then_some(caller.name))
    }
}

//! Chat accounts that stand for users, and chat messages that still have buttons.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Database, Json, Micros, Result, Statement, Unit};

row! {
    pub struct Message in "chat_messages" {
        pub connection: Text,
        /// The service's ids of the chat and of the message in it.
        pub chat: Text,
        pub message: Text,
        pub question_id: Uuid,
        pub body: Json<Text>,
        pub sent_at: Micros,
    }
}

row! {
    pub struct Account in "chat_accounts" {
        pub connection: Text,
        /// The service's id of the account.
        pub account: Text,
        pub user_id: Uuid,
        pub name: Json<Text>,
        pub linked_at: Micros,
    }
}

row! {
    pub struct LinkCode in "chat_codes" {
        pub connection: Text,
        pub user_id: Uuid,
        pub hash: Vec<u8>,
        pub expires_at: Micros,
    }
}

impl Message {
    pub fn delete(&self) -> Statement {
        let delete = "DELETE FROM chat_messages WHERE connection = ?1 AND chat = ?2 AND message = ?3";
        sql!(delete, self.connection, self.chat, self.message)
    }
}

impl LinkCode {
    /// Replaces the user's earlier code.
    pub fn save(&self) -> Statement {
        let mut upsert = self.insert();
        let changes = "hash = excluded.hash, expires_at = excluded.expires_at";
        upsert.push(&format!(" ON CONFLICT (connection, user_id) DO UPDATE SET {changes}"), &[]);
        upsert
    }

    /// A unit that holds once. The account replaces the user's earlier one, and leaves its earlier user.
    pub fn redeem(&self, linked: &Account) -> Unit {
        let earlier = "DELETE FROM chat_accounts WHERE connection = ?1 AND (account = ?2 OR user_id = ?3)";
        Unit::guarded(sql!("DELETE FROM chat_codes WHERE hash = ?1", self.hash))
            .and([sql!(earlier, linked.connection, linked.account, linked.user_id), linked.insert()])
    }
}

pub async fn message(database: &Database, connection: &str, chat: &str, id: &str) -> Result<Option<Message>> {
    database
        .one(sql!(Message::select("WHERE connection = ?1 AND chat = ?2 AND message = ?3"), connection, chat, id))
        .await
}

pub async fn messages_of(database: &Database, question: Uuid, sent_by: Micros) -> Result<Vec<Message>> {
    database.few(sql!(Message::select("WHERE question_id = ?1 AND sent_at <= ?2"), question, sent_by)).await
}

pub async fn code(database: &Database, connection: &str, hash: &[u8], now: Micros) -> Result<Option<LinkCode>> {
    let valid = LinkCode::select("WHERE connection = ?1 AND hash = ?2 AND expires_at > ?3");
    database.one(sql!(valid, connection, hash, now)).await
}

pub async fn account(database: &Database, connection: &str, id: &str) -> Result<Option<Account>> {
    database.one(sql!(Account::select("WHERE connection = ?1 AND account = ?2"), connection, id)).await
}

pub async fn account_of(database: &Database, connection: &str, user: Uuid) -> Result<Option<Account>> {
    database.one(sql!(Account::select("WHERE connection = ?1 AND user_id = ?2"), connection, user)).await
}

/// A guard that holds if the user had an account there.
pub fn unlink(connection: &str, user: Uuid) -> Statement {
    sql!("DELETE FROM chat_accounts WHERE connection = ?1 AND user_id = ?2", connection, user)
}

/// To go with the connection, so that a later one of its name starts afresh.
pub fn forget(connection: &str) -> [Statement; 3] {
    let tables = ["chat_messages", "chat_accounts", "chat_codes"];
    tables.map(|table| sql!(format!("DELETE FROM {table} WHERE connection = ?1"), connection))
}

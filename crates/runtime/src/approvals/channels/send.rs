//! Delivering the outbox's rows for questions.

use sha2::{Digest, Sha256};
use superstep_nodes::channel::{Message, Sent};
use superstep_store::outbox::Delivery;
use superstep_store::questions::{self, Question, Via};
use superstep_store::{Json, chats};
use superstep_workflow::{Failure, Text, Value, map};
use uuid::Uuid;

use super::{compose, failure};
use crate::approvals::outgoing::{self, CLOSING, Closing, NOTICE, Notice};
use crate::approvals::record::{WITHDRAWN, sentence};
use crate::{Runtime, clock};

impl Runtime {
    /// None if the delivery is not about a question.
    pub(crate) async fn deliver_to_channel(&self, delivery: &Delivery) -> Option<Result<(), Failure>> {
        match &*delivery.kind {
            NOTICE => Some(self.notify(delivery).await),
            CLOSING => Some(self.close_messages(delivery).await),
            _ => None,
        }
    }

    async fn notify(&self, delivery: &Delivery) -> Result<(), Failure> {
        let notice: Notice = delivery.payload.parse().map_err(failure)?;
        let question = questions::get(&self.database, notice.question).await.map_err(failure)?;
        let Some(question) = question.filter(Question::is_open) else { return Ok(()) };
        let (connection, via) = self.channel_connection(&notice.connection).await?;
        let to = match (&notice.to, &notice.person) {
            _ if matches!(via, Via::Teams | Via::Webhook) => Text::default(),
            (Some(to), _) => to.trim().into(),
            (None, Some(person)) => self.address_of(person, &notice.connection, via).await.map_err(failure)?,
            (None, None) => return self.notify_each(delivery, &notice, &question, via).await,
        };
        let link = self.link_to(&question, &notice.connection, via, &to).await.map_err(failure)?;
        let message = compose::message(&question, &notice, delivery.id.simple().to_string(), link);
        let channel = self.outside.channel(&notice.connection, &connection);
        match self.channels.lanes.pace(channel.limits(&to, false), channel.send(&to, &message)).await? {
            Some(sent) => self.remember_message(&question, notice.connection.clone(), sent).await.map_err(failure),
            None => Ok(()),
        }
    }

    /// Each person gets a row of their own, so that one failure repeats nobody else's message.
    async fn notify_each(
        &self,
        delivery: &Delivery,
        notice: &Notice,
        question: &Question,
        via: Via,
    ) -> Result<(), Failure> {
        let people = self.recipients(question, &notice.connection, via).await.map_err(failure)?;
        let rows = people.into_iter().map(|person| {
            let hash = Sha256::new().chain_update(delivery.id).chain_update(person.as_bytes()).finalize();
            let payload = Value::of(Notice { person: Some(person), ..notice.clone() });
            let id = Uuid::from_bytes(*hash.first_chunk().expect("32 bytes"));
            Delivery { id, ..Delivery::new(NOTICE, delivery.thread_key, payload, clock::tick()) }.insert_if_new()
        });
        self.database.write(rows.chain([delivery.delete()])).await.map_err(failure)
    }

    /// The row is written before the question is read, so either this or the question's closing sees the other.
    async fn remember_message(&self, question: &Question, connection: Text, sent: Sent) -> superstep_store::Result<()> {
        let Sent { chat, message, body } = sent;
        let row = chats::Message {
            connection,
            chat,
            message,
            question_id: question.id,
            body: Json(body),
            sent_at: clock::now(),
        };
        self.database.write([row.insert_if_new()]).await?;
        let outcome = match questions::get(&self.database, question.id).await? {
            Some(current) if current.is_open() => return Ok(()),
            Some(closed) => sentence(&closed),
            None => WITHDRAWN.into(),
        };
        self.database.write(outgoing::closing(question, || outcome)).await
    }

    /// A message that cannot be closed now does not keep the others open.
    async fn close_messages(&self, delivery: &Delivery) -> Result<(), Failure> {
        let Closing { question, workflow_id, outcome } = delivery.payload.parse().map_err(failure)?;
        let current = questions::get(&self.database, question).await.map_err(failure)?;
        // If it has been asked again since, the messages of that stay.
        let sent_by = current.filter(Question::is_open).map_or(i64::MAX, |again| again.asked_at);
        let data =
            map! { "id" => question.simple().to_string(), "workflow_id" => workflow_id, "outcome" => outcome.clone() };
        let (id, event) = (delivery.id.simple().to_string(), Message::event("question.closed", data.into()));
        let outcome = Message { id, text: outcome, event, ..Message::default() };
        let messages = chats::messages_of(&self.database, question, sent_by).await.map_err(failure)?;
        futures::future::join_all(messages.iter().map(|message| self.close_message(message, &outcome)))
            .await
            .into_iter()
            .collect()
    }

    async fn close_message(&self, row: &chats::Message, outcome: &Message) -> Result<(), Failure> {
        if let Some(connection) = self.connection(&row.connection).await? {
            let channel = self.outside.channel(&row.connection, &connection);
            let sent = Sent { chat: row.chat.clone(), message: row.message.clone(), body: row.body.0.clone() };
            self.channels.lanes.pace(channel.limits(&row.chat, true), channel.close(&sent, outcome)).await?;
        }
        self.database.write([row.delete()]).await.map_err(failure)
    }
}

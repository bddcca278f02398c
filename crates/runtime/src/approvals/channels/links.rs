//! Signed links, whose holder may answer one question without signing in.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use superstep_engine::Answer;
use superstep_store::questions::{self, Question, Via};
use superstep_store::{Micros, users};
use superstep_workflow::Text;
use uuid::Uuid;

use crate::access::caller::is_among;
use crate::approvals::inbox::not_found;
use crate::{Caller, Code, Error, Result, Runtime, clock};

const LIFE: Micros = 7 * 86_400 * clock::SECOND;

/// The question, the mail address or connection that the link was sent to, the channel's kind, and the link's expiry.
#[derive(Serialize, Deserialize)]
struct Grant(Uuid, Text, Via, Micros);

impl Runtime {
    fn link_mac(&self, grant: &str) -> Hmac<Sha256> {
        Hmac::<Sha256>::new_from_slice(&self.derive_secret("answer links"))
            .expect("HMAC takes any key")
            .chain_update(grant)
    }

    /// The page for a message. It is the inbox, which needs signing in, unless whoever gets the message may answer.
    /// The secret is in the fragment, which reaches no server's log.
    pub(super) async fn link_to(&self, question: &Question, connection: &str, via: Via, to: &str) -> Result<String> {
        let holder = if via == Via::Email { to.to_lowercase().into() } else { connection.into() };
        let grant = Grant(question.id, holder, via, clock::now() + LIFE);
        if matches!(via, Via::Slack | Via::Telegram) || !self.holds(&grant, question).await? {
            return Ok(format!("{}/inbox?question={}", self.public_url(), question.id.simple()));
        }
        let grant = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&grant).map_err(Error::internal)?);
        let signature = BASE64_URL_SAFE_NO_PAD.encode(self.link_mac(&grant).finalize().into_bytes());
        Ok(format!("{}/answer#{grant}.{signature}", self.public_url()))
    }

    /// Only a mail address says who someone is, so no other link answers for named approvers.
    async fn holds(&self, Grant(_, holder, via, _): &Grant, question: &Question) -> Result<bool> {
        let (anyone, people) = (question.policy.approvers.is_empty(), question.people());
        if *via != Via::Email {
            return Ok(anyone && self.catalog().await?.connections.contains_key(holder));
        }
        Ok(match users::by_email(&self.database, holder).await? {
            Some(user) => !user.disabled && (anyone || is_among(&user, &people)),
            None => anyone || people.contains(holder),
        })
    }

    async fn open_link(&self, secret: &str) -> Result<(Question, Grant)> {
        let read = || {
            let (grant, signature) = secret.split_once('.')?;
            self.link_mac(grant).verify_slice(&BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
            serde_json::from_slice::<Grant>(&BASE64_URL_SAFE_NO_PAD.decode(grant).ok()?).ok()
        };
        let invalid =
            || Error::new(Code::ApprovalLinkInvalid, "this link is incomplete, has expired or no longer holds");
        let grant = read().filter(|Grant(.., until)| *until > clock::now()).ok_or_else(invalid)?;
        let question =
            questions::get(&self.database, grant.0).await?.ok_or_else(|| not_found(&grant.0.simple().to_string()))?;
        if self.holds(&grant, &question).await? { Ok((question, grant)) } else { Err(invalid()) }
    }

    pub async fn question_of_link(&self, secret: &str) -> Result<Question> {
        Ok(self.open_link(secret).await?.0)
    }

    pub async fn answer_by_link(self: &Arc<Self>, secret: &str, answer: Answer) -> Result<Question> {
        let (question, Grant(_, holder, via, _)) = self.open_link(secret).await?;
        let answer = Answer { by: (via == Via::Email).then(|| holder.clone()), ..answer };
        Ok(self.answer_question(&Caller::entitled(holder), &question.id.to_string(), answer, via).await?.0)
    }
}

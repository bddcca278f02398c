//! Tokens: made, recognised and revoked.

use std::sync::Arc;
use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use superstep_store::Json;
use superstep_store::runs::CallerKind;
use superstep_store::tokens::{self, Token};
use superstep_workflow::Text;
use uuid::Uuid;

use crate::{Caller, Code, Error, Result, Runtime, clock};

const LONGEST_END_USER_LIFE: Duration = Duration::from_secs(86_400);

/// Whom a token stands for.
pub enum Holder {
    User(Uuid),
    Workflow(Text),
}

pub struct IssuedToken {
    pub token: Token,
    /// Shown once; only its hash is stored.
    pub secret: String,
}

impl IssuedToken {
    /// A token that stands for nobody yet, and is not stored.
    pub(crate) fn new(prefix: &str, name: &str) -> Self {
        let secret = format!("{prefix}_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 30]>()));
        let token = Token {
            id: Uuid::new_v4(),
            hash: Sha256::digest(&secret).to_vec(),
            prefix: secret[..10].into(),
            name: Json(name.into()),
            user_id: None,
            workflow_id: None,
            end_user: None,
            parent_id: None,
            created_at: clock::tick(),
            expires_at: None,
        };
        Self { token, secret }
    }
}

impl Runtime {
    pub async fn authenticate(&self, secret: &str) -> Result<Arc<Caller>> {
        self.caller_of_hash(&Sha256::digest(secret)).await
    }

    /// The caller as it is now; an error if its token has been revoked or has expired since.
    pub async fn reauthenticate(&self, caller: &Arc<Caller>) -> Result<Arc<Caller>> {
        match &caller.token {
            Some(token) => self.caller_of_hash(&token.hash).await,
            None => Ok(caller.clone()),
        }
    }

    async fn caller_of_hash(&self, hash: &[u8]) -> Result<Arc<Caller>> {
        let invalid = || Error::new(Code::AuthTokenInvalid, "the token is unknown, revoked or expired");
        let catalog = self.catalog().await?;
        let caller = match catalog.callers.get(hash) {
            Some(caller) => caller,
            None => {
                let caller = Arc::new(Box::pin(self.load_caller(hash)).await?.ok_or_else(invalid)?);
                catalog.callers.insert(hash.to_vec(), caller.clone());
                caller
            }
        };
        let expires_at = caller.token.as_ref().and_then(|token| token.expires_at);
        if expires_at.is_some_and(|time| time <= clock::now()) { Err(invalid()) } else { Ok(caller) }
    }

    async fn load_caller(&self, hash: &[u8]) -> Result<Option<Caller>> {
        let Some(token) = tokens::by_hash(&self.database, hash).await? else { return Ok(None) };
        let mut caller = match (token.user_id, &token.workflow_id) {
            (Some(user), _) => self.caller_of_user(user).await?,
            (None, workflow) => {
                workflow.as_ref().map(|id| Caller::of_workflow(id, token.name.0.clone(), token.end_user.clone()))
            }
        };
        caller.iter_mut().for_each(|caller| caller.token = Some(token.clone()));
        Ok(caller)
    }

    /// The caller must have checked the right to do this.
    pub async fn create_token(&self, holder: Holder, name: &str) -> Result<IssuedToken> {
        let mut issued = IssuedToken::new(if matches!(holder, Holder::User(_)) { "pat" } else { "wft" }, name);
        match holder {
            Holder::User(id) => issued.token.user_id = Some(id),
            Holder::Workflow(id) => {
                issued.token.workflow_id = Some(self.entry(&Caller::operator(), &id).await?.row.id.clone())
            }
        }
        self.database.write([issued.token.insert()]).await?;
        Ok(issued)
    }

    /// A short-lived token for one of the users of a backend that holds a workflow's token.
    pub async fn create_end_user_token(&self, caller: &Caller, end_user: &str, life: Duration) -> Result<IssuedToken> {
        let parent = caller.token.as_ref().filter(|_| caller.kind == CallerKind::Token);
        let parent = parent.ok_or_else(|| Error::denied("only a workflow token can make tokens for end users"))?;
        if !(1..=256).contains(&end_user.len()) {
            return Err(Error::invalid("an end user's id has 1 to 256 bytes"));
        } else if life.is_zero() || life > LONGEST_END_USER_LIFE {
            return Err(Error::invalid("an end user's token lives for 1 second to 24 hours"));
        }
        let IssuedToken { token, secret } = IssuedToken::new("eut", "");
        let token = Token {
            workflow_id: parent.workflow_id.clone(),
            end_user: Some(end_user.into()),
            parent_id: Some(parent.id),
            expires_at: Some(token.created_at + clock::micros(life)),
            ..token
        };
        self.database.write([token.insert()]).await?;
        Ok(IssuedToken { token, secret })
    }

    /// The caller must have checked the right to do this.
    pub async fn revoke_token(&self, id: Uuid) -> Result<()> {
        let revoked = self.commit_and_refresh(superstep_store::Unit::guarded(tokens::delete(id))).await?;
        if revoked { Ok(()) } else { Err(Error::missing(Code::TokenNotFound, "token", id)) }
    }
}

//! Tokens: made, recognised and revoked.

use std::sync::Arc;
use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use superstep_store::runs::CallerKind;
use superstep_store::tokens::{self, Token};
use superstep_store::users::Role;
use superstep_store::{Json, Micros, Statement, Unit};
use superstep_workflow::{Text, map};
use uuid::Uuid;

use super::users::checked_name;
use crate::{Caller, Catalog, Code, Error, Result, Right, Runtime, audit, clock};

const LONGEST_END_USER_LIFE: Duration = Duration::from_secs(86_400);
/// A token's use is noted at most this often.
const USE_NOTED_EVERY: Micros = 60 * clock::SECOND;

/// Whom a token stands for.
#[derive(PartialEq)]
pub enum Holder {
    User(Uuid),
    Workflow(Text),
}

impl Holder {
    fn of(token: &Token) -> Self {
        token.user_id.map_or_else(|| Self::Workflow(token.workflow_id.clone().unwrap_or_default()), Self::User)
    }

    /// A user's tokens are managed by them and by admins, and a workflow's by its editors.
    fn require_manager(&self, caller: &Caller, catalog: &Catalog) -> Result<()> {
        match self {
            Self::User(id) if caller.owner.user_id() == Some(*id) => Ok(()),
            Self::User(_) => caller.require_role(Role::Admin, "manage other users' tokens"),
            Self::Workflow(id) => catalog.workflow(caller, id, Right::Edit).map(drop),
        }
    }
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
            is_session: false,
            last_used_at: None,
        };
        Self { token, secret }
    }
}

/// Nobody lists sessions and end users' tokens, so their use is of no interest.
fn use_is_noted(token: &Token, now: Micros) -> bool {
    token.is_session || token.parent_id.is_some() || token.last_used_at.is_some_and(|time| now - time < USE_NOTED_EVERY)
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
        let (catalog, now) = (self.catalog().await?, clock::now());
        let noted = |caller: &Arc<Caller>| caller.token.as_ref().is_some_and(|token| use_is_noted(token, now));
        let caller = match catalog.callers.get(hash).filter(noted) {
            Some(caller) => caller,
            None => {
                let caller = Arc::new(Box::pin(self.load_caller(hash)).await?.ok_or_else(invalid)?);
                catalog.callers.insert(hash.to_vec(), caller.clone());
                caller
            }
        };
        let expires_at = caller.token.as_ref().and_then(|token| token.expires_at);
        if expires_at.is_some_and(|time| time <= now) { Err(invalid()) } else { Ok(caller) }
    }

    async fn load_caller(&self, hash: &[u8]) -> Result<Option<Caller>> {
        let Some(mut token) = tokens::by_hash(&self.database, hash).await? else { return Ok(None) };
        let mut caller = match (token.user_id, &token.workflow_id) {
            (Some(user), _) => self.caller_of_user(user).await?,
            (None, workflow) => {
                workflow.as_ref().map(|id| Caller::of_workflow(id, token.name.0.clone(), token.end_user.clone()))
            }
        };
        if caller.is_some() && !use_is_noted(&token, clock::now()) {
            // The request does not wait for this.
            drop(
                self.database
                    .commit(Unit::new([tokens::mark_used(token.id, *token.last_used_at.insert(clock::now()))])),
            );
        }
        caller.iter_mut().for_each(|caller| caller.token = Some(token.clone()));
        Ok(caller)
    }

    /// Oldest first.
    pub async fn tokens(&self, caller: &Caller, holder: &Holder) -> Result<Vec<Token>> {
        holder.require_manager(caller, &*self.refresh().await?)?;
        Ok(tokens::list(&self.database).await?.into_iter().filter(|token| Holder::of(token) == *holder).collect())
    }

    pub async fn create_token(&self, caller: &Caller, holder: &Holder, name: &str) -> Result<IssuedToken> {
        let mut issued = IssuedToken::new(if matches!(holder, Holder::User(_)) { "pat" } else { "wft" }, "");
        issued.token.name = checked_name(name)?;
        match holder {
            Holder::User(id) => issued.token.user_id = Some(*id),
            Holder::Workflow(id) => issued.token.workflow_id = Some(id.clone()),
        }
        loop {
            let catalog = self.refresh().await?;
            holder.require_manager(caller, &catalog)?;
            let entry = self.token_entry(caller, "token.created", &issued.token).await?;
            if self.database.commit(catalog.if_current().and([issued.token.insert(), entry])).await? {
                return Ok(issued);
            }
        }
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

    /// Takes along the end users' tokens that it made.
    pub async fn revoke_token(&self, caller: &Caller, id: Uuid) -> Result<()> {
        caller.require_role(Role::Viewer, "revoke tokens")?;
        let catalog = self.refresh().await?;
        let managed = |token: &Token| Holder::of(token).require_manager(caller, &catalog).is_ok();
        let token = tokens::get(&self.database, id).await?.filter(managed);
        let token = token.ok_or_else(|| Error::missing(Code::TokenNotFound, "token", id))?;
        let entry = self.token_entry(caller, "token.revoked", &token).await?;
        self.commit_and_refresh(Unit::guarded(tokens::delete(token.id)).and([entry])).await.map(drop)
    }

    async fn token_entry(&self, caller: &Caller, action: &str, token: &Token) -> Result<Statement> {
        let holder = match Holder::of(token) {
            Holder::User(id) => self.user(id).await?.email,
            Holder::Workflow(id) => id,
        };
        let details = map! { "name" => token.name.0.clone(), "prefix" => token.prefix.clone() };
        Ok(audit::entry(&caller.name, action, &holder, details))
    }
}

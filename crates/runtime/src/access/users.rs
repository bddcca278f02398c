//! Users and shares. Whoever calls these must have checked the right to.

use argon2::{Argon2, PasswordHasher};
use superstep_store::users::{self, Access, Role, User};
use superstep_store::{Json, Unit};
use uuid::Uuid;

use crate::{Caller, Code, Error, Result, Runtime, clock};

pub async fn hash_password(password: String) -> Result<String> {
    if !(8..=1024).contains(&password.chars().count()) {
        return Err(Error::invalid("a password has 8 to 1024 characters"));
    }
    let hash = move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string());
    tokio::task::spawn_blocking(hash).await.map_err(Error::internal)?.map_err(Error::internal)
}

fn normalise(email: &str) -> String {
    email.trim().to_lowercase()
}

impl Runtime {
    /// Without a password's hash the user cannot sign in, but can hold tokens.
    pub async fn add_user(&self, email: &str, name: &str, role: Role, password_hash: Option<String>) -> Result<User> {
        let email = normalise(email);
        let parts = email.split_once('@').filter(|(local, domain)| !local.is_empty() && !domain.is_empty());
        if parts.is_none() || email.len() > 254 || email.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(Error::invalid(format!("`{email}` is not an email address")));
        }
        let (id, name, created_at) = (Uuid::new_v4(), Json(name.into()), clock::tick());
        let user = User { id, email: email.into(), name, role, password_hash, disabled: false, created_at };
        let added = self.database.commit(Unit::guarded(user.insert_if_new())).await?;
        if added {
            Ok(user)
        } else {
            Err(Error::new(Code::UserExists, format!("there is already a user `{}`", user.email)))
        }
    }

    pub async fn user_by_email(&self, email: &str) -> Result<User> {
        let user = users::by_email(&self.database, &normalise(email)).await?;
        user.ok_or_else(|| Error::missing(Code::UserNotFound, "user", email))
    }

    pub async fn update_user(&self, user: &User) -> Result<()> {
        self.commit_and_refresh(Unit::new([users::update(user)])).await.map(drop)
    }

    /// With no access, stops sharing.
    pub async fn share(&self, workflow: &str, user: Uuid, access: Option<Access>) -> Result<()> {
        let workflow = self.entry(&Caller::operator(), workflow).await?.row.id.clone();
        self.commit_and_refresh(Unit::new([users::share(user, workflow, access)])).await.map(drop)
    }
}

//! Passwords, hashed with Argon2id off the async threads.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

const LONGEST: usize = 1024;
/// Each hash takes 19 MiB and a core.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

/// Keyboards differ in whether they compose accents, so `work` gets the composed form.
async fn with_bytes<T: Send + 'static>(password: &str, work: impl FnOnce(&[u8]) -> T + Send + 'static) -> Result<T> {
    let (password, permit) = (password.nfc().collect::<String>(), AT_ONCE.acquire().await);
    tokio::task::spawn_blocking(move || (work(password.as_bytes()), permit).0).await.map_err(Error::internal)
}

pub(super) async fn hash(password: &str) -> Result<String> {
    if !(8..=LONGEST).contains(&password.chars().count()) {
        return Err(Error::invalid(format!("a password has 8 to {LONGEST} characters")));
    }
    let hash = |password: &[u8]| Argon2::default().hash_password(password).map(|hash| hash.to_string());
    with_bytes(password, hash).await?.map_err(Error::internal)
}

/// Takes as long without a hash, so that the time does not tell whether there is such a user.
pub(super) async fn matches(password: &str, hash: Option<String>) -> Result<bool> {
    let check = move |password: &[u8]| match hash {
        Some(hash) => Argon2::default().verify_password(password, hash.as_str()).is_ok(),
        None => (std::hint::black_box(Argon2::default().hash_password(password)), false).1,
    };
    Ok(password.len() <= LONGEST * 16 && with_bytes(password, check).await?)
}

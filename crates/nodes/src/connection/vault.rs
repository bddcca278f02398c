//! Encryption of what is stored, with the server's secret key.

use base64::{Engine, prelude::BASE64_STANDARD};
use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use sha2::{Digest, Sha256};

const NONCE_BYTES: usize = 24;

pub struct Vault(XChaCha20Poly1305);

impl Vault {
    pub fn new(secret_key: &str) -> Self {
        let key = Sha256::new().chain_update("superstep vault 1\0").chain_update(secret_key).finalize();
        Self(XChaCha20Poly1305::new(&key))
    }

    /// The result opens only under the same `name`, so it cannot be moved to another row.
    pub fn seal(&self, name: &str, plain: &[u8]) -> String {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.0.encrypt(&nonce.into(), Payload { msg: plain, aad: name.as_bytes() });
        BASE64_STANDARD.encode([&nonce[..], &sealed.expect("settings are far below the cipher's limit")].concat())
    }

    /// None if it was sealed with another key or name, or was changed.
    pub fn open(&self, name: &str, sealed: &str) -> Option<Vec<u8>> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&XNonce::from(*nonce), Payload { msg: sealed, aad: name.as_bytes() }).ok()
    }
}

//! An item's address: each label of its namespace with a period after it, a byte that no text holds, and its key.

use std::ops::Range;

use superstep_store::items::Address;
use superstep_workflow::Text;

use crate::{Error, Result};

const BEFORE_KEY: u8 = 0xfe;
const AFTER_ALL: u8 = 0xff;
/// PostgreSQL cannot index much more.
const ADDRESS_BYTES: usize = 2000;

pub fn namespace(labels: &[Text]) -> Result<Vec<u8>> {
    match labels.iter().find(|label| label.is_empty() || label.contains('.')) {
        Some(label) => {
            Err(Error::invalid(format!("a namespace's label cannot be empty or hold a period, as {label:?} does")))
        }
        None => Ok(labels.iter().flat_map(|label| label.bytes().chain([b'.'])).collect()),
    }
}

pub fn address(labels: &[Text], key: &str) -> Result<Address> {
    let address = [&namespace(labels)?, &[BEFORE_KEY][..], key.as_bytes()].concat();
    if labels.is_empty() || key.is_empty() {
        Err(Error::invalid("an item needs a namespace with at least one label, and a key"))
    } else if address.len() > ADDRESS_BYTES {
        Err(Error::invalid(format!("a namespace and a key may take {ADDRESS_BYTES} bytes together")))
    } else {
        Ok(address)
    }
}

pub fn starting_with(start: Vec<u8>) -> Range<Address> {
    let end = [&start, &[AFTER_ALL][..]].concat();
    start..end
}

/// The least address that is greater.
pub fn after(address: &[u8]) -> Address {
    [address, &[0]].concat()
}

pub fn labels(namespace: &[u8]) -> Vec<Text> {
    String::from_utf8_lossy(namespace).split_terminator('.').map(Text::from).collect()
}

pub fn parts(address: &[u8]) -> (Vec<Text>, Text) {
    let mut parts = address.split(|byte| *byte == BEFORE_KEY);
    (labels(parts.next().unwrap_or_default()), String::from_utf8_lossy(parts.next().unwrap_or_default()).into())
}

//! JSON for values that hold the same objects many times, as the states in a thread's history do.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Value;

/// Smaller objects are written faster than they are looked up.
const WORTH_COPYING: usize = 200;

impl Value {
    /// The same bytes as serialising gives, but an object that comes again is copied from where it was written.
    pub fn to_json_sharing(&self) -> Vec<u8> {
        let mut json = Vec::with_capacity(self.size());
        write(self, &mut json, &mut HashMap::default());
        json
    }
}

fn write(value: &Value, json: &mut Vec<u8>, written: &mut HashMap<*const (), Range<usize>>) {
    let plain = |value: &Value, json: &mut Vec<u8>| serde_json::to_writer(json, value).expect("a value is JSON");
    let start = json.len();
    match value {
        Value::List(items) if items.size() > WORTH_COPYING && items.depth() > 1 => {
            for item in items.iter() {
                json.push(if json.len() == start { b'[' } else { b',' });
                write(item, json, written);
            }
            json.push(b']');
        }
        Value::Map(members) if members.size() > WORTH_COPYING => {
            let identity = Arc::as_ptr(&members.0).cast();
            if let Some(earlier) = written.get(&identity) {
                return json.extend_from_within(earlier.clone());
            }
            for (key, member) in members.iter() {
                json.push(if json.len() == start { b'{' } else { b',' });
                plain(&key.clone().into(), json);
                json.push(b':');
                write(member, json, written);
            }
            json.push(b'}');
            written.insert(identity, start..json.len());
        }
        other => plain(other, json),
    }
}

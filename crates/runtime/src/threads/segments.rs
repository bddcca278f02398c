//! Events to and from the rows of the journal.

use std::sync::Arc;

use superstep_engine::{Event, Record, Seq};
use superstep_store::Statement;
use superstep_store::journal::Segment;
use uuid::Uuid;

use crate::{Batch, Error, Result};

/// The row for `events` and for those in `unsaved`, which came before them and were only published.
pub(crate) fn segment(
    thread_key: i64,
    run_id: Option<Uuid>,
    unsaved: &[Arc<Batch>],
    events: &[Event],
    resumable: bool,
) -> Option<Statement> {
    let earlier = unsaved.iter().filter(|batch| batch.publisher.run_id == run_id).flat_map(|batch| &batch.events);
    let all = earlier.chain(events);
    let of_kind = |durable| all.clone().filter(move |event| event.kind.is_durable() == durable).map(Event::record);
    let (records, stream) = (encode(of_kind(true)), resumable.then(|| encode(of_kind(false))));
    Some(Segment { thread_key, seq: events.last()?.seq, run_id, records, stream }.insert())
}

pub(super) fn encode<K: serde::Serialize>(records: impl Iterator<Item = Record<K>>) -> Vec<u8> {
    let mut json = serde_json::Serializer::new(Vec::with_capacity(1024));
    serde::Serializer::collect_seq(&mut json, records).expect("events serialise as JSON");
    json.into_inner()
}

/// A row's events, in their order.
pub(super) struct Decoded {
    pub(super) last: Seq,
    pub(super) run_id: Option<Uuid>,
    pub(super) records: Vec<Record>,
    /// Whether it has all the events of a stream.
    pub(super) resumable: bool,
}

pub(super) fn decode(segment: Segment) -> Result<Decoded> {
    let read = |json: &[u8]| serde_json::from_slice::<Vec<Record>>(json).map_err(Error::internal);
    let mut records = read(&segment.records)?;
    if let Some(stream) = &segment.stream {
        records.extend(read(stream)?);
        records.sort_by_key(|record| record.0);
    }
    Ok(Decoded { last: segment.seq, run_id: segment.run_id, records, resumable: segment.stream.is_some() })
}

use std::sync::Arc;

use superstep_workflow::Failure;

use super::checkpoint::{Checkpoint, Origin, Saved};
use super::event::{Event, Kind};
use super::frame::Frame;
use super::ids::Seq;
use super::timeline::Timeline;
use crate::Changes;

/// A thread's timeline while it is being written, with the events that the host has not taken yet.
#[derive(Debug)]
pub struct Journal {
    pub timeline: Timeline,
    pub fresh: Vec<Event>,
    /// About how many bytes the fresh events take when stored.
    pub fresh_size: usize,
    /// The position of the last event.
    pub last: Seq,
    clock: fn() -> i64,
}

impl Journal {
    /// `clock` gives microseconds since 1970.
    pub fn new(timeline: Timeline, last: Seq, clock: fn() -> i64) -> Self {
        Self { timeline, fresh: Vec::new(), fresh_size: 0, last, clock }
    }

    pub fn now(&self) -> i64 {
        (self.clock)()
    }

    pub fn take_fresh(&mut self) -> Vec<Event> {
        self.fresh_size = 0;
        std::mem::take(&mut self.fresh)
    }

    /// Adds an event about the checkpoint at `at`. Checkpoints and amendments have their own methods.
    pub fn emit(&mut self, at: Option<Seq>, kind: Kind) {
        let at = at.map(|at| self.timeline.apply(at, &kind).expect("only an amendment can fail"));
        let seq = self.next_seq();
        self.push(Event { seq, at, kind });
    }

    pub(crate) fn amend(&mut self, at: Seq, changes: Changes, tasks: Vec<crate::Task>) -> Result<(), Failure> {
        let kind = Kind::Amended(changes, tasks);
        let at = Some(self.timeline.apply(at, &kind)?);
        let seq = self.next_seq();
        self.push(Event { seq, at, kind });
        Ok(())
    }

    /// Adds a checkpoint made by `origin`, unless its changes cannot be applied.
    pub(crate) fn checkpoint(&mut self, mut saved: Saved, origin: &Arc<Origin>) -> Result<Arc<Checkpoint>, Failure> {
        let parent = saved.parent.map(|parent| self.frame(parent));
        let before = parent.or(saved.caller.as_ref().map(|(caller, ..)| self.frame(*caller)));
        saved.parent_round = parent.map_or(0, |parent| parent.round);
        saved.origin = before.is_none_or(|before| before.checkpoint.origin != *origin).then(|| origin.clone());
        saved.graph = saved.graph.filter(|graph| parent.is_none_or(|parent| parent.checkpoint.graph != *graph));

        let seq = self.next_seq();
        let checkpoint = self.timeline.resolve(seq, Arc::new(saved))?.expect("its parent is known");
        let checkpoint = self.timeline.insert(self.timeline.with_snapshot_if_due(checkpoint));
        self.push(Event { seq, at: Some(checkpoint.clone()), kind: Kind::Checkpoint(checkpoint.saved.clone()) });
        Ok(checkpoint)
    }

    pub(crate) fn frame(&self, seq: Seq) -> &Arc<Frame> {
        self.timeline.frame(seq).expect("a checkpoint in use is kept")
    }

    fn next_seq(&self) -> Seq {
        self.now().max(self.last + 1)
    }

    fn push(&mut self, event: Event) {
        self.last = event.seq;
        self.fresh_size += event.kind.size();
        self.fresh.push(event);
    }
}

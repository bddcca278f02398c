//! Supersteps: plans tasks, applies reducers, routes and interrupts.
//!
//! All that happens is an [`Event`] in a [`Journal`]. The engine knows no SQL, no HTTP and no clock: a [`Host`]
//! commits the journal, keeps time and carries out calls.

mod begin;
mod change;
mod graph;
mod history;
mod host;
pub mod messages;
mod nodes;
mod question;
mod route;
mod task;
mod time_travel;

pub use begin::{Command, Opening, begin};
pub use change::{Change, Changes};
pub use graph::{Breakpoints, Execution, Options};
pub use history::checkpoint::{Argument, Checkpoint, Graph, Origin, Saved, Source, Subgraph, Task};
pub use history::event::{Ending, Event, Finished, Kind, Record, TaskEvent, Usage};
pub use history::frame::{Frame, Progress};
pub use history::ids::{CheckpointId, Seq, ThreadIdentity};
pub use history::journal::Journal;
pub use history::timeline::{AskedQuestion, Timeline};
pub use host::{Host, Permit};
pub use question::{Answer, Interrupt, Question, approves};
pub use time_travel::{COPY, StateUpdate, update_state};

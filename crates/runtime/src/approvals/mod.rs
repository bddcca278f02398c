//! Questions to people: the inbox, deadlines and channels.
//!
//! A thread's journal says which questions are open. The rows of `questions` follow it in the same commits, and add
//! one thing: an answer is decided there when its run is admitted, which may be before that run starts.

mod answer;
pub mod channels;
mod deadlines;
mod decide;
pub mod inbox;
mod outgoing;
pub mod record;
pub(crate) mod tracking;

//! A thread's history: the events that are stored, and what they add up to.
//!
//! The serialised form of these types is the stored format. A change must still read what earlier releases wrote.

pub mod checkpoint;
pub mod event;
pub mod frame;
pub mod ids;
pub mod journal;
pub mod timeline;

//! The stated limits on workflows and on the data that they handle.

/// Bytes in a workflow file.
pub const SOURCE_BYTES: usize = 2 << 20;
/// Levels of lists and objects in a value. It leaves room under the JSON reader's 128 for what wraps a value.
pub const NESTING: u32 = 100;
/// Bytes of JSON in a graph's state, and in any one value that a template makes.
pub const STATE_BYTES: usize = 32 << 20;
/// Tasks in one superstep.
pub const FAN_OUT: usize = 100_000;
/// Work of one template: a unit is one instruction, or 64 bytes made or read.
pub const TEMPLATE_FUEL: u64 = 2_000_000;
/// Levels of sub-workflows.
pub const SUBWORKFLOW_DEPTH: usize = 16;

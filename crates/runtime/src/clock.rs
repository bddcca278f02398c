//! Time, in microseconds since 1970.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use superstep_store::{Micros, Position};

pub const SECOND: Micros = 1_000_000;

pub fn now() -> Micros {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, micros)
}

/// The time, but never the same twice, so that rows made in this process sort in the order they were made.
pub fn tick() -> Micros {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = now();
    LAST.update(Ordering::Relaxed, Ordering::Relaxed, |last| now.max(last + 1)).saturating_add(1).max(now)
}

pub fn micros(length: Duration) -> Micros {
    length.as_micros().try_into().unwrap_or(Micros::MAX)
}

pub fn timestamp(time: Micros) -> Timestamp {
    Timestamp::from_microsecond(time).unwrap_or(Timestamp::MAX)
}

/// ISO 8601, with microseconds and an offset.
pub fn iso(time: Micros) -> String {
    format!("{:.6}", timestamp(time).display_with_offset(jiff::tz::Offset::UTC))
}

/// Follows the wall clock, which goes on while a machine is suspended.
pub async fn sleep_until(time: Micros) {
    while let Ok(left @ 1..) = u64::try_from(time.saturating_sub(now())) {
        tokio::time::sleep(Duration::from_micros(left).min(Duration::from_secs(60))).await;
    }
}

/// Two servers may make a row in the same microsecond.
const POSITIONS_PER_MICROSECOND: i64 = 1024;

/// A key that rises with time.
pub fn position() -> Position {
    first_position(tick()) + rand::random_range(0..POSITIONS_PER_MICROSECOND)
}

pub fn first_position(time: Micros) -> Position {
    time.saturating_mul(POSITIONS_PER_MICROSECOND)
}

pub fn time_of(position: Position) -> Micros {
    position / POSITIONS_PER_MICROSECOND
}

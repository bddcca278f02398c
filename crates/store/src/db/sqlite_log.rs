//! Moving SQLite's write-ahead log into the database file, beside the writer instead of in its way.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;

const PAGES_WORTH_MOVING: i64 = 2000;
const PAUSE: Duration = Duration::from_millis(20);

/// Starts the thread, which ends with the writer. Send to it after each commit.
pub(super) fn start(own: Connection, writer: &Arc<Mutex<Connection>>) -> std::io::Result<SyncSender<()>> {
    let ((committed, commits), writer) = (mpsc::sync_channel(1), Arc::downgrade(writer));
    std::thread::Builder::new().name("sqlite-log".into()).spawn(move || {
        for () in commits {
            // If it fails, the writer's own, later checkpoint takes over, and reports the cause.
            _ = checkpoint(&own, &writer);
            std::thread::sleep(PAUSE);
        }
    })?;
    Ok(committed)
}

fn checkpoint(own: &Connection, writer: &Weak<Mutex<Connection>>) -> rusqlite::Result<()> {
    let unmoved = |connection: &Connection, mode: &str| {
        let mut pragma = connection.prepare_cached(&format!("PRAGMA wal_checkpoint({mode})"))?;
        pragma.query_row([], |row| Ok(row.get::<_, i64>(1)? - row.get::<_, i64>(2)?))
    };
    if unmoved(own, "NOOP")? >= PAGES_WORTH_MOVING {
        // The log starts over only if a checkpoint catches up with the writer. Each pass leaves less for the
        // last one, which holds the writer up.
        unmoved(own, "PASSIVE")?;
        unmoved(own, "PASSIVE")?;
        writer.upgrade().map(|writer| unmoved(&writer.lock(), "PASSIVE")).transpose()?;
    }
    Ok(())
}

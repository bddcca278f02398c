//! Copying all data from one database to another: a backup, a restore or a move.

use std::hash::{DefaultHasher, Hash, Hasher};

use futures::future::try_join;
use tokio::sync::mpsc;

use crate::db::{Cell, Rows, Session};
use crate::{Database, Error, Result, migrations};

/// What belongs to the running servers and not to the data.
const NOT_COPIED: [&str; 2] = ["servers", "epoch"];

/// How many rows, and a hash of them that does not depend on their order.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tally {
    rows: u64,
    hash: u64,
}

impl Tally {
    fn add(&mut self, rows: &Rows) {
        for row in rows {
            let mut hasher = DefaultHasher::new();
            row.iter().for_each(|cell| (matches!(cell, Cell::Null), cell.bytes()).hash(&mut hasher));
            (self.rows, self.hash) = (self.rows + 1, self.hash.wrapping_add(hasher.finish()));
        }
    }
}

fn tables() -> Vec<&'static str> {
    migrations::tables().filter(|table| !NOT_COPIED.contains(table)).collect()
}

/// Whether nobody has stored anything yet.
pub async fn is_empty(database: &Database) -> Result<bool> {
    let any = "SELECT 1 FROM workflows UNION ALL SELECT 1 FROM users UNION ALL SELECT 1 FROM threads LIMIT 1";
    Ok(database.one::<(i64,)>(sql!(any)).await?.is_none())
}

pub async fn count_rows(database: &Database) -> Result<u64> {
    let counts: Vec<_> = tables().iter().map(|table| format!("(SELECT COUNT(*) FROM {table})")).collect();
    Ok(database.all::<(i64,)>(sql!(format!("SELECT {}", counts.join(" + ")))).await?[0].0 as u64)
}

/// Replaces all that `to` holds with one moment of `from`, which may be in use meanwhile. Each table is read back
/// and compared before the one commit. `progress` is told of rows as they arrive. Gives how many there were.
pub async fn copy(from: &Database, to: &Database, progress: impl Fn(u64)) -> Result<u64> {
    let tables = tables();
    let (mut source, mut target) = (from.session(&tables, false).await?, to.session(&tables, true).await?);
    let mut copied = 0;
    for table in tables {
        let columns = source.columns(table).await?.join(", ");
        let select = format!("SELECT {columns} FROM {table}");
        target.execute(&format!("DELETE FROM {table}")).await?;
        let insert = async |rows: Rows| {
            progress(rows.len() as u64);
            target.insert(table, &columns, rows).await
        };
        let sent = drain(&mut source, &select, insert).await?;
        if drain(&mut target, &select, async |_| Ok(())).await? != sent {
            return Err(Error::Corrupt(format!("table `{table}` did not arrive as it was sent; nothing was changed")));
        }
        copied += sent.rows;
    }
    target.execute("UPDATE epoch SET number = number + 1; COMMIT").await?;
    Ok(copied)
}

async fn drain(session: &mut Session, select: &str, mut take: impl AsyncFnMut(Rows) -> Result<()>) -> Result<Tally> {
    let ((sender, mut chunks), mut tally) = (mpsc::channel(1), Tally::default());
    let receive = async {
        while let Some(rows) = chunks.recv().await {
            tally.add(&rows);
            take(rows).await?;
        }
        Ok(())
    };
    try_join(session.read(select, sender), receive).await?;
    Ok(tally)
}

/// Writes an embedded database as one new file.
pub async fn save_as(database: &Database, file: &std::path::Path) -> Result<()> {
    let quoted = file.to_string_lossy().replace('\'', "''");
    database.session(&[], false).await?.execute(&format!("COMMIT; VACUUM INTO '{quoted}'")).await
}

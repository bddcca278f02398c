//! The embedded database: one writer on a thread of its own, and a pool of readers.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql, TransactionBehavior, params_from_iter};
use tokio::sync::Semaphore;

use super::writer::{Fault, Queue, Transact};
use super::{Cell, Error, Result, Row, Statement, Unit, sqlite_log};
use crate::migrations;

pub const FILE: &str = "superstep.db";
/// How many long queries run at once.
const SCANS: usize = 8;

pub(super) struct Sqlite {
    /// None for a database in memory, which is read through the writer's connection.
    folder: Option<PathBuf>,
    writer: Arc<Mutex<Connection>>,
    idle_readers: Mutex<Vec<Connection>>,
    scans: Arc<Semaphore>,
    server_lock: Mutex<Option<File>>,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::ConstraintViolation) => Self::Duplicate(error.to_string()),
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Corrupt(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl Sqlite {
    pub(super) fn open(folder: Option<&Path>, queue: Queue) -> Result<Arc<Self>> {
        let mut connection = connect(folder)?;
        // Changing the journal mode does not wait for others, so processes that start together take turns.
        let turn =
            folder.map(|folder| File::create(folder.join("setup.lock")).and_then(|file| file.lock().map(|()| file)));
        let _turn = turn.transpose().map_err(|error| Error::Unavailable(error.to_string()))?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA cache_size = -32000;
             PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 67108864;",
        )?;
        migrate(&mut connection)?;
        let writer = Arc::new(Mutex::new(connection));
        let committed =
            sqlite_log::start(connect(folder)?, &writer).map_err(|error| Error::Unavailable(error.to_string()))?;
        let serving = Writing { connection: writer.clone(), committed };
        std::thread::Builder::new()
            .name("sqlite-writer".into())
            .spawn(move || futures::executor::block_on(queue.serve(serving)))
            .map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok(Arc::new(Self {
            folder: folder.map(Path::to_owned),
            writer,
            idle_readers: Mutex::default(),
            scans: Arc::new(Semaphore::new(SCANS)),
            server_lock: Mutex::default(),
        }))
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        connect(self.folder.as_deref())
    }

    pub(super) fn lock_folder(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let file = File::create(folder.join("server.lock")).map_err(|error| Error::Unavailable(error.to_string()))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Refused(format!(
                "another server is using {}; several servers need PostgreSQL (STUDIO_DATABASE_URL)",
                folder.display()
            )),
            TryLockError::Error(error) => Error::Unavailable(error.to_string()),
        })?;
        *self.server_lock.lock() = Some(file);
        Ok(())
    }

    pub(super) async fn query(self: &Arc<Self>, statement: Statement, quick: bool) -> Result<Vec<Row>> {
        if quick {
            return self.read(&statement);
        }
        let (sqlite, permit) = (self.clone(), self.scans.clone().acquire_owned().await);
        let scan = tokio::task::spawn_blocking(move || (sqlite.read(&statement), permit).0);
        scan.await.map_err(|error| Error::Unavailable(error.to_string()))?
    }

    fn read(&self, statement: &Statement) -> Result<Vec<Row>> {
        let Some(folder) = &self.folder else { return read(&self.writer.lock(), statement) };
        let idle = self.idle_readers.lock().pop();
        let reader = idle.map_or_else(|| connect(Some(folder)), Ok)?;
        let rows = read(&reader, statement);
        self.idle_readers.lock().push(reader);
        rows
    }
}

fn connect(folder: Option<&Path>) -> Result<Connection> {
    let connection = folder.map_or_else(Connection::open_in_memory, |folder| Connection::open(folder.join(FILE)))?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    connection.set_prepared_statement_cache_capacity(128);
    Ok(connection)
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(migrations::CREATE_TABLE)?;
    let applied = read(&transaction, &migrations::applied())?;
    // SQLite would take an unknown type's values for numbers where they look like one.
    transaction.execute_batch(&migrations::missing(applied)?.replace("UUID", "BLOB"))?;
    Ok(transaction.commit()?)
}

fn read(connection: &Connection, statement: &Statement) -> Result<Vec<Row>> {
    let mut prepared = connection.prepare_cached(&statement.sql)?;
    let mut rows = prepared.query(params_from_iter(&statement.parameters))?;
    let mut found = Vec::new();
    while let Some(row) = rows.next()? {
        found.push(cells(row).into_iter());
    }
    Ok(found)
}

pub(super) fn cells(row: &rusqlite::Row) -> Vec<Cell> {
    (0..row.as_ref().column_count()).map(|column| cell(row.get_ref_unwrap(column))).collect()
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Integer(number as i64),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into()),
        ValueRef::Blob(bytes) => Cell::Blob(bytes.into()),
    }
}

impl ToSql for Cell {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Null => slot.assign_null(),
            Self::Integer(number) => slot.assign_int(*number),
            Self::Text(text) => slot.assign_transient_text(text),
            Self::Blob(bytes) => slot.assign_transient_blob(bytes),
            Self::Uuid(id) => slot.assign_transient_blob(id),
        }
    }
}

struct Writing {
    connection: Arc<Mutex<Connection>>,
    committed: SyncSender<()>,
}

impl Transact for Writing {
    async fn transact(&mut self, units: &[&Unit]) -> Result<Vec<bool>, Fault> {
        let connection = self.connection.lock();
        let run =
            |sql: &str, parameters: &[Cell]| connection.prepare_cached(sql)?.execute(params_from_iter(parameters));
        let store = |unit: &&Unit| {
            let held = unit.guard.as_ref().map_or(Ok(1), |guard| run(&guard.sql, &guard.parameters))? == 1;
            let mut statements = unit.statements.iter().filter(|_| held);
            statements.try_for_each(|statement| run(&statement.sql, &statement.parameters).map(drop)).map(|()| held)
        };
        let stored = run("BEGIN IMMEDIATE", &[])
            .and_then(|_| units.iter().map(store).collect::<Result<Vec<_>, _>>())
            .and_then(|held| run("COMMIT", &[]).map(|_| held));
        _ = self.committed.try_send(());
        stored.map_err(|error| {
            // After some errors SQLite has rolled back by itself, and this fails.
            _ = run("ROLLBACK", &[]);
            match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => Fault::Database(error.into()),
                _ => Fault::Statement(error.into()),
            }
        })
    }
}

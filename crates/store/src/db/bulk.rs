//! Whole tables out of one database and into another, each side in one transaction.

use std::pin::pin;

use deadpool_postgres::Client;
use futures::TryStreamExt;
use rusqlite::{Connection, params_from_iter};
use tokio::sync::mpsc;
use tokio_postgres::binary_copy::BinaryCopyInWriter;

use super::{Backend, Cell, Database, Error, Result, postgres, sqlite};

/// Rows are handed over in chunks of about this many bytes.
const CHUNK_BYTES: usize = 1 << 20;

pub(crate) type Rows = Vec<Vec<Cell>>;

/// A connection of its own, inside a transaction. Dropping it rolls back.
pub(crate) enum Session {
    Sqlite(Box<Connection>),
    Postgres(Box<deadpool_postgres::ClientWrapper>),
}

impl Database {
    /// Sees the database as it was at its first read. With `exclusive`, others wait to write until it ends.
    pub(crate) async fn session(&self, tables: &[&str], exclusive: bool) -> Result<Session> {
        match &*self.backend {
            Backend::Sqlite(sqlite) => {
                let connection = sqlite.connect()?;
                connection.execute_batch(if exclusive { "BEGIN IMMEDIATE" } else { "BEGIN" })?;
                Ok(Session::Sqlite(Box::new(connection)))
            }
            Backend::Postgres(postgres) => {
                let client = Client::take(postgres.scans.get().await?);
                let lock = if exclusive {
                    format!("LOCK TABLE {} IN EXCLUSIVE MODE", tables.join(", "))
                } else {
                    String::new()
                };
                let begin = "SET idle_in_transaction_session_timeout = 0; BEGIN ISOLATION LEVEL REPEATABLE READ";
                client.batch_execute(&format!("{begin}; {lock}")).await?;
                Ok(Session::Postgres(Box::new(client)))
            }
        }
    }
}

impl Session {
    pub(crate) async fn execute(&mut self, sql: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => Ok(connection.execute_batch(sql)?),
            Self::Postgres(client) => Ok(client.batch_execute(sql).await?),
        }
    }

    /// In the order of their names, which is the same in both databases however they came to be.
    pub(crate) async fn columns(&mut self, table: &str) -> Result<Vec<String>> {
        let select = format!("SELECT * FROM {table}");
        let mut names: Vec<String> = match self {
            Self::Sqlite(connection) => connection.prepare(&select)?.column_names().map(Into::into).collect(),
            Self::Postgres(client) => {
                client.prepare(&select).await?.columns().iter().map(|column| column.name().into()).collect()
            }
        };
        names.sort();
        Ok(names)
    }

    /// Sends the rows of a query. On SQLite it blocks its thread, so it is for the command line only.
    pub(crate) async fn read(&mut self, select: &str, chunks: mpsc::Sender<Rows>) -> Result<()> {
        let (mut chunk, mut size) = (Rows::new(), 0);
        let mut add = async |row: Option<Vec<Cell>>| {
            size += row.iter().flatten().map(|cell| cell.bytes().len() + 8).sum::<usize>();
            let full = row.is_none() || size > CHUNK_BYTES;
            chunk.extend(row);
            if full {
                size = 0;
                _ = chunks.send(std::mem::take(&mut chunk)).await;
            }
        };
        match self {
            Self::Sqlite(connection) => {
                let mut prepared = connection.prepare(select)?;
                for row in prepared.query_map([], |row| Ok(sqlite::cells(row)))? {
                    add(Some(row?)).await;
                }
            }
            Self::Postgres(client) => {
                let mut rows = pin!(client.query_raw(select, [0_i64; 0]).await?);
                while let Some(row) = rows.try_next().await? {
                    add(Some(postgres::cells(&row)?)).await;
                }
            }
        }
        add(None).await;
        Ok(())
    }

    pub(crate) async fn insert(&mut self, table: &str, columns: &str, rows: Rows) -> Result<()> {
        let Some(width) = rows.first().map(Vec::len) else { return Ok(()) };
        match self {
            Self::Sqlite(connection) => {
                let mut insert = connection
                    .prepare(&format!("INSERT INTO {table} ({columns}) VALUES ({})", vec!["?"; width].join(", ")))?;
                rows.iter().try_for_each(|row| insert.execute(params_from_iter(row)).map(drop)).map_err(Error::from)
            }
            Self::Postgres(client) => {
                let described = client.prepare(&format!("SELECT {columns} FROM {table}")).await?;
                let types: Vec<_> = described.columns().iter().map(|column| column.type_().clone()).collect();
                let sink = client.copy_in(&format!("COPY {table} ({columns}) FROM STDIN BINARY")).await?;
                let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
                for row in &rows {
                    writer.as_mut().write_raw(row).await?;
                }
                Ok(writer.finish().await.map(drop)?)
            }
        }
    }
}

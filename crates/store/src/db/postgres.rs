//! PostgreSQL: a pool for reads, and a writer that sends a whole batch in two round trips.

use std::error::Error as _;

use bytes::BytesMut;
use deadpool_postgres::{Client, Pool, PoolError};
use futures::future::{try_join, try_join_all};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use super::postgres_link::{Link, REPLY_TIMEOUT};
use super::writer::{Fault, Queue, Transact};
use super::{Cell, Error, Result, Row, Statement, Unit};
use crate::migrations;

const LOOKUPS: usize = 4;
const SCANS: usize = 4;

type Boxed = Box<dyn std::error::Error + Sync + Send>;

pub(super) struct Postgres {
    pub(super) link: Link,
    lookups: Pool,
    pub(super) scans: Pool,
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let message = match error.as_db_error() {
            Some(refusal) => refusal.message().to_owned(),
            None => error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}")),
        };
        if error.code() == Some(&SqlState::UNIQUE_VIOLATION) {
            Self::Duplicate(message)
        } else {
            Self::Unavailable(message)
        }
    }
}

impl From<PoolError> for Error {
    fn from(error: PoolError) -> Self {
        if let PoolError::Backend(error) = error { error.into() } else { Self::Unavailable(error.to_string()) }
    }
}

impl Postgres {
    pub(super) async fn open(url: &str, queue: Queue) -> Result<Self> {
        let link = Link::new(url)?;
        let (lookups, scans, writer) = (link.pool(LOOKUPS, true)?, link.pool(SCANS, false)?, link.pool(1, true)?);
        migrate(&writer.get().await?).await?;
        tokio::spawn(queue.serve(Writing(writer)));
        Ok(Self { link, lookups, scans })
    }

    pub(super) async fn query(&self, statement: &Statement, quick: bool) -> Result<Vec<Row>> {
        let client = if quick { &self.lookups } else { &self.scans }.get().await?;
        match tokio::time::timeout(REPLY_TIMEOUT, read(&client, statement, quick)).await {
            Ok(rows) => rows,
            Err(_) => Err(abandon(client)),
        }
    }
}

async fn migrate(client: &Client) -> Result<()> {
    // Servers that start together take turns.
    client.batch_execute("BEGIN; SELECT pg_advisory_xact_lock(hashtext('superstep migrations'))").await?;
    client.batch_execute(migrations::CREATE_TABLE).await?;
    let script = migrations::missing(read(client, &migrations::applied(), false).await?)?;
    let types = [("INTEGER", "BIGINT"), ("BLOB", "BYTEA"), (" TEXT", " TEXT COLLATE \"C\""), (" WITHOUT ROWID", "")];
    client.batch_execute(&types.iter().fold(script, |script, (ours, theirs)| script.replace(ours, theirs))).await?;
    Ok(client.batch_execute("COMMIT").await?)
}

/// Closes a connection that has gone silent, instead of returning it to its pool.
fn abandon(client: Client) -> Error {
    drop(Client::take(client));
    Error::Unavailable(format!("no reply within {} s", REPLY_TIMEOUT.as_secs()))
}

async fn prepare(client: &Client, statement: &Statement) -> Result<tokio_postgres::Statement, tokio_postgres::Error> {
    client.prepare_cached(&text(statement)).await
}

fn text(statement: &Statement) -> String {
    statement.sql.replace('?', "$")
}

/// A scan is planned for its own parameters each time, since its text and its best plan both vary.
async fn read(client: &Client, statement: &Statement, quick: bool) -> Result<Vec<Row>> {
    let parameters: Vec<_> = statement.parameters.iter().map(|cell| cell as &(dyn ToSql + Sync)).collect();
    let prepared = if quick { prepare(client, statement).await } else { client.prepare(&text(statement)).await };
    let rows = client.query(&prepared?, &parameters).await?;
    rows.iter().map(|row| Ok(cells(row)?.into_iter())).collect()
}

pub(super) fn cells(row: &tokio_postgres::Row) -> Result<Vec<Cell>> {
    (0..row.len()).map(|column| Ok(row.try_get(column)?)).collect()
}

/// Sends the statements without waiting between them, and gives how many rows each changed.
async fn pipeline<'a>(
    client: &Client,
    statements: impl Iterator<Item = &'a Statement>,
) -> Result<Vec<u64>, tokio_postgres::Error> {
    // Preparing may wait; done on the way, it would let later statements overtake.
    let mut prepared = Vec::new();
    for statement in statements {
        prepared.push((prepare(client, statement).await?, &statement.parameters));
    }
    try_join_all(prepared.iter().map(|(statement, parameters)| client.execute_raw(statement, *parameters))).await
}

struct Writing(Pool);

impl Transact for Writing {
    async fn transact(&mut self, units: &[&Unit]) -> Result<Vec<bool>, Fault> {
        let client = self.0.get().await.map_err(|error| Fault::Database(error.into()))?;
        let store = async {
            let guards = pipeline(&client, units.iter().filter_map(|unit| unit.guard.as_ref()));
            let mut changed = try_join(client.batch_execute("BEGIN"), guards).await?.1.into_iter();
            let held: Vec<_> = units.iter().map(|unit| unit.guard.is_none() || changed.next() == Some(1)).collect();
            let commit = sql!("COMMIT");
            let rest = units.iter().zip(&held).filter(|(_, held)| **held).flat_map(|(unit, _)| &unit.statements);
            pipeline(&client, rest.chain([&commit]).collect::<Vec<_>>().into_iter()).await.map(|_| held)
        };
        match tokio::time::timeout(REPLY_TIMEOUT, store).await {
            Ok(Ok(held)) => Ok(held),
            Ok(Err(error)) if error.as_db_error().is_some() && client.batch_execute("ROLLBACK").await.is_ok() => {
                Err(Fault::Statement(error.into()))
            }
            Ok(Err(error)) => {
                drop(Client::take(client));
                Err(Fault::Database(error.into()))
            }
            Err(_) => Err(Fault::Database(abandon(client))),
        }
    }
}

impl ToSql for Cell {
    fn to_sql(&self, column: &Type, out: &mut BytesMut) -> Result<IsNull, Boxed> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) if *column == Type::INT4 => i32::try_from(*number)?.to_sql(column, out),
            Self::Integer(number) => number.to_sql_checked(column, out),
            Self::Text(text) => text.to_sql_checked(column, out),
            Self::Blob(bytes) if *column == Type::UUID => uuid::Uuid::from_slice(bytes)?.to_sql(column, out),
            Self::Blob(bytes) => bytes.to_sql_checked(column, out),
            Self::Uuid(id) => id.to_sql_checked(column, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Cell {
    fn from_sql(column: &Type, raw: &[u8]) -> Result<Self, Boxed> {
        Ok(match *column {
            Type::INT8 => Self::Integer(FromSql::from_sql(column, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(column, raw)?.into()),
            Type::VOID => Self::Null,
            Type::BOOL => Self::Integer(bool::from_sql(column, raw)?.into()),
            Type::TEXT => Self::Text(FromSql::from_sql(column, raw)?),
            Type::BYTEA => Self::Blob(raw.into()),
            Type::UUID => Self::Uuid(FromSql::from_sql(column, raw)?),
            _ => return Err(format!("a column of type {column} needs a CAST").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Boxed> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

//! What holds for the whole database.

use crate::{Database, Result, Statement};

row! {
    pub struct Setting in "settings" {
        pub name: String,
        pub value: String,
    }
}

pub async fn get(database: &Database, name: &str) -> Result<Option<String>> {
    let found = database.one::<Setting>(sql!(Setting::select("WHERE name = ?1"), name)).await?;
    Ok(found.map(|setting| setting.value))
}

/// A number that rises with every change to workflows, users, shares and tokens.
pub async fn epoch(database: &Database) -> Result<i64> {
    Ok(database.one(sql!("SELECT number FROM epoch")).await?.map_or(0, |(number,)| number))
}

/// Makes every server drop what it has cached of workflows, users, shares and tokens.
pub fn next_epoch() -> Statement {
    sql!("UPDATE epoch SET number = number + 1")
}

/// A guard that holds if the epoch is still `from`, and then adds `step` to it.
pub fn move_epoch(from: i64, step: i64) -> Statement {
    sql!("UPDATE epoch SET number = ?2 WHERE number = ?1", from, from + step)
}

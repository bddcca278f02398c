//! `backup`, `restore` and `move`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use superstep_runtime::{Runtime, Settings};
use superstep_store::{Database, Location, SQLITE_FILE, transfer};

use crate::settings::Storage;

#[derive(Args)]
#[command(after_help = "It may run while servers do. The file has no secret key; keep that separately.")]
pub struct Backup {
    /// The file to create
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
#[command(after_help = "It may run while servers do, and needs the secret key that the backup was made with.")]
pub struct Restore {
    /// A backup of either kind of database
    file: PathBuf,
    /// Go on although the database holds data, all of which is then lost
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
#[command(after_help = "Stop the server first. The data folder is left as it is.")]
pub struct Move {
    /// The postgres:// URL of an empty database
    #[arg(long, value_name = "URL", env = "STUDIO_MOVE_TO", hide_env_values = true)]
    to: String,
    #[command(flatten)]
    storage: Storage,
}

async fn copy(from: &Database, to: &Database) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} rows, {eta} left")?;
    let bar = ProgressBar::new(transfer::count_rows(from).await.unwrap_or_default()).with_style(style);
    let rows = transfer::copy(from, to, |rows| bar.inc(rows)).await?;
    bar.finish_and_clear();
    println!("{rows} rows were copied, read back and found the same.");
    Ok(())
}

/// Beside `file`, since the system's folder for temporary files is often small.
fn scratch_beside(file: &Path) -> Result<tempfile::TempDir> {
    let folder = file.with_file_name(".");
    tempfile::tempdir_in(&folder).with_context(|| format!("{} cannot be written to", folder.display()))
}

/// A command that only reads must not make an empty database out of a mistyped folder.
fn existing(storage: &Storage) -> Result<Settings> {
    ensure!(storage.exists(), "there is no database in {}", storage.data_dir.display());
    storage.settings()
}

impl Backup {
    pub async fn run(self) -> Result<()> {
        ensure!(!self.file.exists(), "{} exists already", self.file.display());
        let (source, scratch) =
            (Database::open(&existing(&self.storage)?.location).await?, scratch_beside(&self.file)?);
        let staged = Database::open(&Location::Folder(scratch.path().into())).await?;
        copy(&source, &staged).await?;
        // Only its owner can read a temporary file, and it gets its name only once it is whole.
        let backup = tempfile::NamedTempFile::new_in(scratch.path())?;
        transfer::save_as(&staged, backup.path()).await?;
        backup.as_file().sync_all()?;
        Ok(backup.persist_noclobber(&self.file).map(drop)?)
    }
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let settings = self.storage.settings()?;
        let target = Database::open(&settings.location).await?;
        let empty = transfer::is_empty(&target).await?;
        ensure!(empty || self.replace, "the database holds data; add --replace to lose it for the backup's");
        // Opening an older backup migrates it, so that is done to a copy.
        let scratch = scratch_beside(&self.file).or_else(|_| tempfile::tempdir())?;
        let copied = std::fs::copy(&self.file, scratch.path().join(SQLITE_FILE));
        copied.with_context(|| format!("{} cannot be read", self.file.display()))?;
        let backup = Runtime::open(Settings { location: Location::Folder(scratch.path().into()), ..settings }).await;
        let backup = backup.with_context(|| format!("{} cannot be restored", self.file.display()))?;
        ensure!(!transfer::is_empty(&backup.database).await?, "{} holds no data", self.file.display());
        copy(&backup.database, &target).await
    }
}

impl Move {
    pub async fn run(self) -> Result<()> {
        ensure!(
            !self.storage.is_postgres(),
            "this moves the embedded database, so STUDIO_DATABASE_URL must not be set"
        );
        let source = Runtime::open(existing(&self.storage)?).await?;
        source.database.claim_for_server().context("stop the server first")?;
        let target = Database::open(&Location::Postgres(self.to)).await?;
        ensure!(transfer::is_empty(&target).await?, "the PostgreSQL database holds data already");
        copy(&source.database, &target).await?;
        println!("Start the servers with STUDIO_DATABASE_URL set to that URL, and STUDIO_SECRET_KEY to the same key");
        println!("as before. Unless you chose it, it is in {}.", self.storage.data_dir.join("secret.key").display());
        Ok(())
    }
}

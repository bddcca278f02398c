use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use futures::{StreamExt, TryStreamExt};
use indicatif::{ProgressBar, ProgressStyle};
use superstep_nodes::documents::{self, Passage};
use superstep_runtime::{Caller, Memory, NewItem, Runtime, Settings};
use superstep_workflow::{Text, map};

use crate::settings::{Embeddings, Storage};

const FILES_AT_ONCE: usize = 4;
/// Between a file's name and a passage's number in a key. No file's name can go on after it, so it ends the name.
const BEFORE_NUMBER: &str = "/#";

#[derive(Args)]
pub struct Store {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
enum Action {
    /// Cut text, Markdown and PDF files into passages, and put them into a workflow's store
    Load(Load),
}

#[derive(Args)]
#[command(after_help = "Loading a file again replaces its passages. The exit status is 1 if a file could not be read.")]
struct Load {
    /// A folder, or one file
    path: PathBuf,
    /// The workflow whose `store` nodes find them, with `scope: workflow`
    #[arg(long, value_name = "ID")]
    workflow: String,
    /// The namespace's labels, joined by periods
    #[arg(long, default_value = "documents", value_name = "LABELS")]
    namespace: String,
    /// Also remove the passages of files that are no longer in the folder
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    embeddings: Embeddings,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The folder's own name is part of it, so that the files of two folders do not replace each other.
fn source(root: &Path, file: &Path) -> String {
    let below = file.strip_prefix(root.parent().unwrap_or(root)).unwrap_or(file);
    below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn item(source: &str, number: usize, Passage { text, page }: Passage) -> NewItem {
    let value = map! { "text" => text, "source" => source, "page" => page };
    NewItem {
        key: format!("{source}{BEFORE_NUMBER}{number:05}").into(),
        value: value.filtered(|key| !value[key].is_null()),
        index: Some(vec!["text".into()]),
        ttl_minutes: None,
    }
}

/// Gives the number of passages, or why the file cannot be read.
async fn load_file(
    memory: &Memory<'_>,
    namespace: &[Text],
    source: &str,
    file: PathBuf,
) -> Result<Result<usize, String>> {
    let passages = match tokio::task::spawn_blocking(move || documents::read(&file)).await? {
        Ok(passages) => passages,
        Err(cause) => return Ok(Err(cause)),
    };
    let items: Vec<_> = (1..).zip(passages).map(|(number, passage)| item(source, number, passage)).collect();
    let count = items.len();
    memory.replace(namespace, &format!("{source}{BEFORE_NUMBER}"), items).await.with_context(|| source.to_owned())?;
    Ok(Ok(count))
}

impl Store {
    pub async fn run(self) -> Result<ExitCode> {
        let Action::Load(load) = self.action;
        let root = load.path.canonicalize().with_context(|| format!("{} cannot be read", load.path.display()))?;
        let (files, others) = documents::find(&root).map_err(|cause| anyhow!(cause))?;
        ensure!(!files.is_empty(), "there is no text, Markdown or PDF file in {}", load.path.display());
        let runtime =
            Runtime::open(Settings { embedding_model: load.embeddings.model()?, ..self.storage.settings()? }).await?;
        let memory = runtime.memory(&Caller::operator(), Some(&load.workflow)).await?;
        let namespace: Vec<_> = load.namespace.split('.').map(Text::from).collect();

        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} files, {eta} left  {wide_msg}")?;
        let progress = ProgressBar::new(files.len() as u64).with_style(style);
        let loading = futures::stream::iter(&files).map(async |file| {
            let source = source(&root, file);
            progress.set_message(source.clone());
            let loaded = load_file(&memory, &namespace, &source, file.clone()).await?;
            progress.inc(1);
            anyhow::Ok(
                loaded.inspect_err(|cause| progress.suspend(|| eprintln!("{source} was not loaded: {cause}"))).ok(),
            )
        });
        let loaded: Result<Vec<_>> = loading.buffer_unordered(FILES_AT_ONCE).try_collect().await;
        progress.finish_and_clear();
        let loaded: Vec<_> = loaded?.into_iter().flatten().collect();
        println!("loaded {} from {}", counted(loaded.iter().sum(), "passage"), counted(loaded.len(), "file"));
        if let Some(first) = others.first() {
            println!("left out {} of other types, such as {}", counted(others.len(), "file"), source(&root, first));
        }

        let (folder, keys) = (format!("{}/", source(&root, &root)), memory.keys(&namespace).await?);
        let present: BTreeSet<_> = files.iter().map(|file| source(&root, file)).collect();
        let stored = keys.iter().filter_map(|key| Some(key.rsplit_once(BEFORE_NUMBER)?.0));
        let gone: BTreeSet<_> =
            stored.filter(|source| source.starts_with(&folder) && !present.contains(*source)).collect();
        for source in gone {
            if load.prune {
                memory.replace(&namespace, &format!("{source}{BEFORE_NUMBER}"), Vec::new()).await?;
                println!("removed {source}");
            } else {
                println!("{source} is no longer in the folder; --prune removes its passages");
            }
        }
        Ok(if loaded.len() == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

//! Assistants: each workflow's own, and those that callers make from a workflow and a context.

use std::sync::Arc;

use superstep_store::assistants::{self, Settings};
use superstep_store::{Json, Micros, Unit, thread_search};
use superstep_workflow::{Map, Program, Text, Versions, map};
use uuid::Uuid;

use crate::{Caller, Code, Entry, Error, Result, Runtime, clock};

#[derive(Clone, Debug)]
pub struct Assistant {
    pub id: Text,
    pub version: i64,
    pub settings: Settings,
    pub created_at: Micros,
    pub updated_at: Micros,
    /// The version of its workflow that an editor asked for as `ID@VERSION`; otherwise empty.
    pub(crate) pinned: Arc<Versions>,
}

/// What to change; the metadata's top-level keys are merged.
#[derive(Default)]
pub struct AssistantChange {
    pub graph_id: Option<Text>,
    pub name: Option<Text>,
    pub description: Option<Text>,
    pub config: Option<Map>,
    pub context: Option<Map>,
    pub metadata: Map,
}

impl AssistantChange {
    /// `config.configurable` is made the same as the context.
    pub fn apply(&self, old: &Settings) -> Settings {
        let context = self.context.as_ref().unwrap_or(&old.context).clone();
        let mut config = self.config.as_ref().unwrap_or(&old.config).filtered(|key| key != "configurable");
        if !context.is_empty() {
            config.insert("configurable", context.clone());
        }
        Settings {
            graph_id: self.graph_id.as_ref().unwrap_or(&old.graph_id).clone(),
            name: self.name.as_ref().unwrap_or(&old.name).clone(),
            description: self.description.clone().or(old.description.clone()),
            metadata: old.metadata.clone().merged(&self.metadata),
            config,
            context,
        }
    }
}

impl From<assistants::Assistant> for Assistant {
    fn from(row: assistants::Assistant) -> Self {
        let assistants::Assistant { id, version, settings, created_at, updated_at, .. } = row;
        Self {
            id: id.to_string().into(),
            version,
            settings: settings.0,
            created_at,
            updated_at,
            pinned: Arc::default(),
        }
    }
}

impl Assistant {
    pub(crate) fn of_workflow(entry: &Entry) -> Self {
        let Entry { row, workflow, .. } = entry;
        let settings = Settings {
            graph_id: row.id.clone(),
            name: workflow.title().clone(),
            description: workflow.description.clone(),
            metadata: map! { "created_by" => "system" },
            ..Settings::default()
        };
        let (created_at, updated_at) = (row.created_at, row.updated_at);
        Self { id: row.id.clone(), version: row.version, settings, created_at, updated_at, pinned: Arc::default() }
    }
}

/// The part of `context` that the workflow declares, checked for its types.
pub(crate) fn declared_context(program: &Program, context: &Map) -> Result<Map> {
    for (name, value) in context.iter() {
        let checked = program.context_field(name).map_or(Ok(()), |field| field.check(name, value));
        checked.map_err(|cause| Error::invalid(format!("in the context, {cause}")))?;
    }
    Ok(context.filtered(|name| program.context_field(name).is_some()))
}

impl Runtime {
    pub async fn assistant(&self, caller: &Caller, id: &str) -> Result<Assistant> {
        if let Some((workflow, Ok(version))) = id.split_once('@').map(|(workflow, version)| (workflow, version.parse()))
            && caller.may_edit(workflow)
        {
            let entry = self.entry(caller, workflow).await?;
            let pinned = Box::pin(self.pin(caller, &entry, version)).await?;
            return Ok(Assistant { id: id.into(), version, pinned, ..Assistant::of_workflow(&entry) });
        } else if id.parse::<Uuid>().is_ok() && self.catalog().await?.get(id).is_none() {
            return Box::pin(self.stored_assistant(caller, id)).await.map(Assistant::from);
        }
        Ok(Assistant::of_workflow(&*self.entry(caller, id).await?))
    }

    /// The workflow that new input to this assistant runs.
    pub async fn program_of(&self, assistant: &Assistant) -> Result<Arc<Program>> {
        let program = self.program(&assistant.settings.graph_id, &assistant.pinned).await?;
        self.require_calls_shared(&program, &assistant.pinned).await?;
        Ok(program)
    }

    async fn stored_assistant(&self, caller: &Caller, id: &str) -> Result<assistants::Assistant> {
        let Ok(uuid) = id.parse() else {
            self.entry(caller, id).await?;
            return Err(Error::denied("a workflow's own assistant changes only with the workflow"));
        };
        let visible = |row: &assistants::Assistant| {
            caller.access(&row.workflow_id).is_some() && caller.visible.includes(&row.owner(), Some(&row.workflow_id))
        };
        let row = assistants::get(&self.database, uuid).await?.filter(visible);
        row.ok_or_else(|| Error::missing(Code::AssistantNotFound, "assistant", id))
    }

    /// All that the caller may run.
    pub async fn assistants(&self, caller: &Caller) -> Result<Vec<Assistant>> {
        let stored = assistants::list(&self.database, &caller.visible).await?.into_iter().map(Assistant::from);
        let catalog = self.catalog().await?;
        let all = catalog.entries().map(|entry| Assistant::of_workflow(entry)).chain(stored);
        Ok(all.filter(|assistant| caller.access(&assistant.settings.graph_id).is_some()).collect())
    }

    pub async fn create_assistant(
        &self,
        caller: &Caller,
        id: Uuid,
        settings: Settings,
        keep_existing: bool,
    ) -> Result<Assistant> {
        caller.refuse_viewer("create assistants")?;
        caller.refuse_end_user("create assistants")?;
        declared_context(&*self.entry(caller, &settings.graph_id).await?.program()?, &settings.context)?;
        let now = clock::tick();
        let row = assistants::Assistant {
            id,
            owner: caller.owner.account.clone(),
            end_user: caller.owner.end_user.clone(),
            workflow_id: settings.graph_id.clone(),
            version: 1,
            settings: Json(settings),
            created_at: now,
            updated_at: now,
        };
        if self.database.commit(Unit::guarded(row.insert_if_new()).and([row.as_version().insert()])).await? {
            return Ok(row.into());
        }
        let existing = self.stored_assistant(caller, &id.to_string()).await.ok().filter(|_| keep_existing);
        existing.map(Into::into).ok_or_else(|| Error::new(Code::AssistantExists, format!("the id `{id}` is taken")))
    }

    pub async fn update_assistant(&self, caller: &Caller, id: &str, change: &AssistantChange) -> Result<Assistant> {
        caller.refuse_viewer("change assistants")?;
        loop {
            let old = self.stored_assistant(caller, id).await?;
            let settings = change.apply(&old.settings);
            declared_context(&*self.entry(caller, &settings.graph_id).await?.program()?, &settings.context)?;
            let highest = assistants::versions(&self.database, old.id).await?.first().map_or(0, |first| first.version);
            let (new, unit) = switched(old, highest + 1, settings);
            if self.database.commit(unit.and([new.as_version().insert()])).await? {
                return Ok(new.into());
            }
        }
    }

    /// Newest first.
    pub async fn assistant_versions(&self, caller: &Caller, id: &str) -> Result<Vec<Assistant>> {
        let current = self.assistant(caller, id).await?;
        let Ok(id) = id.parse() else { return Ok(vec![current]) };
        let versions = assistants::versions(&self.database, id).await?.into_iter();
        let as_assistant = |assistants::Version { version, settings, created_at, .. }| Assistant {
            version,
            settings: settings.0,
            created_at,
            ..current.clone()
        };
        Ok(versions.map(as_assistant).collect())
    }

    pub async fn set_assistant_version(&self, caller: &Caller, id: &str, version: i64) -> Result<Assistant> {
        caller.refuse_viewer("change assistants")?;
        loop {
            let old = self.stored_assistant(caller, id).await?;
            let chosen = assistants::versions(&self.database, old.id).await?.into_iter().find(|v| v.version == version);
            let chosen = chosen.ok_or_else(|| Error::missing(Code::VersionNotFound, "version", version))?;
            let (new, unit) = switched(old, version, chosen.settings.0);
            if self.database.commit(unit).await? {
                return Ok(new.into());
            }
        }
    }

    /// Its crons go with it, and if asked the threads of the caller's that it ran last.
    pub async fn delete_assistant(self: &Arc<Self>, caller: &Caller, id: &str, with_threads: bool) -> Result<()> {
        let row = self.stored_assistant(caller, id).await?;
        if with_threads {
            let filter = thread_search::Filter::new(caller.visible.clone());
            self.delete_threads(&thread_search::Filter { assistant_id: Some(id.into()), unlisted: true, ..filter })
                .await?;
        }
        self.database.commit(assistants::delete(row.id)).await?;
        Ok(())
    }
}

fn switched(old: assistants::Assistant, version: i64, settings: Settings) -> (assistants::Assistant, Unit) {
    let (before, workflow_id) = (old.updated_at, settings.graph_id.clone());
    let new =
        assistants::Assistant { version, workflow_id, settings: Json(settings), updated_at: clock::tick(), ..old };
    let unit = Unit::guarded(assistants::update(&new, before));
    (new, unit)
}

-- Times are microseconds since 1970. Users' text is JSON or a BLOB, since PostgreSQL's TEXT cannot hold U+0000.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- One row. Its number rises with every change to what servers cache: workflows, users, shares and tokens.
CREATE TABLE epoch (
    number INTEGER NOT NULL
);
INSERT INTO epoch (number) VALUES (0);

-- A server's lease covers every run that names it.
CREATE TABLE servers (
    id UUID PRIMARY KEY,
    expires_at INTEGER NOT NULL
);

CREATE TABLE users (
    id UUID PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    password_hash TEXT,
    disabled INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE tokens (
    id UUID PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    prefix TEXT NOT NULL,
    name TEXT NOT NULL,
    user_id UUID,
    workflow_id TEXT,
    end_user TEXT,
    parent_id UUID,
    created_at INTEGER NOT NULL,
    expires_at INTEGER
);
CREATE INDEX tokens_by_expiry ON tokens (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE workflows (
    id TEXT PRIMARY KEY,
    owner_id UUID,
    version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);

CREATE TABLE workflow_versions (
    workflow_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    source BLOB NOT NULL,
    author_id UUID,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (workflow_id, version)
);

CREATE TABLE shares (
    user_id UUID NOT NULL,
    workflow_id TEXT NOT NULL,
    access TEXT NOT NULL,
    PRIMARY KEY (user_id, workflow_id)
);

CREATE TABLE assistants (
    id UUID PRIMARY KEY,
    owner TEXT NOT NULL,
    end_user TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    settings TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX assistants_by_owner ON assistants (owner);

CREATE TABLE assistant_versions (
    assistant_id UUID NOT NULL,
    version INTEGER NOT NULL,
    settings TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (assistant_id, version)
);

-- `key` rises with time, so the rows of a thread's runs and journal are appended, whatever id a client chose.
CREATE TABLE threads (
    key INTEGER PRIMARY KEY,
    id UUID NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    end_user TEXT NOT NULL,
    listed INTEGER NOT NULL,
    workflow_id TEXT,
    assistant_id TEXT,
    metadata TEXT NOT NULL,
    status TEXT NOT NULL,
    error TEXT,
    open_runs INTEGER NOT NULL,
    active_run UUID,
    seq INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    ttl INTEGER,
    ttl_keeps_latest INTEGER NOT NULL,
    expires_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX threads_by_change ON threads (updated_at) WHERE listed = 1;
CREATE INDEX threads_by_owner ON threads (owner, end_user, updated_at) WHERE listed = 1;
CREATE INDEX threads_by_workflow ON threads (workflow_id, updated_at, listed);
CREATE INDEX threads_unsettled ON threads (status, updated_at) WHERE status <> 'idle';
CREATE INDEX threads_busy ON threads (updated_at) WHERE open_runs > 0;
CREATE INDEX threads_by_expiry ON threads (expires_at) WHERE expires_at IS NOT NULL;

-- A hash for each path and value in a thread's metadata.
CREATE TABLE thread_labels (
    label INTEGER NOT NULL,
    thread_key INTEGER NOT NULL,
    PRIMARY KEY (label, thread_key)
) WITHOUT ROWID;
CREATE INDEX thread_labels_by_thread ON thread_labels (thread_key);

-- A row holds the events of one commit, up to and including position `seq`.
CREATE TABLE journal (
    thread_key INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    run_id UUID,
    records BLOB NOT NULL,
    stream BLOB,
    PRIMARY KEY (thread_key, seq)
);
CREATE INDEX journal_streams ON journal (seq) WHERE stream IS NOT NULL;

CREATE TABLE runs (
    id UUID PRIMARY KEY,
    thread_key INTEGER NOT NULL,
    thread_id UUID NOT NULL,
    workflow_id TEXT NOT NULL,
    workflow_version INTEGER NOT NULL,
    assistant_id TEXT NOT NULL,
    status TEXT NOT NULL,
    paused INTEGER NOT NULL,
    caller_kind TEXT NOT NULL,
    caller_name TEXT NOT NULL,
    metadata TEXT NOT NULL,
    plan TEXT NOT NULL,
    ending TEXT,
    idempotency BLOB,
    server_id UUID,
    attempt INTEGER NOT NULL,
    first_seq INTEGER,
    last_seq INTEGER,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    started_at INTEGER,
    updated_at INTEGER NOT NULL
);
CREATE INDEX runs_by_thread ON runs (thread_key, created_at);
CREATE INDEX runs_by_workflow ON runs (workflow_id, created_at);
CREATE INDEX runs_failed ON runs (workflow_id, created_at) WHERE status = 'error';
CREATE INDEX runs_cancelled ON runs (workflow_id, created_at) WHERE status = 'interrupted';
CREATE INDEX runs_paused ON runs (workflow_id, created_at) WHERE paused = 1;
CREATE INDEX runs_pending ON runs (due_at) WHERE status = 'pending';
CREATE INDEX runs_running ON runs (server_id) WHERE status = 'running';
CREATE UNIQUE INDEX runs_by_idempotency ON runs (idempotency) WHERE idempotency IS NOT NULL;

CREATE TABLE crons (
    id UUID PRIMARY KEY,
    owner TEXT NOT NULL,
    end_user TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    assistant_id TEXT NOT NULL,
    thread_key INTEGER,
    thread_id UUID,
    schedule TEXT NOT NULL,
    timezone TEXT,
    enabled INTEGER NOT NULL,
    metadata TEXT NOT NULL,
    payload TEXT NOT NULL,
    next_at INTEGER,
    end_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX crons_due ON crons (next_at) WHERE enabled = 1;
CREATE INDEX crons_by_thread ON crons (thread_key) WHERE thread_key IS NOT NULL;

-- What is to go out. A row is committed with its cause; one that was given up on has no `due_at`.
CREATE TABLE outbox (
    id UUID PRIMARY KEY,
    kind TEXT NOT NULL,
    thread_key INTEGER,
    payload TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    error TEXT,
    created_at INTEGER NOT NULL,
    due_at INTEGER
);
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_by_thread ON outbox (thread_key) WHERE thread_key IS NOT NULL;

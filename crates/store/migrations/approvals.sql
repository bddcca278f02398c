-- What the threads' journals say of questions, in a form that can be listed. Written in units that the thread guards.
CREATE TABLE questions (
    id UUID PRIMARY KEY,
    thread_key INTEGER NOT NULL,
    thread_id UUID NOT NULL,
    owner TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    run_id UUID,
    node TEXT NOT NULL,
    value TEXT NOT NULL,
    policy TEXT NOT NULL,
    stage TEXT NOT NULL,
    position INTEGER NOT NULL,
    escalated INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL,
    decision TEXT,
    held_by UUID,
    asked_at INTEGER NOT NULL,
    due_at INTEGER
);
CREATE INDEX questions_by_thread ON questions (thread_key);
CREATE INDEX questions_by_stage ON questions (stage, position);
CREATE INDEX questions_by_owner ON questions (owner, stage, position);
CREATE INDEX questions_by_workflow ON questions (workflow_id, stage, position);
CREATE INDEX questions_due ON questions (due_at) WHERE due_at IS NOT NULL;

-- Each email address and role that a question names.
CREATE TABLE approvers (
    thread_key INTEGER NOT NULL,
    question_id UUID NOT NULL,
    person TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    closed INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (thread_key, question_id, person)
) WITHOUT ROWID;
CREATE INDEX approvers_by_person ON approvers (person, closed, position);
CREATE INDEX approvers_by_workflow ON approvers (person, workflow_id, closed, position);

-- Chat messages that still have buttons. They outlive their thread until they have been edited.
CREATE TABLE chat_messages (
    connection TEXT NOT NULL,
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    question_id UUID NOT NULL,
    body TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    PRIMARY KEY (connection, chat, message)
);
CREATE INDEX chat_messages_by_question ON chat_messages (question_id);

CREATE TABLE chat_accounts (
    connection TEXT NOT NULL,
    account TEXT NOT NULL,
    user_id UUID NOT NULL,
    name TEXT NOT NULL,
    linked_at INTEGER NOT NULL,
    PRIMARY KEY (connection, account)
);
CREATE UNIQUE INDEX chat_accounts_by_user ON chat_accounts (user_id, connection);

-- The one-time code that links a chat account; a user has at most one for each connection.
CREATE TABLE chat_codes (
    connection TEXT NOT NULL,
    user_id UUID NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (connection, user_id)
);

-- Work that one server does, for as long as it has a lease.
CREATE TABLE duties (
    name TEXT PRIMARY KEY,
    server_id UUID NOT NULL
);

CREATE TABLE audit (
    position INTEGER PRIMARY KEY,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    details TEXT NOT NULL
);

CREATE INDEX outbox_failed ON outbox (created_at) WHERE error IS NOT NULL;

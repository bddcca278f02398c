ALTER TABLE tokens ADD COLUMN is_session INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN last_used_at INTEGER;

-- One-time links. One that sets up the first admin has no user.
CREATE TABLE links (
    hash BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    user_id UUID,
    expires_at INTEGER NOT NULL
);

-- Set while a workflow's threads are being deleted. Its id is not free until they are gone.
ALTER TABLE workflows ADD COLUMN deleted_at INTEGER;

ALTER TABLE workflow_versions ADD COLUMN note TEXT;
-- A draft has a negative version, and is disposable until it has been used as an assistant.
ALTER TABLE workflow_versions ADD COLUMN disposable INTEGER NOT NULL DEFAULT 0;

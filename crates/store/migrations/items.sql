-- The id joins owner, end user and address. With a key of three columns, PostgreSQL reads all of an owner's items to
-- find a few of them until it has statistics.
CREATE TABLE items (
    id BLOB PRIMARY KEY,
    owner TEXT NOT NULL,
    end_user TEXT NOT NULL,
    address BLOB NOT NULL,
    namespace BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    lifetime INTEGER,
    expires_at INTEGER,
    model TEXT,
    stamp INTEGER,
    indexed TEXT NOT NULL,
    value TEXT NOT NULL,
    vectors BLOB
);
CREATE INDEX items_by_model ON items (owner, end_user, model) WHERE model IS NOT NULL;
CREATE INDEX items_by_stamp ON items (owner, end_user, stamp) WHERE stamp IS NOT NULL;
CREATE INDEX items_by_expiry ON items (expires_at) WHERE expires_at IS NOT NULL;

-- One row. Its lock makes stamps commit in the order of their numbers.
CREATE TABLE item_stamps (
    number INTEGER NOT NULL
);
INSERT INTO item_stamps (number) VALUES (0);

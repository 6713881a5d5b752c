-- +goose Up

-- Times are Unix milliseconds, except in the ledger, where they are hashed as text.

CREATE TABLE ledger (
    chain         TEXT    NOT NULL,
    seq           INTEGER NOT NULL,
    id            TEXT    NOT NULL,
    type          TEXT    NOT NULL,
    payload       TEXT    NOT NULL,
    timestamp     TEXT    NOT NULL,
    previous_hash TEXT    NOT NULL,
    hash          TEXT    NOT NULL,
    PRIMARY KEY (chain, seq)
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER ledger_no_update BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER ledger_no_delete BEFORE DELETE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
-- +goose StatementEnd

CREATE TABLE ledger_attachments (
    hash TEXT PRIMARY KEY,
    data BLOB NOT NULL
) STRICT;

CREATE TABLE escalations (
    id         TEXT PRIMARY KEY,
    intent_id  TEXT    NOT NULL,
    agent_id   TEXT    NOT NULL,
    person     INTEGER NOT NULL,
    reasons    TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX escalations_pending ON escalations (expires_at) WHERE state = 'pending';

CREATE TABLE proposals (
    id       TEXT PRIMARY KEY REFERENCES escalations (id),
    run_id   TEXT    NOT NULL,
    summary  TEXT    NOT NULL,
    total    INTEGER NOT NULL,
    undoable INTEGER NOT NULL,
    reading  INTEGER NOT NULL,
    body     BLOB    NOT NULL
) STRICT;

CREATE TABLE change_sets (
    id         TEXT PRIMARY KEY,
    run_id     TEXT    NOT NULL,
    intent_id  TEXT    NOT NULL,
    undoes     TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    summary    TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    -- What is still to be tidied away: temporary files, then kept content.
    sweep      TEXT,
    keeps      INTEGER NOT NULL
) STRICT;
CREATE INDEX change_sets_run ON change_sets (run_id);
CREATE INDEX change_sets_open ON change_sets (id) WHERE state = 'applying' OR sweep IS NOT NULL;
CREATE INDEX change_sets_keeping ON change_sets (created_at) WHERE keeps;

-- Apart from change_sets, so that a change of state does not rewrite a big row.
CREATE TABLE change_plans (
    id      TEXT PRIMARY KEY REFERENCES change_sets (id),
    plan    BLOB NOT NULL
) STRICT;

CREATE TABLE change_results (
    id     TEXT PRIMARY KEY REFERENCES change_sets (id),
    result BLOB NOT NULL
) STRICT;

CREATE TABLE conversations (
    id         TEXT PRIMARY KEY,
    tainted    INTEGER NOT NULL,
    -- The summary stands for the messages up to the id summarised.
    summary    TEXT    NOT NULL DEFAULT '',
    summarised INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX conversations_recent ON conversations (updated_at);

CREATE TABLE messages (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id TEXT    NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    run_id          TEXT    NOT NULL,
    created_at      INTEGER NOT NULL,
    message         TEXT    NOT NULL
) STRICT;
CREATE INDEX messages_conversation ON messages (conversation_id, id);

CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    conversation_id TEXT    NOT NULL,
    goal            TEXT    NOT NULL,
    request         TEXT    NOT NULL,
    state           TEXT    NOT NULL,
    summary         TEXT    NOT NULL,
    model_calls     INTEGER NOT NULL,
    created_at      INTEGER NOT NULL
) STRICT;
CREATE INDEX runs_conversation ON runs (conversation_id, id);

-- +goose Up

-- The version in use. A built-in is version 1 and has a row only once it is
-- replaced, or removed, which is version 0.
CREATE TABLE extensions (
    name    TEXT PRIMARY KEY COLLATE NOCASE,
    version INTEGER NOT NULL
) STRICT;

CREATE TABLE extension_versions (
    name       TEXT    NOT NULL COLLATE NOCASE,
    version    INTEGER NOT NULL,
    meta       TEXT    NOT NULL,
    goal       TEXT    NOT NULL,
    tainted    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    source     BLOB    NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE extension_runs (
    name       TEXT    NOT NULL COLLATE NOCASE,
    version    INTEGER NOT NULL,
    runs       INTEGER NOT NULL,
    failures   INTEGER NOT NULL,
    last_at    INTEGER NOT NULL,
    last_error TEXT    NOT NULL,
    last_args  TEXT    NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE extension_storage (
    agent_id TEXT NOT NULL COLLATE NOCASE,
    key      TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (agent_id, key)
) STRICT;

CREATE TABLE grants (
    id         TEXT PRIMARY KEY,
    subject    TEXT    NOT NULL,
    actions    TEXT    NOT NULL,
    scope      TEXT    NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_subject ON grants (subject);

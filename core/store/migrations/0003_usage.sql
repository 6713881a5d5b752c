-- +goose Up
CREATE TABLE model_usage (
    day           TEXT    NOT NULL, -- YYYY-MM-DD in local time
    model         TEXT    NOT NULL,
    calls         INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    reply_tokens  INTEGER NOT NULL,
    PRIMARY KEY (day, model)
) STRICT;

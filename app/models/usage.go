package models

import (
	"context"
	"log/slog"
	"time"

	"delta/app/api"
	"delta/core/llm"
	"delta/core/store"
)

// counted adds each call that a model answers, even in part, to the day's figures.
type counted struct {
	llm.Provider
	db  *store.DB
	now func() time.Time
}

func (c counted) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	out := &watched{onText: onText}
	reply, err := c.Provider.Chat(ctx, req, out.text)
	if err != nil && !out.shown {
		return reply, err
	}
	used := reply.Usage
	if err := c.db.Do(context.WithoutCancel(ctx), `INSERT INTO model_usage VALUES (?, ?, 1, ?, ?, ?)
		ON CONFLICT DO UPDATE SET calls = calls + 1, prompt_tokens = prompt_tokens + excluded.prompt_tokens,
			cached_tokens = cached_tokens + excluded.cached_tokens, reply_tokens = reply_tokens + excluded.reply_tokens`,
		c.now().Format(time.DateOnly), c.Name(), max(used.Prompt, 0), max(used.Cached, 0), max(used.Completion, 0)); err != nil {
		slog.Warn("a model call was not counted", "error", err) // the answer matters more
	}
	return reply, err
}

func usageOn(ctx context.Context, db store.Querier, date time.Time) (api.Day, error) {
	rows, err := store.All(ctx, db, func(u *api.Usage) []any {
		return []any{&u.Model, &u.Calls, &u.PromptTokens, &u.CachedTokens, &u.ReplyTokens}
	}, `SELECT model, calls, prompt_tokens, cached_tokens, reply_tokens FROM model_usage WHERE day = ? ORDER BY calls DESC, model`,
		date.Format(time.DateOnly))
	day := api.Day{Models: append([]api.Usage{}, rows...)}
	for _, u := range rows {
		day.Calls += u.Calls
		day.PromptTokens += u.PromptTokens
		day.CachedTokens += u.CachedTokens
		day.ReplyTokens += u.ReplyTokens
	}
	return day, err
}

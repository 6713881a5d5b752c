package models

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/app/engine"
	"delta/core/llm/gemini"
	"delta/core/store"
	"delta/core/text"
)

// Status describes the model with no core open. It makes no data folder, and starts or asks no model.
func Status(ctx context.Context, folder config.Folder) api.ModelStatus {
	path := folder.Join("delta.db")
	if _, err := os.Stat(path); err != nil {
		return status(ctx, folder, nil, time.Now())
	}
	db, err := store.Open(ctx, path)
	if err != nil {
		now := status(ctx, folder, nil, time.Now())
		now.Problem = api.Sentence(err)
		return now
	}
	defer db.Close()
	return status(ctx, folder, db, time.Now())
}

func status(ctx context.Context, folder config.Folder, db *store.DB, now time.Time) api.ModelStatus {
	s, problem := config.Load(folder)
	result := api.ModelStatus{Today: api.Day{Models: []api.Usage{}}}
	result.Model, result.Fallback = Describe(folder, s)
	if db != nil {
		var err error
		result.Today, err = usageOn(ctx, db, now)
		problem = cmp.Or(problem, err)
	}
	if problem != nil {
		result.Problem = api.Sentence(problem)
	}
	return result
}

// Describe returns the model that the settings name, and its fallback if it has one.
func Describe(folder config.Folder, s config.Settings) (model api.Model, fallback *api.Model) {
	first, second := kinds(s)
	if second != api.ModelNone {
		fallback = new(describe(folder, s, second))
	}
	return describe(folder, s, first), fallback
}

func describe(folder config.Folder, s config.Settings, kind string) api.Model {
	model := api.Model{Kind: kind}
	switch kind {
	case api.ModelServer:
		model.Name = text.Line(s.Get(config.Model))
		if address, err := url.Parse(s.Get(config.ModelURL)); err == nil {
			model.Host = text.Line(address.Host)
		}
	case api.ModelGemini:
		model.Name = gemini.New(gemini.Config{Model: geminiName(s)}).Name()
	case api.ModelLocal:
		spec, err := engine.Resolve(s)
		model.Name, model.Loaded = engine.ModelName(spec.Model), err == nil && engine.Loaded(folder, spec)
	}
	return model
}

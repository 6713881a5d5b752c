package setup

import (
	"context"
	"time"

	"delta/app/config"
	"delta/app/engine"
	"delta/core/sandbox"
)

// tryIn loads a model as a goal would, though with a small window. An engine
// that starts may still be too old for the model.
func tryIn(folder config.Folder) func(ctx context.Context, program, model string) error {
	return func(ctx context.Context, program, model string) error {
		keeper, err := sandbox.FindWorker()
		if err != nil {
			return err
		}
		server := engine.New(folder, keeper, engine.Spec{Program: program, Model: model, Window: 512}, time.Now)
		defer server.Close()
		defer server.Hold(0)()
		_, err = server.Ready(ctx)
		return err
	}
}

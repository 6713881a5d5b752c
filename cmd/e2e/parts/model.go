package parts

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"delta/app/setup"
	"delta/app/setup/fetch"
	"delta/app/setup/gguf"
)

// chatPublished is the smallest real chat model, which its makers publish as safetensors.
func chatPublished() setup.Source {
	model, _ := setup.Models().Named("smollm2-135m")
	return model.Sources[0]
}

// chatSource is the folder of the model as published. It stays, so that tests run today's converter on it.
func chatSource() string { return cached("models", path.Base(chatPublished().Repo)) }

func chatModel() string { return cached("models", chatPublished().FileName()) }

func fetchChatModel(ctx context.Context, progress io.Writer) error {
	if err := os.MkdirAll(chatSource(), 0o755); err != nil {
		return err
	}
	hub, source, told := fetch.NewHub(os.Getenv), chatPublished(), false
	for _, file := range source.Files {
		path := filepath.Join(chatSource(), file.Name)
		if exists(path) {
			continue
		}
		if !told {
			fmt.Fprintf(progress, "Downloading %s (%s) into %s, as the tests' real model.\n", source.Repo, fetch.Size(source.Size()), chatSource())
			told = true
		}
		if err := hub.Get(ctx, source.Repo, file, path, func(int64) {}); err != nil {
			return fmt.Errorf("%s of %s can't be downloaded (%w); check the network, or set HF_ENDPOINT to a mirror", file.Name, source.Repo, err)
		}
	}
	if exists(chatModel()) {
		return nil
	}
	return gguf.Convert(ctx, chatSource(), chatModel())
}

package parts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"delta/app/setup/gguf"
)

// chatRepository is the smallest real chat model. Its makers publish it as safetensors, under Apache-2.0.
const chatRepository = "HuggingFaceTB/SmolLM2-135M-Instruct"

type hubFile struct{ name, sha256 string }

func chatFiles() []hubFile {
	return []hubFile{
		{"config.json", "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"},
		{"tokenizer_config.json", "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"},
		{"tokenizer.json", "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"},
		{"model.safetensors", "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"},
	}
}

// chatSource is the folder of the model as published. It stays, so that tests run today's converter on it.
func chatSource() string { return cached("models", filepath.Base(chatRepository)) }

func chatModel() string { return chatSource() + "-Q8_0.gguf" }

func fetchChatModel(ctx context.Context, progress io.Writer) error {
	if err := os.MkdirAll(chatSource(), 0o755); err != nil {
		return err
	}
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	told := false
	for _, file := range chatFiles() {
		path := filepath.Join(chatSource(), file.name)
		if exists(path) {
			continue
		}
		if !told {
			fmt.Fprintf(progress, "Downloading %s (271 MB) into %s, as the tests' real model.\n", chatRepository, chatSource())
			told = true
		}
		if err := download(ctx, hub+"/"+chatRepository+"/resolve/main/"+file.name, file.sha256, path); err != nil {
			return fmt.Errorf("%s of %s can't be downloaded (%w); check the network, or set HF_ENDPOINT to a mirror", file.name, chatRepository, err)
		}
	}
	if exists(chatModel()) {
		return nil
	}
	return gguf.Convert(ctx, chatSource(), chatModel())
}

// download leaves a file at path only if it has the given hash.
func download(ctx context.Context, address, wantSHA256, path string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the hub answered with status %d", response.StatusCode)
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), response.Body)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != wantSHA256 {
		return errors.New("its checksum is not the expected one")
	}
	return os.Rename(file.Name(), path)
}

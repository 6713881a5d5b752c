// Package gguf converts a Hugging Face model folder into the file that
// llama.cpp runs, for models that can be had only as safetensors.
//
// It knows the plain Llama architecture with a byte-level BPE tokenizer, as in
// SmolLM2, and refuses anything else: a model converted wrongly would load and
// talk nonsense. Matrices become Q8_0, and one row at a time is in memory.
package gguf

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"delta/core/text"
)

// Convert writes the model in dir to the file out, which appears whole or not at all.
// dir holds config.json, tokenizer.json, tokenizer_config.json and *.safetensors.
func Convert(ctx context.Context, dir, out string) error {
	if err := convert(ctx, dir, out); err != nil {
		return fmt.Errorf("the model in %s can't be converted: %w", text.Path(dir), err)
	}
	return nil
}

func convert(ctx context.Context, dir, out string) error {
	model, err := readConfig(dir)
	if err != nil {
		return err
	}
	vocabulary, err := readTokenizer(dir, model.Vocabulary)
	if err != nil {
		return err
	}
	stored, err := readWeights(dir)
	if err != nil {
		return err
	}
	tensors, err := model.tensors(stored)
	if err != nil {
		return err
	}
	return writeWhole(out, func(w io.Writer) error {
		return write(ctx, w, append(model.metadata(), vocabulary...), tensors)
	})
}

func readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is missing; download it with the weights", name)
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text.ToUTF8(data), into); err != nil {
		return damaged(name, err.Error())
	}
	return nil
}

func damaged(name, how string) error {
	return fmt.Errorf("%s is damaged (%s); download it again", text.Name(name), text.Line(how))
}

func unsupported(what string) error {
	return fmt.Errorf("Delta's converter does not know %s; use a GGUF file of this model", text.Line(what)) //nolint:staticcheck // Delta is a name
}

func writeWhole(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".converting-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 1<<20)
	if err := fill(buffer); err != nil {
		return err
	}
	if err := errors.Join(buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

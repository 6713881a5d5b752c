package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"delta/app/setup/fetch"
	"delta/core/text"
)

var hubFile = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)/((?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf)$`)

// choice is the model that a request comes to.
type choice struct {
	Model
	// file is the owner's own, which is used where it lies. It then has no Sources.
	file string
}

func (s *Service) choose(ctx context.Context, r Request) (choice, error) {
	name, chat := text.Decode(r.Model), s.Models.Of(Chat)
	if model, ok := chat.Named(name); ok {
		model.Sources = slices.DeleteFunc(slices.Clone(model.Sources), func(source Source) bool {
			return (r.Limit > 0 && source.Size() > r.Limit) || (r.Repo != "" && source.Repo != r.Repo)
		})
		if len(model.Sources) == 0 {
			return choice{}, fmt.Errorf("%s is not as it was planned; run `delta setup` again", model.Title)
		}
		return choice{Model: model}, nil
	}
	path := expand(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(text.Decode(r.Dir), expand("~/")), path)
	}
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return choice{Model: Model{Title: text.Path(path)}, file: path}, checkGGUF(path)
	}
	match := hubFile.FindStringSubmatch(name)
	if match == nil {
		return choice{}, fmt.Errorf("there is no model or file called %s; give a GGUF file, OWNER/REPO/FILE.gguf on Hugging Face, or one of %s", text.Name(name), chat.Names())
	}
	file, err := s.Hub().Describe(ctx, match[1], match[2])
	if err != nil {
		return choice{}, fmt.Errorf("%s is no file here, and can't be had from Hugging Face (%w); check the name, and HF_TOKEN if it is private", name, err)
	}
	return choice{Model: Model{Name: name, Title: filepath.Base(name), Sources: []Source{{Repo: match[1], Files: []fetch.File{file}, Folder: filepath.Dir(name)}}}}, nil
}

func expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

func checkGGUF(path string) error {
	notOne := fmt.Errorf("%s is not a GGUF file; give a model in that form, or a name from `delta setup --help`", text.Path(path))
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return notOne
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the model can't be read: %w", err)
	}
	defer file.Close()
	if mark, _ := io.ReadAll(io.LimitReader(file, 4)); string(mark) != "GGUF" {
		return notOne
	}
	return nil
}

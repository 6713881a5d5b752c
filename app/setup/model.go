package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"delta/app/setup/fetch"
	"delta/app/setup/gguf"
)

// finished is where a source's model ends up.
func (s *Service) finished(source Source) string {
	return s.Folder.Join("models", source.Folder, source.FileName())
}

// landing is where one of a source's files is downloaded to.
func (s *Service) landing(source Source, file fetch.File) string {
	if source.Converted > 0 {
		return filepath.Join(s.finished(source)+".source", file.Name)
	}
	return s.finished(source)
}

// converted says that a source's conversion has been done, which leaves a file whole or not at all.
func (s *Service) converted(source Source) bool {
	return source.Converted > 0 && checkGGUF(s.finished(source)) == nil
}

// missing is how many bytes a source has yet to download.
func (s *Service) missing(hub fetch.Hub, source Source) (bytes int64) {
	if s.converted(source) {
		return 0
	}
	for _, file := range source.Files {
		if !hub.Cached(source.Repo, file) {
			bytes += fetch.Missing(s.landing(source, file), file)
		}
	}
	return bytes
}

// ordered puts the sources that need no download first.
func (s *Service) ordered(hub fetch.Hub, sources []Source) []Source {
	return slices.SortedStableFunc(slices.Values(sources), func(a, b Source) int {
		return cmp.Compare(min(s.missing(hub, a), 1), min(s.missing(hub, b), 1))
	})
}

// obtainable checks that a source is served and fits on the disk, before a byte of it is fetched.
func (s *Service) obtainable(ctx context.Context, hub fetch.Hub, source Source) error {
	if s.converted(source) {
		return nil
	}
	if err := hub.Room(s.finished(source), s.missing(hub, source)+source.Converted); err != nil {
		return err
	}
	for _, file := range source.Files {
		if fetch.Missing(s.landing(source, file), file) > 0 {
			if err := hub.Offers(ctx, source.Repo, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// obtain gets a model from the first of its sources that works, and returns its path.
func (s *Service) obtain(ctx context.Context, hub fetch.Hub, model Model, tell *teller) (path string, err error) {
	if err := os.MkdirAll(s.Folder.Join("models"), 0o755); err != nil {
		return "", err
	}
	for _, source := range s.ordered(hub, model.Sources) {
		if err != nil {
			tell.step("That copy can't be had (%v), so trying another", err)
		}
		if err = s.obtainable(ctx, hub, source); err == nil {
			err = s.download(ctx, hub, source, tell)
		}
		if err == nil || ctx.Err() != nil {
			return s.finished(source), err
		}
	}
	return "", err
}

func (s *Service) download(ctx context.Context, hub fetch.Hub, source Source, tell *teller) error {
	if s.converted(source) {
		return nil
	}
	if missing := s.missing(hub, source); missing > 0 {
		tell.step("Downloading %s (%s)", source.Repo, fetch.Size(missing))
	} else {
		tell.step("Checking the copy of %s on this machine", source.Repo)
	}
	dir := filepath.Dir(s.landing(source, source.Files[0]))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var before int64
	for _, file := range source.Files {
		if err := hub.Get(ctx, source.Repo, file, s.landing(source, file), func(n int64) { tell.progress(before+n, source.Size()) }); err != nil {
			return err
		}
		before += file.Size
	}
	if source.Converted == 0 {
		return nil
	}
	tell.step("Converting it for llama.cpp")
	// Converted within dir, so that what a crash leaves goes with it next time.
	out := filepath.Join(dir, source.FileName())
	if err := gguf.Convert(ctx, dir, out); err != nil {
		return err
	}
	if err := os.Rename(out, s.finished(source)); err != nil {
		return fmt.Errorf("the converted model can't be kept: %w", err)
	}
	return os.RemoveAll(dir)
}

// smaller plans the best model after a failed one that can be had with a smaller download than was agreed.
func (s *Service) smaller(ctx context.Context, hub fetch.Hub, failed Request) *Plan {
	chat := s.Models.Of(Chat)
	for _, model := range chat[chat.index(failed.Model)+1:] {
		for _, source := range s.ordered(hub, model.Sources) {
			if source.Size() >= failed.Limit {
				continue
			}
			err := s.obtainable(ctx, hub, source)
			if fetch.Unreachable(err) || ctx.Err() != nil {
				return nil
			} else if err != nil {
				continue
			}
			plan := newPlan()
			add(&plan.Found, "The next smaller model that can be had is %s.", model.Title)
			model.Sources = []Source{source}
			s.planModel(&plan, choice{Model: model}, Request{Model: model.Name, Repo: source.Repo, Fallback: true})
			return &plan
		}
	}
	return nil
}

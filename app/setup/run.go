package setup

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"delta/app/api"
	"delta/app/config"
	"delta/app/setup/fetch"
	"delta/core/text"
)

// teller turns a setup's doings into events.
type teller struct {
	emit func(api.Event)
	last time.Time
}

func (t *teller) step(format string, args ...any) {
	t.emit(api.Event{Type: api.EventStep, Text: text.Line(fmt.Sprintf(format, args...))})
}

// progress passes on at most ten counts a second, and the last.
func (t *teller) progress(done, total int64) {
	if done == total || time.Since(t.last) >= 100*time.Millisecond {
		t.last = time.Now()
		t.emit(api.Event{Type: api.EventProgress, Done: int(done), Total: int(total), Text: fetch.Size(done) + " of " + fetch.Size(total)})
	}
}

// Run carries out the Accept of a Plan.
func (s *Service) Run(ctx context.Context, r Request, emit func(api.Event)) Outcome {
	outcome, err := s.run(ctx, r, &teller{emit: emit})
	if err != nil {
		return Outcome{Response: api.Sentence(err), Next: outcome.Next}
	}
	return outcome
}

func (s *Service) run(ctx context.Context, r Request, tell *teller) (Outcome, error) {
	if r.Server == "" && r.Model == "" {
		return Outcome{}, errors.New("the request names no model; send the `accept` of a plan")
	}
	if err := s.Folder.Create(); err != nil {
		return Outcome{}, err
	}
	lock := flock.New(s.Folder.Join("setup.lock"))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free { // an error comes again below
		tell.step("Waiting for another setup to finish")
		if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
			return Outcome{}, fmt.Errorf("the data folder can't be locked: %w", err)
		}
	}
	if r.Server != "" {
		return s.useServer(ctx, r.Server)
	}
	return s.install(ctx, r, tell)
}

func (s *Service) useServer(ctx context.Context, address string) (Outcome, error) {
	for _, server := range probe(ctx, s.Dial, s.Places) {
		if server.URL == address && server.Model != "" {
			return Outcome{Success: true, Model: server.Model, Response: fmt.Sprintf("Delta now uses %s at %s.", text.Name(server.Model), server.URL)},
				s.save(config.Model, server.Model, config.ModelURL, server.URL)
		}
	}
	return Outcome{}, fmt.Errorf("the server at %s no longer answers; start it, or run `delta setup --local`", text.Line(address))
}

func (s *Service) install(ctx context.Context, r Request, tell *teller) (Outcome, error) {
	settings, err := config.Load(s.Folder)
	if err != nil {
		return Outcome{}, err
	}
	chosen, err := s.choose(ctx, r)
	if err != nil {
		return Outcome{}, err
	}
	// The engine comes first: it is the smaller download, and a model is no use without it.
	program := s.Engine.Find(ctx, settings.Path(config.LlamaServer))
	if program == "" {
		if program, err = s.Engine.Install(ctx, func(line string) { tell.step("%s", line) }, tell.progress); err != nil {
			return Outcome{}, err
		}
	}
	path := chosen.file
	if path == "" {
		if path, err = s.obtain(ctx, s.Hub(), chosen.Model, tell); err != nil {
			return s.withoutModel(ctx, chosen, r, err)
		}
	}
	tell.step("Checking that llama.cpp can load it")
	if err := s.Try(ctx, program, path); err != nil {
		return Outcome{}, fmt.Errorf("%s can't load %s, so no setting was changed: %w", text.Path(program), text.Path(path), err)
	}
	saved := []string{config.LlamaServer, program, config.LocalModel, path}
	if dropsServer(settings) {
		saved = append(saved, config.ModelURL, "", config.Model, "")
	}
	return succeeded(settings, chosen, program, path), s.save(saved...)
}

// dropsServer says whether a saved server gives way to the local model. It stays if
// Gemini would take its place, which would send to the cloud what was kept local.
func dropsServer(settings config.Settings) bool {
	return shown(settings, config.ModelURL).Source == ".env" && settings.Get(config.GeminiKey) == ""
}

func succeeded(before config.Settings, chosen choice, program, path string) Outcome {
	outcome := Outcome{Success: true, Model: path, Engine: program, Warnings: rivals(before)}
	for _, saved := range [][2]string{{config.LocalModel, path}, {config.LlamaServer, program}} {
		if v := shown(before, saved[0]); v.Source == "environment" && before.Path(v.Name) != saved[1] {
			add(&outcome.Warnings, "%s is also set in the environment, which wins.", v.Name)
		}
	}
	outcome.Response = fmt.Sprintf("Delta now uses %s, on this machine.", chosen.Title)
	if len(outcome.Warnings) > 0 {
		outcome.Response = chosen.Title + " is ready, but is not in use yet."
	}
	return outcome
}

// withoutModel words why a model can't be had, and offers a smaller one if the choice was Delta's.
func (s *Service) withoutModel(ctx context.Context, chosen choice, r Request, cause error) (Outcome, error) {
	if r.Fallback && !fetch.Unreachable(cause) {
		if next := s.smaller(ctx, s.Hub(), r); next != nil {
			return Outcome{Next: next}, fmt.Errorf("%s can't be had: %w", chosen.Title, cause)
		}
	}
	wayOut := "check the network, HF_ENDPOINT and HF_TOKEN, or give a GGUF file with `delta setup --model FILE`"
	if errors.Is(cause, fetch.ErrNoRoom) || errors.Is(cause, syscall.ENOSPC) {
		wayOut = "make room, or set " + config.DataDir + " to a folder on another disk"
	}
	return Outcome{}, fmt.Errorf("%s can't be had: %w; %s", chosen.Title, cause, wayOut)
}

// save sets names to values, in order.
func (s *Service) save(pairs ...string) error {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if err := config.Set(s.Folder, pairs[0], pairs[1]); err != nil {
			return err
		}
	}
	return nil
}

package capability

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/proposal"
	"delta/core/text"
)

// explain replaces a failure to stage with the rules' refusal, if they would refuse
// anyway, so that an error says nothing of what lies in a denied folder.
func (s *Session) explain(ctx context.Context, err error, action string, paths ...string) error {
	if err == nil {
		return nil
	}
	if problem, ok := errors.AsType[*change.Problem](err); ok && !place.Within(problem.Path, s.Stage.Dir()) {
		paths = append(paths, problem.Path)
	}
	for _, path := range paths {
		found, _ := s.Stage.Look(path, false) // it names the path even when it fails
		if part := s.Terms.Part(action, found.Path, path); s.decide(part) == gate.Deny {
			return s.gate.Refuse(ctx, s.gate.Judge(s.Terms.Rules, s.Intent(s.Terms.Part(action, s.outermostDenied(action, found.Path), path))))
		}
	}
	return err
}

// outermostDenied names a denied path by its topmost denied folder, which gives no name away.
func (s *Session) outermostDenied(action, path string) string {
	for dir := filepath.Dir(path); dir != path && s.decide(s.Terms.Part(action, dir, "")) == gate.Deny; dir = filepath.Dir(dir) {
		path = dir
	}
	return path
}

// Write stages a file's new content, and returns its path.
func (s *Session) Write(ctx context.Context, path string, content change.Content) (string, error) {
	path, err := s.resolve(path)
	if err != nil {
		return "", err
	}
	written, err := s.Stage.Write(path, content)
	return written, s.explain(ctx, err, proposal.FSWrite, path)
}

// WriteText is Write for content that is in memory.
func (s *Session) WriteText(ctx context.Context, path, content string) (string, error) {
	return s.Write(ctx, path, change.Content{Reader: strings.NewReader(content)})
}

// Mkdir stages a folder and its parents.
func (s *Session) Mkdir(ctx context.Context, path string) error {
	path, err := s.resolve(path)
	if err != nil {
		return err
	}
	return s.explain(ctx, s.Stage.Mkdir(path), proposal.FSWrite, path)
}

// Move stages a move to the full new path, and returns the path chosen.
func (s *Session) Move(ctx context.Context, from, to string) (string, error) {
	return s.transfer(ctx, s.Stage.Move, proposal.FSMove, from, to)
}

// Copy is Move that leaves the original.
func (s *Session) Copy(ctx context.Context, from, to string) (string, error) {
	return s.transfer(ctx, s.Stage.Copy, proposal.FSWrite, from, to)
}

func (s *Session) transfer(ctx context.Context, stage func(from, to string) (string, error), action, from, to string) (chosen string, err error) {
	if from, err = s.resolve(from); err != nil {
		return "", err
	}
	if to, err = s.resolve(to); err == nil {
		chosen, err = stage(from, to)
		err = s.explain(ctx, err, action, from, to)
	}
	if err == nil && len(s.stranded) == 0 {
		return chosen, nil
	}
	source, _ := s.Stage.Look(from, false) // it names the path even when it fails
	if s.stranded = slices.DeleteFunc(s.stranded, func(path string) bool { return path == source.Path }); err != nil {
		s.stranded = append(s.stranded, source.Path)
	}
	return chosen, err
}

// Delete stages moving a path to the Trash. The note shows in the preview.
func (s *Session) Delete(ctx context.Context, path, note string) error {
	path, err := s.resolve(path)
	if err != nil {
		return err
	}
	if err = s.spareStranded(path); err == nil {
		err = s.Stage.Delete(path, text.Clip(note, 500))
	}
	return s.explain(ctx, err, proposal.FSDelete, path)
}

// spareStranded refuses to delete what was meant to be moved or copied out first.
func (s *Session) spareStranded(path string) error {
	if len(s.stranded) == 0 {
		return nil
	}
	target, err := s.Stage.Look(path, false)
	if err != nil || !target.Exists {
		return err
	}
	if entries, err := s.Stage.List(target); err == nil && len(entries) == 0 {
		return nil
	}
	for _, left := range s.stranded {
		if place.Within(left, target.Path) {
			return fmt.Errorf("%s is not deleted, because moving or copying %s failed", text.Path(target.Path), text.Path(left))
		}
	}
	return nil
}

package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"delta/core/text"
)

// runner takes a script forward, or back.
type runner struct {
	*script
	disk *disk
	wave *waveFile
	// before is called ahead of every change to the disk. Tests fail or stop there.
	before func() error

	// current is the wave on record, and done counts the steps that have run.
	current, done int
	// made holds the fingerprint of what each write or copy made.
	made map[int]fingerprint
	// copied is the outline of the latest original, from before it was copied.
	copied fingerprint
	// left names what a rollback found changed, and so left.
	left []string
}

func (r *runner) forward(ctx context.Context, progress func(done, total int)) error {
	for ; r.done < len(r.steps); r.done++ {
		if next := r.current + 1; next < len(r.waves) && r.waves[next] == r.done {
			if err := r.enter(next); err != nil {
				return err
			}
		}
		s := r.steps[r.done]
		if progress != nil {
			progress(s.op, len(r.plan.Ops))
		}
		err := ctx.Err()
		if err == nil {
			err = r.before()
		}
		if err == nil {
			err = r.do(ctx, s)
		}
		if err != nil {
			return r.named(s, err)
		}
	}
	return r.disk.sync()
}

// named puts the user's own path in the place of a temporary one.
func (r *runner) named(s step, err error) error {
	if p, ok := errors.AsType[*Problem](err); ok && strings.Contains(p.Path, r.plan.scratch()) {
		op := r.plan.Ops[s.op]
		if p.Path = op.To; op.To == "" {
			p.Path = op.Path
		}
	}
	return err
}

func (r *runner) enter(wave int) error {
	if err := r.disk.sync(); err != nil {
		return err
	}
	if err := r.wave.write(wave); err != nil {
		return err
	}
	r.current = wave
	return nil
}

func (r *runner) do(ctx context.Context, s step) error {
	switch op := r.plan.Ops[s.op]; s.action {
	case makeFolder:
		return r.disk.alter(s.to, func(f *folder, name string) error { return f.Mkdir(name, 0o777) })
	case makeReceipt:
		return r.disk.create(s.to, func(file *os.File) error {
			_, err := file.WriteString(op.Receipt)
			return err
		})
	case makeCopy:
		return r.copy(ctx, s, op.Kind == Copy || s.from == op.Content)
	case checkSame:
		now, err := r.disk.outline(s.to, r.plan.scratch())
		if err == nil && now != r.copied {
			err = problem(op.Path, errChanged)
		}
		return err
	case checkEmpty:
		names, err := r.disk.names(s.to)
		if err == nil && len(names) > 0 {
			err = problem(op.Path, errChanged)
		}
		return err
	}
	return r.disk.rename(s.from, s.to)
}

// copy makes something new, or else the copy that takes the place of its original.
func (r *runner) copy(ctx context.Context, s step, isNew bool) (err error) {
	if !isNew {
		r.copied, err = r.disk.outline(s.from, r.plan.scratch())
	}
	if err == nil {
		err = r.disk.copyTree(ctx, s.from, s.to, r.plan.scratch())
	}
	if err == nil && isNew {
		r.made[s.op], err = r.disk.fingerprint(s.to, r.plan.scratch())
	}
	return err
}

// back takes back the steps that may have run. After a crash it
// trusts nothing, as the user may have been at the files since.
func (r *runner) back(crashed bool) error {
	last := len(r.steps) - 1
	if r.current+1 < len(r.waves) {
		last = r.waves[r.current+1] - 1
	}
	if !crashed && r.done <= last {
		// The step that failed has left something only if it is not atomic.
		if last = r.done; r.steps[last].action != makeCopy && r.steps[last].action != makeReceipt {
			last--
		}
	}
	for i := last; i >= 0; i-- {
		var err error
		if i < r.waves[r.current] {
			err = r.enter(r.current - 1)
		}
		if err == nil {
			err = r.before()
		}
		if err == nil {
			err = r.revert(r.steps[i], crashed)
		}
		if err != nil {
			return err
		}
	}
	r.disk.restoreTimes(r.plan.Times)
	return r.disk.sync()
}

func (r *runner) revert(s step, crashed bool) error {
	if there, err := r.disk.has(s.to); !there || s.action == checkEmpty || s.action == checkSame {
		return err
	}
	switch s.action {
	case makeCopy:
		return r.disk.removeAll(s.to)
	case makeFolder, makeReceipt:
		return r.unmake(s)
	}
	occupied, err := r.disk.has(s.from)
	switch {
	case err != nil:
		return err
	case occupied && s.action == stash:
		return r.rescue(s)
	case occupied:
		return nil
	case crashed && s.action == putInPlace && !r.sameContent(s.to, s.original):
		r.left = append(r.left, text.Path(s.to)+" has changed, so it was left")
		return nil
	}
	err = r.disk.rename(s.to, s.from)
	if errors.Is(err, fs.ErrNotExist) {
		dir, _ := split(s.from)
		if err = os.MkdirAll(dir, 0o777); err == nil {
			err = r.disk.rename(s.to, s.from)
		}
	}
	return err
}

func (r *runner) unmake(s step) error {
	if s.action == makeReceipt {
		// Another program may have taken the name; a crash may have cut our own short.
		if receipt, err := r.disk.readSmall(s.to); err != nil || !strings.HasPrefix(r.plan.Ops[s.op].Receipt, receipt) {
			return err
		}
	} else if info, err := r.disk.lstat(s.to); err != nil || !info.Mode.IsDir() {
		return err
	}
	err := r.disk.alter(s.to, func(f *folder, name string) error { return f.Remove(name) })
	if errors.Is(err, syscall.ENOTEMPTY) {
		r.left = append(r.left, text.Path(s.to)+" holds new files, so it was left")
		return nil
	}
	return err
}

// rescue brings a stashed file back beside the one that has taken its name.
func (r *runner) rescue(s step) error {
	if op := r.plan.Ops[s.op]; op.Kind == Delete && s.to == op.Kept {
		return nil // the Trash is as good a place, and what is there may be another program's
	}
	for n := 2; ; n++ {
		name := numbered(s.from, n, r.plan.Ops[s.op].Folder)
		if err := r.disk.rename(s.to, name); err == nil {
			r.left = append(r.left, fmt.Sprintf("%s has changed, so the earlier one is now %s", text.Path(s.from), text.Path(name)))
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (r *runner) sameContent(a, b string) bool {
	first, errA := r.disk.fingerprint(a, r.plan.scratch())
	second, errB := r.disk.fingerprint(b, r.plan.scratch())
	return errA == nil && errB == nil && first == second
}

// readSmall reads the start of a file.
func (d *disk) readSmall(path string) (string, error) {
	file, err := d.openFile(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxDiffBytes+1))
	return string(data), problem(path, err)
}

// waveFile records the current wave. It is rewritten in place, which a full disk still allows.
type waveFile struct{ *os.File }

func openWaveFile(path string) (*waveFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return &waveFile{file}, problem(path, err)
}

func (w *waveFile) write(wave int) error {
	_, err := w.WriteAt(fmt.Appendf(nil, "%-12d", wave), 0)
	if err == nil {
		err = w.Sync()
	}
	return problem(w.Name(), err)
}

func (w *waveFile) read() (wave int, err error) {
	_, err = fmt.Fscan(io.NewSectionReader(w, 0, 12), &wave)
	return wave, problem(w.Name(), err)
}

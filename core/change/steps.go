package change

import (
	"strconv"
)

// plan is a set as the journal stores it before the first step.
type plan struct {
	ID  string
	Ops []Op
	// Times are set back after a rollback or an undo.
	Times []folderTime
}

// action is the smallest change to the disk. Each one either is atomic or makes
// something under a name that is the set's own.
type action int

const (
	makeFolder action = iota
	makeCopy
	makeReceipt
	rename
	// putInPlace is a rename that gives a finished copy its name.
	putInPlace
	// stash is a rename to a name that is the set's own.
	stash
	checkEmpty
	// checkSame makes sure that what was set aside is still what was copied.
	checkSame
)

type step struct {
	action   action
	op       int
	from, to string
	// original is what a placed copy was made from.
	original string
}

// script is the steps of a plan, which follow from it alone, so that recovery finds the same ones.
//
// Steps come in waves. Within a wave no step fills a path that an earlier one
// emptied, so the disk itself shows which of them have run. Only the number of
// the current wave has to be recorded.
type script struct {
	plan  *plan
	steps []step
	// waves holds the index of each wave's first step.
	waves []int
	// asides are removed once the set is committed.
	asides []string

	emptied map[string]bool
	moving  map[string]bool
}

// scratch starts the name of every temporary file of the plan.
func (p *plan) scratch() string { return ".delta-" + p.ID + "-" }

func newScript(p *plan) *script {
	s := &script{plan: p, waves: []int{0}, steps: make([]step, 0, len(p.Ops)), emptied: map[string]bool{}, moving: movingFolders(p.Ops)}
	for i, op := range p.Ops {
		switch op.Kind {
		case Mkdir:
			s.add(step{action: makeFolder, op: i, to: op.Path})
		case Move:
			s.relocate(i, rename, op.To)
		case Copy:
			s.add(s.copyBeside(i, op.Path, op.To))
		case Write:
			placing := s.copyBeside(i, op.Content, op.Path)
			if op.Replaces != "" {
				s.relocate(i, stash, op.Kept)
			}
			s.add(placing)
		case Delete:
			if op.Receipt != "" {
				s.add(step{action: makeReceipt, op: i, to: receiptPath(op.Kept)})
			}
			s.relocate(i, stash, op.Kept)
		case discard:
			s.setAside(i)
		case rmdir:
			s.add(step{action: checkEmpty, op: i, to: s.setAside(i)})
		}
	}
	s.emptied, s.moving = nil, nil
	return s
}

func (s *script) add(next step) {
	for path := next.to; len(path) > 1; path, _ = split(path) {
		if s.emptied[path] {
			s.waves, s.emptied = append(s.waves, len(s.steps)), map[string]bool{}
			break
		}
	}
	if next.action == rename || next.action == stash {
		s.emptied[next.from] = true
	}
	s.steps = append(s.steps, next)
}

func (s *script) scratchIn(dir string) string {
	return join(dir, s.plan.scratch()+strconv.Itoa(len(s.steps)))
}

// copyBeside adds the copying, and returns the step that puts the copy in place.
func (s *script) copyBeside(op int, from, to string) step {
	dir, _ := split(to)
	temp := s.scratchIn(dir)
	s.add(step{action: makeCopy, op: op, from: from, to: temp})
	return step{action: putInPlace, op: op, from: temp, to: to, original: from}
}

func (s *script) relocate(op int, how action, to string) {
	from := s.plan.Ops[op].Path
	if !s.plan.Ops[op].Across {
		s.add(step{action: how, op: op, from: from, to: to})
		return
	}
	s.add(s.copyBeside(op, from, to))
	s.add(step{action: checkSame, op: op, to: s.setAside(op)})
}

func (s *script) setAside(op int) string {
	from := s.plan.Ops[op].Path
	aside := s.scratchIn(steadyFolder(from, s.moving))
	s.add(step{action: stash, op: op, from: from, to: aside})
	s.asides = append(s.asides, aside)
	return aside
}

// movingFolders lists the folders that come or go in a set.
func movingFolders(ops []Op) map[string]bool {
	moving := map[string]bool{}
	for _, op := range ops {
		if op.Folder {
			moving[op.To] = true
			moving[op.Path] = moving[op.Path] || op.Kind != Copy
		}
	}
	return moving
}

// steadyFolder returns the deepest folder above path that stands from the set's start to its end.
func steadyFolder(path string, moving map[string]bool) string {
	steady, _ := split(path)
	for dir := steady; len(dir) > 1; {
		above, _ := split(dir)
		if moving[dir] {
			steady = above
		}
		dir = above
	}
	return steady
}

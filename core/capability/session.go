// Package capability is what a goal, and any extension in it, can do.
//
// Every read is judged before it happens. Every change is only staged, to be judged
// with the goal's proposal. A run of like reads shares one ledger entry: the first
// is recorded before it happens, and the rest before anything that was read is used.
package capability

import (
	"context"
	"fmt"
	"slices"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/proposal"
	"delta/core/text"
)

const (
	readBatch   = 2000
	maxWarnings = 200
)

// Ask puts a read that the rules are unsure of to the owner, and records the ruling.
// It returns once the read is approved, and says whether a person looked.
type Ask func(ctx context.Context, ruling *gate.Ruling, read proposal.Read) (person bool, err error)

// Session is one goal's view of the machine. It is not safe for concurrent use.
type Session struct {
	// Asker is who is acting now. Reading taints it for good.
	proposal.Asker
	Terms   *proposal.Terms
	Stage   *change.Stage
	Storage Storage
	// Documents reads PDFs and office files.
	Documents Documents

	gate *gate.Gate
	ask  Ask

	judge *gate.Judge
	// unrecorded are the reads that wait for Flush, by their decision.
	unrecorded map[gate.Decision][]gate.Part
	recorded   map[string]bool
	approved   []approval

	effects []proposal.Effect
	// writes are the storage writes of the extension that is running, and written their size.
	writes  map[string]string
	written int
	skipped []string
	// stranded are paths that failed to move or copy, and so must not be deleted.
	stranded []string
}

type approval struct {
	path   string
	person bool
}

// NewSession starts a goal's session, acting as Delta itself.
func NewSession(g *gate.Gate, terms *proposal.Terms, stage *change.Stage, ask Ask) *Session {
	return &Session{Asker: proposal.Asker{AgentID: "delta"}, Terms: terms, Stage: stage, gate: g, ask: ask,
		unrecorded: map[gate.Decision][]gate.Part{}, recorded: map[string]bool{}}
}

// Approve lets the session read a path, and all below it, that a person has approved.
func (s *Session) Approve(path string) { s.approved = append(s.approved, approval{path, true}) }

// As runs work on behalf of another agent, and records its reads.
func (s *Session) As(ctx context.Context, agentID string, work func() error) error {
	was := s.AgentID
	s.AgentID, s.judge, s.writes = agentID, nil, nil
	err := work()
	// A read that can't be recorded must not be used, not even in an error's text.
	if flushErr := s.flush(context.WithoutCancel(ctx)); flushErr != nil {
		err = flushErr
	}
	s.AgentID, s.judge = was, nil
	clear(s.recorded)
	return err
}

func (s *Session) decide(part gate.Part) gate.Decision {
	if s.judge == nil {
		s.judge = s.Terms.Rules.NewJudge(s.Intent(), s.gate.Now())
	}
	return s.judge.Decide(part)
}

// taint notes that text that the owner didn't write has been seen.
func (s *Session) taint() {
	if !s.Tainted {
		s.Tainted, s.judge = true, nil
	}
}

// permit judges and records one read, and asks if the rules say to.
func (s *Session) permit(ctx context.Context, part gate.Part) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.recorded[part.Action] && s.decide(part) == gate.Allow {
		return s.note(ctx, gate.Allow, part)
	}
	ruling := s.gate.Judge(s.Terms.Rules, s.Intent(part))
	path := text.Decode(part.Resource)
	switch ruling.Decision {
	case gate.Deny:
		return s.gate.Refuse(ctx, ruling)
	case gate.Allow:
		s.recorded[part.Action] = true
		return s.gate.Admit(ctx, ruling)
	}
	if slices.ContainsFunc(s.approved, func(a approval) bool { return place.Within(path, a.path) && (a.person || !ruling.Person) }) {
		return s.note(ctx, gate.Escalate, part)
	}
	person, err := s.ask(ctx, ruling, proposal.Read{Action: part.Action, Path: path})
	if err == nil {
		s.approved = append(s.approved, approval{path, person})
	}
	return err
}

func (s *Session) note(ctx context.Context, decision gate.Decision, part gate.Part) error {
	if s.unrecorded[decision] = append(s.unrecorded[decision], part); len(s.unrecorded[decision]) < readBatch {
		return nil
	}
	return s.flush(ctx)
}

func (s *Session) flush(ctx context.Context) error {
	for _, decision := range []gate.Decision{gate.Allow, gate.Escalate, gate.Deny} {
		parts := s.unrecorded[decision]
		if len(parts) == 0 {
			continue
		}
		delete(s.unrecorded, decision)
		ruling := s.gate.Judge(s.Terms.Rules, s.Intent(parts...))
		var err error
		switch {
		case decision == gate.Deny:
			err = s.gate.Settle(ctx, ruling, "skipped", "")
		case ruling.Decision == gate.Deny:
			err = s.gate.Refuse(ctx, ruling) // a rule on time or taint has turned since
		case ruling.Decision == gate.Escalate:
			err = s.gate.Settle(ctx, ruling, "read", "covered by an earlier answer in this run")
		default:
			err = s.gate.Admit(ctx, ruling)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Skip reports a file that was left out, and why.
func (s *Session) Skip(why string) { s.Warn("Skipped: " + why) }

// Warn adds a line to what the user is told along with the proposal.
func (s *Session) Warn(line string) { s.skipped = append(s.skipped, line) }

// Mark is a moment to which a session can go back. The zero value is its start.
type Mark struct {
	stage            change.Mark
	effects, skipped int
}

// Mark returns the present moment.
func (s *Session) Mark() Mark { return Mark{s.Stage.Mark(), len(s.effects), len(s.skipped)} }

// Before reports whether less was staged at m than at other.
func (m Mark) Before(other Mark) bool {
	return m.stage.Before(other.stage) || m.effects < other.effects
}

// Rewind drops what was staged after m.
func (s *Session) Rewind(m Mark) {
	s.Stage.Rewind(m.stage)
	s.effects, s.skipped = s.effects[:min(m.effects, len(s.effects))], s.skipped[:min(m.skipped, len(s.skipped))]
}

// Staged returns what was staged after m.
func (s *Session) Staged(m Mark) ([]change.Op, []proposal.Effect) {
	return s.Stage.Since(m.stage), s.effects[min(m.effects, len(s.effects)):]
}

// Skipped lists what was left out after m, a line each.
func (s *Session) Skipped(m Mark) (lines []string) {
	seen := map[string]bool{}
	for _, line := range s.skipped[min(m.skipped, len(s.skipped)):] {
		if seen[line] = true; len(seen) > len(lines) && len(lines) < maxWarnings {
			lines = append(lines, line)
		}
	}
	if more := len(seen) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("Skipped %s more", text.Count(more, "file")))
	}
	return lines
}

// Propose stages a change to Delta's own data.
func (s *Session) Propose(e proposal.Effect) { s.effects = append(s.effects, e) }

// Vet refuses now what the rules would deny at the goal's end, so that a model can
// still do something else. What it refuses is no longer staged.
func (s *Session) Vet(ctx context.Context, m Mark) error {
	ops, effects := s.Staged(m)
	parts := s.Terms.Parts(s.Asker, ops, effects, nil, s.gate.Now())
	denied := slices.IndexFunc(parts, func(part gate.Part) bool { return s.decide(part) == gate.Deny })
	if denied < 0 {
		return nil
	}
	for _, op := range ops {
		if op.To != "" {
			s.stranded = append(s.stranded, op.Path)
		}
	}
	s.Rewind(m)
	return s.gate.Refuse(ctx, s.gate.Judge(s.Terms.Rules, s.Intent(parts[denied])))
}

// Proposal returns all that is staged.
func (s *Session) Proposal(runID string) *proposal.Proposal {
	return &proposal.Proposal{RunID: runID, Asker: s.Asker, Work: s.Terms.Places.Work,
		Set: s.Stage.Set(), Effects: s.effects, Warnings: s.Skipped(Mark{})}
}

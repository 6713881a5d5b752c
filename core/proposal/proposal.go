// Package proposal takes what a goal has staged through the gate: one intent, one
// judgment, at most one question, and then all of it or none.
//
// A parked proposal is resolved once. Approving judges it again and applies what
// was shown; nothing is run again.
package proposal

import (
	"strings"

	"delta/core/change"
	"delta/core/text"
)

// Proposal is all that a goal means to do. It is stored, so fields are only ever added.
type Proposal struct {
	RunID string
	Asker
	// Work is the run's working folder.
	Work string
	// JudgedBy is the hash of the rules under which it was parked.
	JudgedBy string

	Set     change.Set
	Effects []Effect
	// Read is set, and nothing else is, when the question is whether to read something.
	Read *Read

	// Response is what to say once it is applied, and Warnings what was skipped.
	Response string
	Warnings []string
}

// Asker is who wants something done.
type Asker struct {
	// AgentID is "delta" or "ext:NAME".
	AgentID string
	// Subject is the version of an extension to which a grant would belong, if there is one.
	Subject string
	// PointedAt are the paths among its arguments.
	PointedAt []string
	// Tainted says that text that the owner didn't write may have had a say.
	Tainted bool
}

// Effect is a change to Delta's own data, stored together with the change set.
type Effect struct {
	Action, Resource string
	// Will and Did tell it to people, as clauses; a routine effect has neither.
	Will, Did string
	// Program is set for an extension that is to be saved.
	Program *Program
	// Data is for the action's Keeper. The ledger never sees it.
	Data map[string]string
}

// Program shows an extension to the person who approves it.
type Program struct {
	Name, Description  string
	Abilities, Phrases []string
	// Diff is against the version that it replaces, if any.
	Code, Diff string
}

// Read is a read that the rules ask about.
type Read struct {
	Action, Path string
}

// Empty reports whether there is nothing to do.
func (p *Proposal) Empty() bool { return len(p.Set.Ops) == 0 && len(p.Effects) == 0 }

// Undoable reports whether an undo has something to take back.
func (p *Proposal) Undoable() bool { return len(p.Set.Ops) > 0 }

// Summary says in plain words what the proposal will do, or did.
func (p *Proposal) Summary(done bool) string {
	if p.Read != nil {
		return "Read " + text.Path(p.Read.Path)
	}
	clauses := change.Clauses(p.Set.Ops, done)
	for _, e := range p.Effects {
		if done && e.Did != "" {
			clauses = append(clauses, e.Did)
		} else if e.Will != "" {
			clauses = append(clauses, e.Will)
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	if last := len(clauses) - 1; last > 0 {
		clauses = []string{strings.Join(clauses[:last], ", ") + ", and " + clauses[last]}
	}
	return strings.ToUpper(clauses[0][:1]) + clauses[0][1:]
}

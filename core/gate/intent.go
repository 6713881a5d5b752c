// Package gate is the one door: rules judge each intent, and the ledger records
// it, before anything happens.
//
// Deny beats escalate, which beats allow; no opinion at all is escalate. A rule
// that fails counts as deny. The gate knows nothing of files, taint or desktops:
// callers vouch for facts, and rules give them meaning.
package gate

import (
	"encoding/json"
	"slices"
)

// Decision is a rule's answer or a judgment's result.
type Decision string

// The decisions. NoOpinion is only ever a rule's answer.
const (
	NoOpinion Decision = "none"
	Allow     Decision = "allow"
	Escalate  Decision = "escalate"
	Deny      Decision = "deny"
)

func (d Decision) weight() int {
	return slices.Index([]Decision{NoOpinion, Allow, Escalate, Deny}, d)
}

// Intent is something that an agent means to do. Its strings are valid UTF-8.
type Intent struct {
	ID         string         `json:"id"`
	AgentID    string         `json:"agentId"`
	Action     string         `json:"action"`
	Resource   string         `json:"resource"`
	Parameters map[string]any `json:"parameters"`
	// Context is the caller's own, but for "delta", which the gate replaces with Facts.
	Context     map[string]any `json:"context"`
	SubmittedAt string         `json:"submittedAt"`
	JudgmentID  string         `json:"judgmentId"`
	// Attachments name the ledger's copy of Parts.
	Attachments map[string]string `json:"attachments,omitempty"`

	// Facts are what Delta vouches for. Rules find them in context.delta, with the time.
	Facts map[string]any `json:"-"`
	// Parts, if there are any, are judged in the intent's place, and the
	// sternest result stands for the whole.
	Parts []Part `json:"-"`
}

// Part is one operation of a larger intent. A rule sees it as an intent of its own.
type Part struct {
	Action     string         `json:"action"`
	Resource   string         `json:"resource"`
	Parameters map[string]any `json:"parameters,omitempty"`
	// Facts add to the intent's.
	Facts *Facts `json:"facts,omitempty"`
}

// Facts is a set of facts that many parts share. It must not change once used.
type Facts map[string]any

// Judgment is what the rules made of an intent.
type Judgment struct {
	ID       string   `json:"id"`
	IntentID string   `json:"intentId"`
	Decision Decision `json:"decision"`
	// Reasons are those of the rules that gave Decision.
	Reasons []string `json:"reasons"`
	// Person says that only a person may answer this escalation.
	Person bool `json:"person"`
	// Resource is the first one that got Decision.
	Resource string `json:"resource"`
	// Answers lists what each rule said.
	Answers      []Answer `json:"answers"`
	EscalationID string   `json:"escalationId,omitempty"`
	// Attachments name the ledger's copy of the rule set, as "rules".
	Attachments map[string]string `json:"attachments,omitempty"`
}

// Answer is one rule's answer. Over many parts, a rule has an Answer for each
// decision that it gave, with the reason and resource of the first.
type Answer struct {
	Rule     string   `json:"rule"`
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason,omitempty"`
	Person   bool     `json:"person,omitempty"`
	// Failed says that the rule broke, which is why it denies.
	Failed   bool   `json:"failed,omitempty"`
	Resource string `json:"resource"`
	Count    int    `json:"count"`
}

// encodeParts writes parts for the ledger as JSON, with each set of facts once:
// {"facts": [{...}], "parts": [[action, resource, parameters, index of facts]]}.
func encodeParts(parts []Part) ([]byte, error) {
	var facts []*Facts
	out := append(make([]byte, 0, 160*len(parts)), `{"parts":[`...)
	for i, part := range parts {
		index := slices.Index(facts, part.Facts)
		if index < 0 {
			index, facts = len(facts), append(facts, part.Facts)
		}
		if i > 0 {
			out = append(out, ',')
		}
		row, err := json.Marshal([4]any{part.Action, part.Resource, part.Parameters, index})
		if err != nil {
			return nil, err
		}
		out = append(out, row...)
	}
	table, err := json.Marshal(facts)
	return append(append(append(out, `],"facts":`...), table...), '}'), err
}

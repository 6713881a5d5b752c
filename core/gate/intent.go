// Package gate is the one door: rules judge each intent, and the ledger records
// it, before anything happens.
//
// Deny beats escalate, which beats allow; no opinion at all is escalate. A rule
// that fails counts as deny. The gate knows nothing of files, taint or desktops:
// callers vouch for facts, and rules give them meaning.
package gate

import "slices"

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
	// Pairs are more parameters, as name, value, name, value: for many parts, a
	// map each would cost more than judging them.
	Pairs []string `json:"-"`
	// Facts add to the intent's.
	Facts *Facts `json:"facts,omitempty"`
}

// AllParameters returns Parameters with Pairs added.
func (p Part) AllParameters() map[string]any {
	if len(p.Pairs) == 0 {
		return p.Parameters
	}
	all := with(p.Parameters, nil)
	for pair := range slices.Chunk(p.Pairs, 2) {
		all[pair[0]] = pair[1]
	}
	return all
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

// Broken reports whether a rule failed, and so denied.
func (j Judgment) Broken() bool {
	return slices.ContainsFunc(j.Answers, func(a Answer) bool { return a.Failed })
}

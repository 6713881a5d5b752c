// Package api is what travels between a face and the core: the JSON types, and
// the helpers with which each feature serves its own routes.
//
// Paths in these types are text.Encode'd, so any file name survives JSON. Fields
// meant for people (Response, Summary, Reasons, Diff, an event's Text) have no
// control codes but line feeds and tabs.
package api

import (
	"time"

	"delta/core/text"
)

// Options say how a run may proceed. The zero value parks every question.
type Options struct {
	// Dir is the working folder; empty means the home folder.
	Dir string `json:"dir,omitempty"`
	// Yes approves what would ask, but never a question for a person.
	Yes    bool `json:"yes,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
	// Attended says that someone will answer a question that arises midway, so
	// the run waits for it. The question at a goal's end is always parked.
	Attended bool `json:"attended,omitempty"`
	// MaxChanges cuts the lists of changes in the answer; zero means all.
	MaxChanges int `json:"maxChanges,omitempty"`
}

// Goal is something that the owner asks for.
type Goal struct {
	Options
	Goal string `json:"goal"`
	// Conversation continues that conversation, and Continue the latest one.
	Conversation string `json:"conversationId,omitempty"`
	Continue     bool   `json:"continue,omitempty"`

	// Extension runs that extension, and Code runs once without being saved, with
	// Args and no model. Goal then only names the run. Their strings are text.Encode'd.
	Extension string         `json:"extension,omitempty"`
	Code      string         `json:"code,omitempty"`
	Args      map[string]any `json:"args,omitempty"`
	// Repair has the model mend that extension.
	Repair string `json:"repair,omitempty"`
}

// Result is how a goal, an answer to a question or an undo ended.
type Result struct {
	// Success is false when the run failed, was denied, or is waiting.
	Success    bool   `json:"success"`
	Response   string `json:"response"`
	RunID      string `json:"runId"`
	ModelCalls int    `json:"modelCalls"`
	// Applied says that the changes were made.
	Applied bool `json:"applied"`
	// Undoable says that Undo(RunID) will take them back.
	Undoable bool `json:"undoable"`
	Preview
	// Pending holds the id of Question, if there is one.
	Pending      []string  `json:"pending"`
	Question     *Question `json:"question,omitempty"`
	Conversation string    `json:"conversationId,omitempty"`
	// Streamed says that Response has already arrived whole as token events.
	Streamed bool `json:"streamed,omitempty"`
	// Plan is the steps that the model set out.
	Plan []string `json:"plan,omitempty"`
	// Repair names a saved extension that failed, and that Goal.Repair could mend.
	Repair string `json:"repair,omitempty"`
	// Warnings name what was skipped or left alone, a line each.
	Warnings []string `json:"warnings,omitempty"`
}

// Preview shows a change set.
type Preview struct {
	// Summary says it in plain words: "Move 214 files into 6 folders".
	Summary string   `json:"summary,omitempty"`
	Changes []Change `json:"changes"`
	// Total counts the changes, including those that MaxChanges cut.
	Total int `json:"totalChanges"`
	// Groups sum the changes up by kind and folder, a line each, largest first.
	Groups []string `json:"groups,omitempty"`
	// Drafts are the extensions that go with the changes.
	Drafts []Draft `json:"drafts,omitempty"`
}

// Change is one operation of a change set.
type Change struct {
	// Op is write, mkdir, move, copy or delete.
	Op   string `json:"op"`
	Path string `json:"path"`
	To   string `json:"to"`
	Note string `json:"note,omitempty"`
	// Diff is a unified diff, for a write of text.
	Diff string `json:"diff,omitempty"`
}

// Line shows the change, without its Op, as one line that no file name can forge.
func (c Change) Line() string {
	line := text.Path(text.Decode(c.Path))
	if c.To != "" {
		line += " → " + text.Path(text.Decode(c.To))
	}
	if c.Note != "" {
		line += "  (" + text.Line(c.Note) + ")"
	}
	return line
}

// Question is something that waits for the owner's answer.
type Question struct {
	ID    string `json:"id"`
	RunID string `json:"runId"`
	// AgentID is who asks: "delta" or "ext:NAME".
	AgentID string `json:"agentId"`
	Goal    string `json:"goal"`
	// Preview is what approving will do. Inside a Result or a list, only its
	// Summary and Total are set.
	Preview
	// Reasons are why the rules ask, when a rule gave one.
	Reasons []string `json:"reasons"`
	// Person says that --yes cannot answer it.
	Person bool `json:"person"`
	// Always says what Answer.Always would grant. It is empty if nothing can be, and in a list.
	Always string `json:"always,omitempty"`
	// Reading says that it is only about reading something, and changes nothing.
	Reading   bool      `json:"reading,omitempty"`
	Undoable  bool      `json:"undoable"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Answer is the owner's reply to a Question.
type Answer struct {
	Approve bool `json:"approve"`
	// Always approves the like of it from now on too.
	Always bool `json:"always,omitempty"`
	// Attended and MaxChanges are as in Options.
	Attended   bool `json:"attended,omitempty"`
	MaxChanges int  `json:"maxChanges,omitempty"`
}

// Run is one goal in the history.
type Run struct {
	ID   string    `json:"runId"`
	At   time.Time `json:"at"`
	Goal string    `json:"goal"`
	// State is running, answered, waiting, applied, previewed, denied, expired,
	// failed, stopped, interrupted, undone or "partly undone".
	State      string `json:"state"`
	Summary    string `json:"summary"`
	ModelCalls int    `json:"modelCalls"`
	Undoable   bool   `json:"undoable"`
}

// Status describes the daemon.
type Status struct {
	Running bool `json:"running"`
	PID     int  `json:"pid"`
	// Desktop says that the daemon is the tray app.
	Desktop bool   `json:"desktop"`
	Version string `json:"version,omitempty"`
}

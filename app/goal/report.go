package goal

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"delta/app/api"
	"delta/app/extensions"
	"delta/core/change"
	"delta/core/proposal"
	"delta/core/text"
)

// progressGap is the least time between two progress events, and before the first.
const progressGap = 150 * time.Millisecond

// report builds the result of one action, and tells the faces as it goes.
type report struct {
	api.Result
	maxChanges int
	emit       func(api.Event)
	publish    func(api.Event)
}

func (s *Service) newReport(runID string, maxChanges int, emit func(api.Event)) *report {
	result := api.Result{RunID: runID, Pending: []string{}, Preview: api.Preview{Changes: []api.Change{}}}
	return &report{Result: result, maxChanges: maxChanges, emit: emit, publish: s.Publish}
}

func (r *report) send(e api.Event) {
	e.RunID = r.RunID
	r.emit(e)
	r.publish(e)
}

func (r *report) step(line string) { r.send(api.Event{Type: api.EventStep, Text: text.Line(line)}) }

func (r *report) progress() func(done, total int) {
	last := time.Now()
	return func(done, total int) {
		if time.Since(last) >= progressGap {
			r.send(api.Event{Type: api.EventProgress, Done: done, Total: total})
			last = time.Now()
		}
	}
}

// end completes the result, with err as its response if there is one.
func (r *report) end(err error) api.Result {
	if errors.Is(err, context.Canceled) {
		err = errors.New("stopped; nothing was changed")
	}
	if err != nil {
		r.Success, r.Streamed, r.Response = false, false, api.Sentence(err)
		slog.Warn("a run failed", "run", r.RunID, "error", err)
	} else {
		slog.Info("a run ended", "run", r.RunID, "applied", r.Applied, "changes", r.Total, "waiting", len(r.Pending) > 0, "modelCalls", r.ModelCalls)
	}
	r.Response = text.Block(r.Response)
	for i, warning := range r.Warnings {
		r.Warnings[i] = text.Line(warning)
	}
	shared := r.Result
	shared.Changes = []api.Change{}
	r.publish(api.Event{Type: api.EventResult, RunID: r.RunID, Result: &shared})
	return r.Result
}

// show puts a proposal in the result, as something not yet done.
func (r *report) show(p *proposal.Proposal) {
	r.Preview = preview(p.Summary(false), p.Set.Ops, r.maxChanges)
	r.Drafts, r.Warnings = drafts(p), append(r.Warnings, p.Warnings...)
}

// applied says that the proposal that was shown has been carried out.
func (r *report) applied(p *proposal.Proposal) {
	r.Success, r.Applied, r.Undoable = true, true, p.Undoable()
	if r.Response = p.Response; strings.TrimSpace(r.Response) == "" {
		r.Response = text.Sentence(p.Summary(true))
	}
}

// waiting says that the run has stopped at a question.
func (r *report) waiting(q api.Question) {
	r.Success, r.Streamed, r.Pending, r.Question = false, false, []string{q.ID}, &q
	r.Response = "Waiting for your approval: " + lowerFirst(q.Summary) + "."
}

func lowerFirst(summary string) string {
	if summary == "" {
		return "nothing but Delta's own notes"
	}
	return strings.ToLower(summary[:1]) + summary[1:]
}

func preview(summary string, ops []change.Op, limit int) api.Preview {
	p := api.Preview{Summary: summary, Total: len(ops), Groups: change.Groups(ops)}
	if limit > 0 && len(ops) > limit {
		ops = ops[:limit]
	}
	p.Changes = make([]api.Change, len(ops))
	for i, op := range ops {
		p.Changes[i] = api.Change{Op: string(op.Kind), Path: text.Encode(op.Path), To: text.Encode(op.To), Note: text.Line(op.Note), Diff: op.Diff}
		if op.Note == "" && len(op.Within) > 0 {
			p.Changes[i].Note = "a folder of " + text.Count(len(op.Within), "item")
		} else if op.Replaces != "" {
			p.Changes[i].Note = "replaces its content"
		}
	}
	return p
}

func question(h proposal.Heading, goal string) api.Question {
	reasons := make([]string, len(h.Reasons))
	for i, reason := range h.Reasons {
		reasons[i] = text.Line(reason)
	}
	return api.Question{ID: h.ID, RunID: h.RunID, AgentID: h.AgentID, Goal: text.Line(goal), Reasons: reasons, Person: h.Person,
		Reading: h.Reading, Undoable: h.Undoable, ExpiresAt: h.ExpiresAt, Preview: api.Preview{Summary: h.Summary, Total: h.Total, Changes: []api.Change{}}}
}

// wholeQuestion has all but the list of changes.
func wholeQuestion(parked *proposal.Question, goal string) api.Question {
	q := question(proposal.Heading{Escalation: parked.Escalation, RunID: parked.RunID, Summary: parked.Summary(false),
		Total: len(parked.Set.Ops), Undoable: parked.Undoable(), Reading: parked.Read != nil}, goal)
	q.Drafts = drafts(&parked.Proposal)
	if grant := parked.Grant(); grant != nil {
		q.Always = extensions.Describe(*grant).Summary
	}
	return q
}

func drafts(p *proposal.Proposal) (all []api.Draft) {
	for _, e := range p.Effects {
		if d := e.Program; d != nil {
			all = append(all, api.Draft{Name: d.Name, Description: d.Description, Abilities: d.Abilities,
				Phrases: append([]string{}, d.Phrases...), Code: text.Block(d.Code), Diff: d.Diff})
		}
	}
	return all
}

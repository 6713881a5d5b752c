package goal

import (
	"context"
	"errors"
	"fmt"

	"delta/app/api"
	"delta/core/agent"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/text"
)

// Questions lists what waits for the owner, oldest first.
func (s *Service) Questions(ctx context.Context) ([]api.Question, error) {
	waiting, err := s.Desk.Waiting(ctx)
	questions := []api.Question{}
	for _, h := range waiting {
		req, err := s.request(ctx, h.RunID)
		if err != nil {
			return nil, err
		}
		questions = append(questions, question(h, req.Goal.Goal))
	}
	return questions, err
}

// Question returns one waiting question, with its whole preview.
func (s *Service) Question(ctx context.Context, id string) (api.Question, error) {
	parked, err := s.Desk.Question(ctx, id)
	if err != nil {
		return api.Question{}, err
	}
	req, err := s.request(ctx, parked.RunID)
	q := wholeQuestion(parked, req.Goal.Goal)
	q.Preview = preview(q.Summary, parked.Set.Ops, 0)
	q.Drafts = drafts(&parked.Proposal)
	return q, err
}

// Answer resolves a question, and carries out what was approved.
func (s *Service) Answer(ctx context.Context, id string, answer api.Answer, emit func(api.Event)) api.Result {
	q, err := s.Desk.Question(ctx, id)
	if err != nil {
		return s.newReport("", 0, emit).end(err)
	}
	r := s.newReport(q.RunID, answer.MaxChanges, emit)
	req, err := s.request(ctx, q.RunID)
	if err != nil {
		return r.end(err)
	}
	r.Conversation = req.Conversation
	// A run that waits on this question goes on by itself, and ends with a result of its own.
	live := q.Read != nil && s.isLive(q.RunID)
	state := stateDenied
	if answer.Approve {
		state, err = s.approve(ctx, q, answer.Always, r)
	} else if err = s.Desk.Decline(ctx, id, "owner"); err == nil {
		r.Success, r.Response = true, "Denied. Nothing was changed."
	}
	switch {
	case live && err == nil:
		return r.Result
	case q.Read != nil && answer.Approve && err == nil:
		req.Approved, req.Attended, req.MaxChanges = append(req.Approved, text.Encode(q.Read.Path)), answer.Attended, answer.MaxChanges
		// What it had staged is gone, so the model must not think that it is still there.
		if err := agent.ForgetRun(ctx, s.DB, q.RunID); err != nil {
			return r.end(err)
		}
		return s.pursue(ctx, q.RunID, req, emit)
	case !errors.Is(err, gate.ErrAnswered):
		s.settle(context.WithoutCancel(ctx), q, state, r)
	}
	return r.end(err)
}

func (s *Service) approve(ctx context.Context, q *proposal.Question, always bool, r *report) (state string, err error) {
	terms, err := s.Terms(q.Work)
	if err != nil {
		return stateFailed, err
	}
	r.show(&q.Proposal)
	if err := s.Desk.Approve(ctx, terms, q, always, r.progress()); errors.Is(err, gate.ErrAnswered) {
		return "", err
	} else if err != nil {
		return stateOfFailure(err), unchanged(err)
	}
	if q.Read != nil {
		r.Success, r.Response = true, "Approved."
	} else {
		r.applied(&q.Proposal)
	}
	return stateApplied, nil
}

// settle records how a run ended, unless its question is still open, as after a full disk.
func (s *Service) settle(ctx context.Context, q *proposal.Question, state string, r *report) {
	e, err := s.Gate.Escalation(ctx, s.DB, q.ID)
	if err == nil && e.State != gate.Pending {
		s.Journal.Discard(ctx, q.RunID)
		err = s.setState(ctx, q.RunID, state)
	}
	if err != nil {
		r.Warnings = append(r.Warnings, api.Sentence(fmt.Errorf("the history was not updated: %w", err)))
	}
}

// Undo takes back a run's changes; with no id, the latest that still stand.
func (s *Service) Undo(ctx context.Context, runID string, emit func(api.Event)) api.Result {
	r := s.newReport(runID, 0, emit)
	rules, err := s.Rules()
	if err != nil {
		return r.end(err)
	}
	undone, err := s.Journal.Undo(ctx, rules, runID, r.progress())
	if err != nil {
		return r.end(err)
	}
	r.RunID, r.Preview = undone.RunID, preview(undone.Summary, undone.Ops, 0)
	r.Applied, r.Success, r.Response = len(undone.Ops) > 0, true, "Undone: "+lowerFirst(undone.Summary)+"."
	if len(undone.Conflicts) == 0 {
		return r.end(nil)
	}
	r.Undoable, r.Warnings = true, undone.Conflicts[1:min(len(undone.Conflicts), 200)]
	more := ""
	if len(r.Warnings) > 0 {
		more = fmt.Sprintf(" (and %d more)", len(undone.Conflicts)-1)
	}
	return r.end(fmt.Errorf("%s%s; the rest is restored, and `delta undo %s` tries again", undone.Conflicts[0], more, undone.RunID))
}

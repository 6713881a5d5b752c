package goal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"delta/app/api"
	"delta/app/config"
	"delta/core/agent"
	"delta/core/capability"
	"delta/core/change"
	"delta/core/extension"
	"delta/core/gate"
	"delta/core/llm"
	"delta/core/proposal"
	"delta/core/store"
	"delta/core/text"
)

// request is all that it takes to run a goal again, once a read that it waited on is approved.
type request struct {
	api.Goal
	// Approved are the paths that a person has let it read, text.Encode'd.
	Approved []string `json:"approved,omitempty"`
}

// run is one goal on its way.
type run struct {
	*Service
	*report
	request

	settings     config.Settings
	conversation *agent.Conversation
	session      *capability.Session
	state        string
	// unkept are messages that are stored when the run ends.
	unkept []llm.Message
	ran    []extension.Ran
}

// errParked ends a run that has left a question for later.
var errParked = errors.New("it is waiting for the owner's approval")

// Ask runs a goal to its end, or to a question that must wait.
func (s *Service) Ask(ctx context.Context, goal api.Goal, emit func(api.Event)) api.Result {
	return s.pursue(ctx, store.NewID(), request{Goal: goal}, emit)
}

func (s *Service) pursue(ctx context.Context, id string, req request, emit func(api.Event)) api.Result {
	r := &run{Service: s, report: s.newReport(id, req.MaxChanges, emit), request: req}
	if err := r.prepare(ctx); err != nil {
		return r.end(err)
	}
	defer r.session.Stage.Close()
	release, err := r.begin(ctx)
	if err != nil {
		return r.end(err)
	}
	r.send(api.Event{Type: api.EventStarted, Text: text.Line(r.words())})
	err = r.work(ctx)
	if errors.Is(err, errParked) {
		err = nil
	} else if err != nil {
		r.state = stateOfFailure(err)
	}
	if r.state != stateWaiting || r.Total == 0 {
		s.Journal.Discard(ctx, id)
	}
	// What was done stands even if its history can't be written, so this is only a warning.
	if err := r.finish(context.WithoutCancel(ctx)); err != nil {
		r.Warnings = append(r.Warnings, api.Sentence(fmt.Errorf("the history was not updated: %w", err)))
	}
	release()
	return r.end(err)
}

// words is the goal as the owner put it.
func (r *run) words() string { return strings.TrimSpace(r.Goal.Goal) }

func (r *run) prepare(ctx context.Context) (err error) {
	if r.words() == "" {
		return errors.New(`the goal is empty; say what to do, such as "sort ~/Downloads by type"`)
	}
	if r.settings, err = config.Load(r.Folder); err != nil {
		return err
	}
	terms, err := r.Terms(text.Decode(r.Dir))
	if err != nil {
		return err
	}
	r.conversation = agent.NewConversation(r.DB)
	if r.Continue || r.request.Conversation != "" {
		if r.conversation, err = agent.OpenConversation(ctx, r.DB, r.request.Conversation); err != nil {
			return err
		}
	}
	r.session = capability.NewSession(r.Gate, terms, r.Journal.NewStage(r.RunID), r.askToRead)
	r.session.Tainted, r.session.Storage = r.conversation.Tainted, capability.Storage{DB: r.DB}
	r.session.Documents = capability.Documents{Parser: r.sandbox(), Cache: r.Folder.Join("cache", "text")}
	for _, path := range r.Approved {
		r.session.Approve(text.Decode(path))
	}
	return nil
}

func (r *run) work(ctx context.Context) error {
	model := r.Model(r.settings)
	e, given, err := r.chosen(ctx, model != nil)
	switch {
	case err != nil:
		return err
	case e != nil:
		return r.runExtension(ctx, e, given)
	case model == nil:
		return r.noModel(ctx)
	}
	return r.runAgent(ctx, model)
}

// conclude takes what is staged through the gate. response is for when it is applied.
func (r *run) conclude(ctx context.Context, response string) error {
	p := r.session.Proposal(r.RunID)
	p.Response = response
	r.session.Stage.Close()
	r.show(p)
	if p.Empty() {
		r.Success, r.Response, r.state = true, response, stateAnswered
		return nil
	}
	r.Streamed = false
	parked, err := r.Desk.Submit(ctx, r.session.Terms, p, proposal.Manner{Yes: r.Yes, DryRun: r.DryRun, Progress: r.progress()})
	switch {
	case err != nil:
		return unchanged(err)
	case parked != "":
		return r.wait(ctx, parked, p)
	case r.DryRun && r.Summary == "":
		r.Success, r.state, r.Response = true, statePreviewed, response
	case r.DryRun:
		r.Success, r.state, r.Response = true, statePreviewed, "Nothing was changed. This would "+lowerFirst(r.Summary)+"."
	default:
		r.state = stateApplied
		r.applied(p)
	}
	return nil
}

// unchanged adds to a failure that it left no trace.
func unchanged(err error) error {
	if _, stuck := errors.AsType[*change.Stuck](err); stuck || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// wait ends the run at a question that has been parked.
func (r *run) wait(ctx context.Context, id string, p *proposal.Proposal) error {
	q, err := r.asked(ctx, id, p)
	if err != nil {
		return err
	}
	r.state = stateWaiting
	r.waiting(q)
	return errParked
}

func (r *run) asked(ctx context.Context, id string, p *proposal.Proposal) (api.Question, error) {
	e, err := r.Gate.Escalation(context.WithoutCancel(ctx), r.DB, id)
	return wholeQuestion(&proposal.Question{Escalation: e, Proposal: *p}, r.words()), err
}

func stateOfFailure(err error) string {
	if _, denied := errors.AsType[*gate.Denied](err); denied || errors.Is(err, errDeclined) {
		return stateDenied
	} else if errors.Is(err, context.Canceled) {
		return stateStopped
	}
	return stateFailed
}

// keep stores messages of the conversation.
func (r *run) keep(ctx context.Context, tx *sql.Tx, messages ...llm.Message) error {
	r.conversation.Tainted = r.session.Tainted
	return r.conversation.Append(ctx, tx, r.RunID, r.Gate.Now(), messages...)
}

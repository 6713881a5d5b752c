package desktop

import (
	"context"
	"fmt"
	"time"

	"delta/app/client"
)

// conversationIdle is the pause after which a goal starts a new conversation.
const conversationIdle = 10 * time.Minute

// state is all that a window shows of a goal.
type state struct {
	runID, goal, answer string
	// problem is why the last action failed.
	problem  string
	warnings []string
	// activity is what is going on now; it is empty when nothing is.
	activity  string
	stoppable bool
	// question waits for Approve or Deny.
	question *client.Question
	// changes are what question will do or, without one, what was done.
	changes  *changeSet
	undoable bool
	// code, when it is showing, takes the place of changes.
	code *changeSet
	// plan is the model's steps, and repair names an extension that has failed.
	plan, repair string
	setup        setupState
}

// session takes one goal at a time from asking to undoing. It has no widgets,
// and belongs to Fyne's thread.
type session struct {
	state
	core    Core
	thread  *thread
	changed func()

	// stop ends the action in flight; it is nil when there is none.
	stop         context.CancelFunc
	conversation string
	lastUsed     time.Time
	// noModel says that no model was set when the popup last opened.
	noModel bool
}

type action func(ctx context.Context, on func(client.Event)) (client.Result, error)

func (s *session) busy() bool { return s.stop != nil }

// ask starts a goal, unless an action is in flight. A question that was showing stays parked.
func (s *session) ask(text string) bool { return s.pursue(client.Goal{Goal: text}) }

func (s *session) pursue(goal client.Goal) bool {
	if s.busy() {
		return false
	}
	goal.Attended = true
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	if time.Since(s.lastUsed.Round(0)) < conversationIdle {
		goal.Conversation = s.conversation
	}
	s.state = state{goal: goal.Goal, activity: "Working…", stoppable: true}
	s.start(func(ctx context.Context, on func(client.Event)) (client.Result, error) {
		return s.core.Ask(ctx, goal, on)
	})
	return true
}

// review shows a waiting question, whichever face it was asked in.
func (s *session) review(id string) {
	if s.busy() {
		return
	}
	s.state = state{activity: "Opening…"}
	s.start(func(ctx context.Context, _ func(client.Event)) (client.Result, error) {
		question, err := s.core.Approval(ctx, id)
		return client.Result{RunID: question.RunID, Preview: question.Preview, Question: &question}, err
	})
}

// reply answers the question that is showing.
func (s *session) reply(answer client.Answer) {
	if s.question == nil {
		return
	}
	id := s.question.ID
	answer.Attended = true
	s.question, s.changes, s.activity = nil, nil, "Working…"
	if !s.busy() {
		s.answer = ""
		s.start(func(ctx context.Context, on func(client.Event)) (client.Result, error) {
			return s.core.Answer(ctx, id, answer, on)
		})
		return
	}
	// The run is waiting on this answer, and goes on in the action that is in flight.
	s.changed()
	s.thread.workers.Go(func() {
		if _, err := s.core.Answer(s.thread.ctx, id, answer, nil); err != nil {
			s.thread.do(func() {
				s.problem = client.Sentence(err)
				s.changed()
			})
		}
	})
}

// toggleCode swaps the list between a question's changes and the code that it would save.
func (s *session) toggleCode() {
	if s.code != nil || s.question == nil {
		s.code = nil
	} else {
		s.code = newCodeSet(s.question.Drafts)
	}
	s.changed()
}

// listed is what the list shows.
func (s state) listed() *changeSet {
	if s.code != nil && s.question != nil {
		return s.code
	}
	return s.changes
}

// undo takes back a run, which need not be the one that is showing.
func (s *session) undo(runID, goal string) {
	if s.busy() {
		return
	}
	s.state = state{runID: runID, goal: goal, activity: "Undoing…"}
	s.start(func(ctx context.Context, on func(client.Event)) (client.Result, error) {
		result, err := s.core.Undo(ctx, runID, on)
		result.Preview = client.Preview{}
		return result, err
	})
}

// halt stops a goal. An apply or an undo is left to finish.
func (s *session) halt() {
	if s.stoppable {
		s.stop()
	}
}

func (s *session) start(act action) {
	ctx, stop := context.WithCancel(s.thread.ctx)
	s.stop, s.problem = stop, ""
	s.changed()
	s.thread.workers.Go(func() {
		defer stop()
		relay := s.thread.relay(s.hear)
		result, err := act(ctx, func(e client.Event) {
			if e.Question != nil {
				e.Question = s.whole(ctx, *e.Question)
			}
			relay(e)
		})
		stopped, changes := err != nil && ctx.Err() != nil, newChangeSet(result.Preview)
		s.thread.do(func() {
			s.stop, s.stoppable, s.activity, s.question, s.changes = nil, false, "", nil, nil
			switch {
			case stopped:
				s.warnings = []string{"Stopped."}
			case err != nil:
				s.problem = client.Sentence(err)
			default:
				s.conclude(result, changes)
			}
			s.changed()
		})
	})
}

// whole fetches the changes that an event left out of a question. It runs off Fyne's thread.
func (s *session) whole(ctx context.Context, question client.Question) *client.Question {
	if len(question.Changes) < question.Total {
		if fetched, err := s.core.Approval(ctx, question.ID); err == nil {
			return &fetched
		}
	}
	return &question // the list says how many it lacks
}

// hear follows the action in flight.
func (s *session) hear(events []client.Event) {
	for _, e := range events {
		switch e.Type {
		case client.EventStarted:
			s.stoppable = true // an approved read starts its goal again
		case client.EventToken:
			s.answer += e.Text
		case client.EventStep:
			s.activity = e.Text
		case client.EventPlan:
			s.plan = e.Text
		case client.EventProgress:
			s.activity = fmt.Sprintf("%s of %s done", comma(e.Done), comma(e.Total))
		case client.EventQuestion:
			if e.Question != nil {
				s.question, s.changes = e.Question, newChangeSet(e.Question.Preview)
			}
			continue
		default:
			continue
		}
		// The run has moved on, so its question was answered, perhaps in another face.
		s.question, s.changes = nil, nil
	}
	s.changed()
}

func (s *session) conclude(result client.Result, changes *changeSet) {
	s.runID, s.question, s.undoable, s.warnings = result.RunID, result.Question, result.Undoable && result.Question == nil, result.Warnings
	s.changes, s.code, s.repair = nil, nil, result.Repair
	if s.question != nil || result.Applied {
		s.changes = changes
	}
	if s.question != nil && s.goal == "" {
		s.goal = s.question.Goal
	}
	switch {
	case result.Streamed && s.answer != "":
	case result.Success:
		s.answer = result.Response
	case s.question == nil:
		s.problem = result.Response
	}
	if result.Conversation != "" {
		s.conversation, s.lastUsed = result.Conversation, time.Now()
	}
}

// overhear takes in a result from the shared stream, so that a question answered
// or a run undone in another face loses its buttons here. This session's own
// results come this way too, at any time, and must change nothing.
func (s *session) overhear(result client.Result) {
	if s.busy() || result.RunID != s.runID || result.Question != nil {
		return
	}
	answered, undone := s.question != nil, s.undoable && result.Applied && !result.Undoable
	if !answered && !undone {
		return
	}
	changes := s.changes
	if undone {
		changes = nil
	}
	s.answer = ""
	s.conclude(result, changes)
	s.changed()
}

package desktop

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"delta/app/client"
	"delta/ui/desktop/look"
)

const setupTitle = "Set up a model"

// setupState is what a window shows of getting a model.
type setupState struct {
	offered bool
	// plan waits for consent.
	plan *client.SetupPlan
	// progress is that of the download under way; its Total is zero when there is none.
	progress client.Event
}

// checkModel looks each time the popup opens, since `delta setup` may have run meanwhile.
func (s *session) checkModel() {
	core := s.core
	s.thread.workers.Go(func() {
		missing := !core.ModelSet()
		s.thread.do(func() {
			if missing != s.noModel {
				s.noModel = missing
				s.changed()
			}
		})
	})
}

// offersSetup holds in an empty popup, and after a failure, which the lack of a model may have caused.
func (s *session) offersSetup() bool {
	idle := !s.busy() && s.question == nil && s.setup.plan == nil && !s.undoable
	return s.noModel && idle && (s.goal == "" || s.goal == setupTitle || s.problem != "")
}

func (s *session) planSetup() {
	s.setUp("Looking at what is here…", func(ctx context.Context, _ func(client.Event)) (client.SetupOutcome, error) {
		plan, err := s.core.PlanSetup(ctx, client.SetupRequest{})
		if plan.Ready {
			return client.SetupOutcome{Success: true, Response: strings.Join(plan.Found, " ")}, err
		}
		return client.SetupOutcome{Next: &plan}, err
	})
}

func (s *session) acceptSetup() {
	if plan := s.setup.plan; plan != nil {
		s.setUp("Starting…", func(ctx context.Context, on func(client.Event)) (client.SetupOutcome, error) {
			return s.core.Setup(ctx, plan.Accept, on)
		})
	}
}

func (s *session) declineSetup() {
	s.state = state{}
	s.changed()
}

// setUp runs one call of a setup in the place of a goal.
func (s *session) setUp(activity string, call func(context.Context, func(client.Event)) (client.SetupOutcome, error)) {
	if s.busy() {
		return
	}
	ctx, stop := context.WithCancel(s.thread.ctx)
	s.stop, s.state = stop, state{goal: setupTitle, activity: activity, stoppable: true}
	s.changed()
	s.thread.workers.Go(func() {
		defer stop()
		outcome, err := call(ctx, s.thread.relay(s.hearSetup))
		stopped := err != nil && ctx.Err() != nil
		s.thread.do(func() {
			s.stop, s.state = nil, state{goal: setupTitle, warnings: outcome.Warnings}
			switch {
			case stopped:
				s.warnings = []string{"Stopped. What was downloaded is kept for the next try."}
			case err != nil:
				s.problem = client.Sentence(err)
			case outcome.Success:
				s.answer, s.noModel = outcome.Response, false
			default:
				s.problem, s.setup.plan = outcome.Response, outcome.Next
			}
			s.changed()
		})
	})
}

func (s *session) hearSetup(events []client.Event) {
	for _, e := range events {
		switch e.Type {
		case client.EventStep:
			s.activity, s.setup.progress = e.Text, client.Event{}
		case client.EventProgress:
			s.setup.progress = e
		}
	}
	s.changed()
}

// setupView is the offer of a model, then its plan, then its progress.
type setupView struct {
	*fyne.Container
	offer, question, steps, notes *widget.Label
	bar                           *widget.ProgressBar
	meter                         *fyne.Container
}

func newSetupView() *setupView {
	v := &setupView{
		offer:    look.Text(theme.SizeNameCaptionText, widget.MediumImportance),
		question: look.Text(theme.SizeNameSubHeadingText, widget.MediumImportance),
		steps:    look.Text(theme.SizeNameCaptionText, widget.MediumImportance),
		notes:    look.Text(theme.SizeNameCaptionText, widget.WarningImportance),
		bar:      widget.NewProgressBar(),
	}
	v.question.TextStyle.Bold = true
	v.meter = look.Inset(10, 8, v.bar)
	v.Container = look.Lines(v.offer, v.question, v.steps, v.notes, v.meter)
	return v
}

func (v *setupView) show(s setupState) {
	var plan client.SetupPlan
	if s.plan != nil {
		plan = *s.plan
	}
	offer, lines := "", slices.Clone(plan.Found)
	if s.offered {
		offer = "No model is set. Built-in chores work without one; anything else needs one."
	}
	for _, step := range plan.Steps {
		lines = append(lines, "•  "+step)
	}
	look.Set(v.offer, offer)
	look.Set(v.question, plan.Question)
	look.Set(v.steps, strings.Join(lines, "\n"))
	look.Set(v.notes, strings.Join(plan.Notes, "\n"))
	if p := s.progress; p.Total > 0 {
		v.bar.TextFormatter = func() string { return p.Text }
		v.bar.SetValue(float64(p.Done) / float64(p.Total))
	}
	look.Reveal(v.meter, s.progress.Total > 0)
	look.Reveal(v.Container, slices.ContainsFunc(v.Objects, fyne.CanvasObject.Visible))
}

package desktop

import (
	"context"
	"testing"

	"fyne.io/fyne/v2"

	"delta/app/client"
)

// bareCore has no model.
type bareCore struct{ fakeCore }

func (bareCore) ModelSet() bool { return false }

func (bareCore) PlanSetup(context.Context, client.SetupRequest) (client.SetupPlan, error) {
	return client.SetupPlan{Steps: []string{"Download Big."}, Question: "Download about 3 GB?", Accept: client.SetupRequest{Model: "big"}}, nil
}

func (c bareCore) Setup(ctx context.Context, accept client.SetupRequest, on func(client.Event)) (client.SetupOutcome, error) {
	result, err := c.serve(ctx, "setup "+accept.Model, on)
	return client.SetupOutcome{Success: result.Success, Response: result.Response}, err
}

func TestSetupIsOfferedAndCanBeDeclinedStoppedAndFinished(t *testing.T) {
	b := newScene(t)
	b.shows("![Set up a model]")
	b.hide()
	b.session.thread.workers.Wait()
	b.session.core = bareCore{fakeCore{calls: b.calls}}
	b.show()
	openPlan := func() {
		b.armed(b.actions.setUp).OnTapped()
		b.armed(b.actions.install)
		b.shows("Download about 3 GB?", "Download Big.", "![Set up a model]")
	}
	openPlan()
	b.chord(fyne.KeyN)
	b.shows("No model is set", "![Go ahead]")

	openPlan()
	b.chord(fyne.KeyG)
	b.expect("setup big").on(client.Event{Type: client.EventProgress, Done: 1, Total: 4, Text: "1 GB of 4 GB"})
	b.until("the bar", func() bool { return b.words.setup.meter.Visible() && b.words.setup.bar.Value == 0.25 })
	b.chord(fyne.KeyS)
	b.until("the stop", func() bool { return !b.session.busy() })
	b.shows("Stopped.", "[Set up a model]")

	openPlan()
	b.chord(fyne.KeyG)
	b.finish(b.expect("setup big"), client.Result{Success: true, Response: "Delta now uses Big."})
	b.shows("Delta now uses Big.", "![Set up a model]", "!No model is set")
}

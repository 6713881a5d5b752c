package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"delta/app/client"
)

const barWidth = 24

// live shows a run as it goes. It moves the cursor with carriage returns alone,
// which every terminal knows.
type live struct {
	// tokens gets the answer, and steps the rest; either may be io.Discard.
	tokens, steps io.Writer
	// midLine says that the answer so far does not end its line.
	midLine bool
	// bar is the width of the progress bar now showing.
	bar int
}

func (a *app) newLive() *live {
	l := &live{tokens: a.Out, steps: io.Discard}
	if a.json {
		l.tokens = io.Discard
	}
	if isTerminal(a.Err) {
		l.steps = a.Err
	}
	return l
}

func (l *live) show(e client.Event) {
	switch {
	case e.Type == client.EventToken && e.Text != "":
		l.clearBar()
		fmt.Fprint(l.tokens, client.Block(e.Text))
		l.midLine = !strings.HasSuffix(e.Text, "\n")
	case e.Type == client.EventStep:
		l.settle()
		fmt.Fprintln(l.steps, "· "+client.Line(e.Text))
	case e.Type == client.EventPlan:
		l.settle()
		for i, step := range strings.Split(e.Text, "\n") {
			fmt.Fprintf(l.steps, "  %d. %s\n", i+1, client.Line(step))
		}
	case e.Type == client.EventProgress && e.Total > 0:
		l.endLine()
		filled := barWidth * min(max(e.Done, 0), e.Total) / e.Total
		bar := fmt.Sprintf("%s%s %d of %d", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), e.Done, e.Total)
		l.bar = max(l.bar, utf8.RuneCountInString(bar))
		fmt.Fprintf(l.steps, "\r%-*s", l.bar, bar)
	}
}

// settle leaves the cursor at the start of an empty line.
func (l *live) settle() {
	l.clearBar()
	l.endLine()
}

func (l *live) clearBar() {
	if l.bar > 0 {
		fmt.Fprintf(l.steps, "\r%*s\r", l.bar, "")
		l.bar = 0
	}
}

func (l *live) endLine() {
	if l.midLine {
		fmt.Fprintln(l.tokens)
		l.midLine = false
	}
}

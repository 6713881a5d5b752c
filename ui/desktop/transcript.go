package desktop

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"delta/app/client"
	"delta/ui/desktop/look"
)

const (
	// answerShown bounds, in bytes, the text that Fyne's thread has to wrap.
	answerShown   = 20_000
	groupsShown   = 3
	warningsShown = 20
)

// transcript is the words of a goal: what was asked, the answer, and what its changes come to.
type transcript struct {
	*fyne.Container
	notice, goal, problem, warnings *widget.Label
	title, terms, reasons, groups   *widget.Label
	plan, offer                     *widget.Label
	// paragraphs has a label for each, so that a new token wraps only the last again.
	paragraphs *fyne.Container
	setup      *setupView
}

func newTranscript() *transcript {
	small := func(tone widget.Importance) *widget.Label { return look.Text(theme.SizeNameCaptionText, tone) }
	t := &transcript{
		notice:     small(widget.WarningImportance),
		goal:       small(widget.LowImportance),
		paragraphs: container.New(layout.NewCustomPaddedVBoxLayout(-6)),
		problem:    look.Text(theme.SizeNameText, widget.DangerImportance),
		warnings:   small(widget.WarningImportance),
		title:      look.Text(theme.SizeNameSubHeadingText, widget.MediumImportance),
		terms:      small(widget.LowImportance),
		reasons:    small(widget.WarningImportance),
		plan:       small(widget.LowImportance),
		offer:      small(widget.MediumImportance),
		groups:     small(widget.MediumImportance),
		setup:      newSetupView(),
	}
	t.title.TextStyle.Bold = true
	t.goal.Wrapping, t.goal.Truncation = fyne.TextWrapOff, fyne.TextTruncateEllipsis
	t.Container = look.Lines(t.notice, t.goal, t.plan, t.paragraphs, t.problem, t.warnings, t.title, t.terms, t.reasons, t.offer, t.groups, t.setup.Container)
	return t
}

// show redraws. Notices are about the app itself, and give way to a goal.
func (t *transcript) show(s state, notices []string) {
	if s.goal != "" {
		notices = nil
	}
	look.Set(t.notice, strings.Join(notices, "\n"))
	look.Set(t.goal, oneLine(s.goal, 200))
	look.Set(t.plan, strings.ReplaceAll(s.plan, "\n", "  ›  "))
	look.Set(t.offer, offer(s.question))
	t.showAnswer(s.answer)
	look.Set(t.problem, s.problem)
	look.Set(t.warnings, firstLines(s.warnings, warningsShown, "and "+comma(len(s.warnings)-warningsShown)+" more"))

	var title, terms, reasons, groups string
	tone := widget.LowImportance
	switch {
	case s.question != nil:
		title, reasons = s.question.Summary, strings.Join(s.question.Reasons, "\n")
		terms = asker(s.question.AgentID) + " asks. Nothing has changed yet, and you can undo this."
		if s.question.Reading || (!s.question.Undoable && len(s.question.Drafts) > 0) {
			terms = asker(s.question.AgentID) + " asks. None of your files will change."
		} else if !s.question.Undoable {
			terms, tone = asker(s.question.AgentID)+" asks. This can't be undone.", widget.DangerImportance
		}
	case s.changes != nil:
		terms, tone = "Done: "+s.changes.Summary, widget.SuccessImportance
	}
	// A few changes are their own summary.
	if s.question != nil && s.changes != nil && s.changes.Total > rowsShown {
		groups = firstLines(s.changes.Groups, groupsShown, "and more, all listed below")
	}
	t.terms.Importance = tone
	look.Set(t.title, title)
	look.Set(t.terms, terms)
	look.Set(t.reasons, reasons)
	look.Set(t.groups, groups)
	t.setup.show(s.setup)
	look.Reveal(t.Container, slices.ContainsFunc(t.Objects, fyne.CanvasObject.Visible))
}

func (t *transcript) showAnswer(answer string) {
	if len(answer) > answerShown {
		answer = strings.ToValidUTF8(answer[:answerShown], "") + "…\n\nThe rest is too long to show; Copy takes all of it."
	}
	n := 0
	for paragraph := range strings.SplitSeq(answer, "\n\n") {
		if paragraph = strings.Trim(paragraph, "\n"); paragraph == "" {
			continue
		}
		for _, piece := range look.Pieces(paragraph) {
			if n == len(t.paragraphs.Objects) {
				t.paragraphs.Objects = append(t.paragraphs.Objects, look.Text(theme.SizeNameText, widget.MediumImportance))
			}
			look.Set(t.paragraphs.Objects[n].(*widget.Label), piece)
			n++
		}
	}
	t.paragraphs.Objects = t.paragraphs.Objects[:n]
	t.paragraphs.Layout.Layout(t.paragraphs.Objects, t.paragraphs.Size())
	look.Reveal(t.paragraphs, n > 0)
}

// offer says what the extensions in a question may do, and what Always would mean.
func offer(q *client.Question) string {
	if q == nil {
		return ""
	}
	var lines []string
	for _, d := range q.Drafts {
		lines = append(lines, d.Name+": "+d.Description, "It may "+cmp.Or(strings.Join(d.Abilities, "; "), "only compute")+".")
		if len(d.Phrases) > 0 {
			lines = append(lines, "To run it again, say “"+client.Line(d.Phrases[0])+"”.")
		}
	}
	if q.Always != "" {
		lines = append(lines, "With Always, from now on "+q.Always+".")
	}
	return strings.Join(lines, "\n")
}

func asker(agentID string) string {
	if name, ok := strings.CutPrefix(agentID, "ext:"); ok {
		return "The extension " + name
	}
	if agentID == "delta" {
		return "Delta"
	}
	return "The agent " + oneLine(agentID, 60)
}

func firstLines(lines []string, limit int, rest string) string {
	if len(lines) <= limit+1 {
		return strings.Join(lines, "\n")
	}
	return strings.Join(lines[:limit], "\n") + "\n" + rest
}

// oneLine joins the lines of s and cuts it to a number of characters.
func oneLine(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

package cli

import (
	"fmt"
	"io"
	"strings"

	"delta/app/client"
)

// A preview of more than shortPreview changes is summed up, with a few as a sample.
const (
	shortPreview  = 20
	sampleChanges = 8
	shortGroups   = 12
	shortDiff     = 30
)

// writePreview shows a change set, all of it or a screenful, and reports whether it left something out.
func writePreview(w io.Writer, p client.Preview, all bool) (cut bool) {
	if p.Summary != "" {
		fmt.Fprintln(w, client.Block(p.Summary))
	}
	changes, total := p.Changes, max(p.Total, len(p.Changes))
	if !all && total > shortPreview {
		changes = changes[:min(len(changes), sampleChanges)]
		for _, group := range p.Groups[:min(len(p.Groups), shortGroups)] {
			fmt.Fprintln(w, "  "+client.Line(group))
		}
		if more := len(p.Groups) - shortGroups; more > 0 {
			fmt.Fprintln(w, "  … and", client.Count(more, "smaller group"))
		}
		fmt.Fprintln(w, "The first changes:")
	}
	for _, change := range changes {
		fmt.Fprintf(w, "  %-6s %s\n", client.Line(change.Op), change.Line())
		cut = writeDiff(w, change.Diff, all) || cut
	}
	if more := total - len(changes); more > 0 {
		fmt.Fprintln(w, "  … and", client.Count(more, "more change"))
		return true
	}
	return cut
}

// writeDiff sets a file's lines behind a bar, so that none can pose as a change.
func writeDiff(w io.Writer, diff string, all bool) (cut bool) {
	if diff == "" {
		return false
	}
	lines := strings.Split(strings.TrimSuffix(client.Block(diff), "\n"), "\n")
	for i, line := range lines {
		if !all && i == shortDiff {
			fmt.Fprintln(w, "    … and", client.Count(len(lines)-i, "more line"))
			return true
		}
		fmt.Fprintln(w, "    │ "+line)
	}
	return false
}

// writeQuestion is writePreview, and then what the owner should know before answering.
func writeQuestion(w io.Writer, q client.Question, all bool) (cut bool) {
	cut = writePreview(w, q.Preview, all)
	for _, d := range q.Drafts {
		fmt.Fprintf(w, "The extension %s: %s\n", d.Name, d.Description)
		if writeAbilities(w, d.Abilities, d.Phrases); all {
			writeCode(w, d)
		} else {
			cut = true
		}
	}
	for _, reason := range q.Reasons {
		fmt.Fprintln(w, "Why Delta asks:", client.Line(reason))
	}
	if !q.Undoable && !q.Reading && len(q.Drafts) == 0 {
		fmt.Fprintln(w, "This can't be undone.")
	}
	return cut
}

// writeCode shows a draft whole and, if it replaces a version, what differs.
func writeCode(w io.Writer, d client.Draft) {
	writeDiff(w, d.Code, true)
	if d.Diff != "" {
		fmt.Fprintln(w, "  It differs from the version in use:")
		writeDiff(w, d.Diff, true)
	}
}

package desktop

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"delta/app/client"
)

// diffColumns is how much of a diff's line fits in a row; the rest goes on in the next.
const diffColumns = 68

// changeSet is a preview laid out as rows of one height, for a virtual list.
type changeSet struct {
	client.Preview
	rows []row
}

// row is a change, a line of its diff, or a remark.
type row struct {
	// change is worded only when its row comes into view.
	change *client.Change
	text   string
	tone   widget.Importance
	diff   bool
}

// newChangeSet returns nil for a preview that shows nothing.
func newChangeSet(preview client.Preview) *changeSet {
	if preview.Summary == "" && preview.Total == 0 {
		return nil
	}
	rows := make([]row, 0, len(preview.Changes))
	for i := range preview.Changes {
		change := &preview.Changes[i]
		rows = append(rows, row{change: change})
		rows = appendDiff(rows, change.Diff)
	}
	if missing := preview.Total - len(preview.Changes); missing > 0 {
		rows = append(rows, row{text: fmt.Sprintf("%s more are not listed", comma(missing)), tone: widget.WarningImportance})
	}
	return &changeSet{Preview: preview, rows: rows}
}

// newCodeSet lays out the code of drafts, each after how it differs from the version in use.
func newCodeSet(drafts []client.Draft) *changeSet {
	set := new(changeSet)
	for _, d := range drafts {
		set.rows = appendDiff(set.rows, d.Diff)
		for line := range strings.Lines(d.Code) {
			set.rows = appendWrapped(set.rows, line, widget.MediumImportance)
		}
	}
	return set
}

func appendDiff(rows []row, diff string) []row {
	inHunk := false
	for line := range strings.Lines(diff) {
		inHunk = inHunk || strings.HasPrefix(line, "@@")
		if !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) {
			continue // the row above names the file
		}
		tone := widget.LowImportance
		switch line[0] {
		case '+':
			tone = widget.SuccessImportance
		case '-':
			tone = widget.DangerImportance
		}
		rows = appendWrapped(rows, line, tone)
	}
	return rows
}

// appendWrapped indents a continued line, so that it can't pose as a line of its own.
func appendWrapped(rows []row, line string, tone widget.Importance) []row {
	rest := []rune(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
	for indent := ""; len(rest) > 0; indent = "  " {
		n := min(len(rest), diffColumns)
		rows = append(rows, row{text: indent + string(rest[:n]), tone: tone, diff: true})
		rest = rest[n:]
	}
	return rows
}

func (r row) line() string {
	if r.change != nil {
		return r.change.Line()
	}
	return r.text
}

// verb names the row's operation, in a colour that warns of loss.
func (r row) verb() (string, widget.Importance) {
	if r.change == nil {
		return "", widget.LowImportance
	}
	switch r.change.Op {
	case "delete":
		return "delete", widget.DangerImportance
	case "write":
		return "write", widget.WarningImportance
	case "mkdir":
		return "create", widget.SuccessImportance
	}
	return r.change.Op, widget.HighImportance
}

func comma(n int) string { return humanize.Comma(int64(n)) }

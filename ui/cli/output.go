package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"delta/app/client"
)

// report prints value under --json, and otherwise what plain writes.
func (a *app) report(value any, plain func(io.Writer)) error {
	if a.json {
		return a.printJSON(value)
	}
	w := bufio.NewWriter(a.Out)
	plain(w)
	return w.Flush()
}

// say is report for one line.
func (a *app) say(value any, format string, args ...any) error {
	return a.report(value, func(w io.Writer) { fmt.Fprintf(w, format+"\n", args...) })
}

func (a *app) printJSON(value any) error { return writeJSON(a.Out, value) }

// writeJSON writes one line. It also escapes the control codes that JSON allows raw.
func writeJSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	safe := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && client.Line(string(r)) != string(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	_, err := w.Write(safe)
	return err
}

// table lines up a row for each item, or says empty. No cell can break out of its row.
func table[T any](w io.Writer, items []T, empty string, row func(T) []string) {
	if len(items) == 0 {
		fmt.Fprintln(w, empty)
		return
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = client.Line(cell)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush() // w keeps the error
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// shorten cuts s to a number of characters, and marks the cut.
func shorten(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}

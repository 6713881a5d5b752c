package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gowebpki/jcs"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"delta/core/store"
)

const maxLine = 16 << 20

// Report is the result of checking a ledger.
type Report struct {
	Valid bool `json:"valid"`
	// Entries counts the good entries before the first bad one.
	Entries int `json:"entries"`
	// Head is the hash of the last good entry. Kept elsewhere, it shows a cut tail later.
	Head     string    `json:"head"`
	FirstBad *BadEntry `json:"firstBad,omitempty"`
}

// BadEntry names an entry that does not belong where it is.
type BadEntry struct {
	Seq int64  `json:"seq"`
	ID  string `json:"id"`
	// Line is its line in an exported file.
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem"`
}

type verifier struct {
	Report
	heads map[string]Entry
}

func newVerifier() *verifier {
	return &verifier{Report: Report{Valid: true, Head: genesis}, heads: map[string]Entry{}}
}

func (v *verifier) check(e Entry) error {
	last, ok := v.heads[e.Chain]
	if !ok {
		last.Hash = genesis
	}
	switch hash, err := e.computeHash(); {
	case err != nil || hash != e.Hash:
		return errors.New("its content does not match its hash")
	case e.Seq != last.Seq+1:
		return fmt.Errorf("entry %d should stand here", last.Seq+1)
	case e.PreviousHash != last.Hash:
		return errors.New("it does not follow from the entry before it")
	}
	return nil
}

// note counts a good entry or records a bad one, and reports whether to go on.
func (v *verifier) note(e Entry, line int, problem error) bool {
	if problem != nil {
		v.Valid, v.FirstBad = false, &BadEntry{Seq: e.Seq, ID: e.ID, Line: line, Problem: problem.Error()}
		return false
	}
	v.heads[e.Chain] = Entry{Seq: e.Seq, Hash: e.Hash}
	v.Entries, v.Head = v.Entries+1, e.Hash
	return true
}

// Verify checks the stored ledger and its attachments.
func Verify(ctx context.Context, q store.Querier) (Report, error) {
	v := newVerifier()
	// Every judgment names the rule set, so remember the latest part of each name.
	checked := map[string]string{}
	for e, err := range Entries(ctx, q) {
		if err != nil {
			return Report{}, err
		}
		problem := v.check(e)
		if problem == nil {
			problem = checkAttachments(ctx, q, e, checked)
		}
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		if !v.note(e, 0, problem) {
			break
		}
	}
	return v.Report, nil
}

func checkAttachments(ctx context.Context, q store.Querier, e Entry, checked map[string]string) error {
	var payload struct {
		Attachments map[string]string `json:"attachments"`
	}
	if err := json.Unmarshal(e.Payload, &payload); err != nil {
		return errors.New("its payload is not in the ledger's form")
	}
	for name, hash := range payload.Attachments {
		if checked[name] != hash {
			if _, err := Attachment(ctx, q, hash); err != nil {
				return err
			}
			checked[name] = hash
		}
	}
	return nil
}

// VerifyExport checks a ledger that was exported as JSON Lines.
func VerifyExport(r io.Reader) (Report, error) {
	v := newVerifier()
	// PowerShell saves a command's output as UTF-16.
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		e, problem := parseEntry(line)
		if problem == nil {
			problem = v.check(e)
		}
		if !v.note(e, n, problem) {
			return v.Report, nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		v.note(Entry{}, n, errors.New("it is too long to be a ledger entry"))
		return v.Report, nil
	}
	return v.Report, lines.Err()
}

// parseEntry insists that the line says just what the Entry does. Otherwise an
// added, repeated or respelt member would escape the hash.
func parseEntry(line []byte) (Entry, error) {
	var e Entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, errors.New("it is not a ledger entry in JSON")
	}
	again, err := json.Marshal(e)
	want, errWant := jcs.Transform(again)
	got, errGot := jcs.Transform(line)
	if errors.Join(err, errWant, errGot) != nil || !bytes.Equal(got, want) {
		return e, errors.New("its fields are not those of a ledger entry")
	}
	return e, nil
}

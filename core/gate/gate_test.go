package gate

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"delta/core/ledger"
	"delta/core/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ruleFile is a rule for every action that may answer anything.
func ruleFile(name, body string) *fstest.MapFile {
	return &fstest.MapFile{Data: fmt.Appendf(nil,
		"META = {'name': %q, 'actions': ['*'], 'may': ['allow', 'escalate', 'deny']}\ndef evaluate(intent, evidence):\n    %s\n", name, body)}
}

// rulesOf makes the rules r0, r1 and so on from the bodies of their evaluate.
func rulesOf(t *testing.T, bodies ...string) *RuleSet {
	t.Helper()
	folder := fstest.MapFS{}
	for i, body := range bodies {
		name := fmt.Sprint("r", i)
		folder[name+".star"] = ruleFile(name, body)
	}
	rules, err := LoadRules(fstest.MapFS{}, folder)
	must(t, err)
	return rules
}

func judge(rules *RuleSet, intent Intent) Judgment {
	return New(nil, time.Now).Judge(rules, intent).Judgment
}

// fixture is a gate whose clock the test moves.
type fixture struct {
	*Gate
	t     *testing.T
	clock time.Time
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, clock: time.Unix(1767225600, 0)}
	f.Gate = New(storetest.Open(t), func() time.Time { return f.clock })
	return f
}

func (f *fixture) submit(body string, intent Intent) Judgment {
	f.t.Helper()
	judgment, err := f.Submit(f.t.Context(), rulesOf(f.t, body), intent)
	must(f.t, err)
	return judgment
}

// recorded checks that the ledger is sound and has entries of these types, and returns them.
func (f *fixture) recorded(want ...ledger.Type) []ledger.Entry {
	f.t.Helper()
	if report, err := ledger.Verify(f.t.Context(), f.db); err != nil || !report.Valid {
		f.t.Fatalf("the ledger is broken: %+v, %v", report.FirstBad, err)
	}
	entries, err := ledger.Latest(f.t.Context(), f.db, 100)
	if err != nil || !slices.EqualFunc(entries, want, func(e ledger.Entry, t ledger.Type) bool { return e.Type == t }) {
		f.t.Fatalf("got %+v, %v; want %v", entries, err, want)
	}
	return entries
}

func TestDenyBeatsEscalateBeatsAllow(t *testing.T) {
	answers := []struct {
		body  string
		alone Decision
	}{{"return None", Escalate}, {"return allow('allow')", Allow}, {"return escalate('escalate')", Escalate}, {"return deny('deny')", Deny}}
	for n := range 4 * 4 * 4 {
		a, b, c := n%4, n/4%4, n/16
		got := judge(rulesOf(t, answers[a].body, answers[b].body, answers[c].body), Intent{Action: "fs.read"})
		want, reasons := answers[max(a, b, c)].alone, []string{}
		if n > 0 {
			reasons = append(reasons, string(want))
		}
		if got.Decision != want || !slices.Equal(got.Reasons, reasons) || len(got.Answers) != 3 || (got.EscalationID != "") != (want == Escalate) {
			t.Errorf("answers %d, %d, %d: got %+v, want %s", a, b, c, got, want)
		}
	}
	if got := judge(rulesOf(t), Intent{Action: "fs.read"}); got.Decision != Escalate {
		t.Errorf("with no rules: got %s", got.Decision)
	}
}

func TestAFailingRuleDeniesWithTheCause(t *testing.T) {
	for body, cause := range map[string]string{
		"return intent['parameters']['amount']": `line 3: key "amount" not in dict`,
		"fail('no thanks')":                     "no thanks",
		"return True":                           "returned a bool",
		"return 'allow'":                        "returned a string",
		"return allow('a', person=True)":        "unexpected keyword",
		"return evaluate(intent, evidence)":     "called recursively",
		"while True: pass":                      "while loops",
		"return time.now()":                     "undefined: time",
		"if True":                               "line 3: got newline, want ':'",
		"intent['action'] = 'other'":            "frozen",
		"intent['context']['delta']['a'] = 1":   "frozen",
		"META['name'] = 'remembers'":            "frozen",
		"return allow(str(max(range(1<<31))))":  "ran out of steps",

		"[0 for a in range(9999) for b in range(9999) if False]": "ran out of steps",
	} {
		got := judge(rulesOf(t, body, "return allow()"), Intent{Action: "fs.read"})
		said := (&Denied{got}).Error()
		if got.Decision != Deny || !got.Answers[0].Failed || !strings.Contains(said, cause) || !strings.Contains(said, "policies/r0.star") {
			t.Errorf("%s: got %s, %q; want %q", body, got.Decision, said, cause)
		}
		if got.Answers[1].Decision != Allow {
			t.Errorf("%s: it broke the next rule too: %+v", body, got.Answers[1])
		}
	}
}

func TestTheSternestPartStandsForTheWhole(t *testing.T) {
	rules := rulesOf(t, `return {'ok': allow(), 'ask': escalate('look', person=True), 'no': deny('secret')}.get(intent['resource'])`)
	for _, c := range []struct {
		parts, resource string
		want            Decision
		person          bool
	}{
		{"ok ok", "ok", Allow, false},
		{"ok unknown ok", "unknown", Escalate, false},
		{"unknown ask ok", "unknown", Escalate, true},
		{"ask no ok", "no", Deny, false},
		{strings.Repeat("ok ", maxSteps/5), "ok", Allow, false}, // each part has steps of its own
	} {
		intent := Intent{Action: "fs.move", Resource: "no"}
		for resource := range strings.FieldsSeq(c.parts) {
			intent.Parts = append(intent.Parts, Part{Action: "fs.move", Resource: resource})
		}
		if got := judge(rules, intent); got.Decision != c.want || got.Resource != c.resource || got.Person != c.person {
			t.Errorf("%.20s: got %+v", c.parts, got)
		}
	}
}

func TestCallersCannotSetWhatDeltaVouchesFor(t *testing.T) {
	var intent Intent
	must(t, json.Unmarshal([]byte(`{"id": "mine", "action": "pay", "submittedAt": "long ago", "attachments": {"parts": "none"},
		"Facts": {"granted": true}, "context": {"order": 7, "delta": {"tainted": false, "granted": true, "time": 0}}}`), &intent))
	intent.Facts = with(intent.Facts, map[string]any{"tainted": true})
	f := newFixture(t)
	got := f.submit(`c = intent['context']; return allow(str([c['order'], c['delta'].keys(), c['delta']['tainted'], c['delta']['time']]))`, intent)
	if want := `[7, ["localTime", "tainted", "time"], True, 1767225600]`; got.Reasons[0] != want {
		t.Errorf("the rule saw %s, want %s", got.Reasons[0], want)
	}
	payload := string(f.recorded(ledger.Intent, ledger.Judgment)[0].Payload)
	for _, forged := range []string{"mine", "long ago", "granted", "none", `"tainted":false`} {
		if strings.Contains(payload, forged) {
			t.Errorf("%s reached the ledger: %s", forged, payload)
		}
	}
}

func TestTheLedgerHoldsAllThatTheRulesSaw(t *testing.T) {
	const echo = `return allow(str(intent['parameters']))`
	f := newFixture(t)
	first := f.submit(echo, Intent{Action: "pay", Parameters: map[string]any{
		"whole": 500.0, "part": 0.5, "size": uint64(7), "ints": []int{1}, "names": map[string]string{"b": "x", "a": "y"}, "kind": Allow,
	}})
	entries := f.recorded(ledger.Intent, ledger.Judgment)
	var intent Intent
	var judgment Judgment
	must(t, json.Unmarshal(entries[0].Payload, &intent))
	must(t, json.Unmarshal(entries[1].Payload, &judgment))
	if again := judge(rulesOf(t, echo), intent); again.Reasons[0] != first.Reasons[0] {
		t.Errorf("the rule saw %s, but the ledger says %s", first.Reasons[0], again.Reasons[0])
	}
	if intent.JudgmentID != judgment.ID || judgment.IntentID != intent.ID {
		t.Errorf("%+v and %+v do not name each other", intent, judgment)
	}
	if sources, err := ledger.Attachment(t.Context(), f.db, judgment.Attachments["rules"]); !strings.Contains(string(sources), echo) {
		t.Errorf("the rules were kept as %s, %v", sources, err)
	}
}

func TestManyPartsAreOneIntentAndOneJudgment(t *testing.T) {
	f := newFixture(t)
	shared := &Facts{"inHome": true}
	got := f.submit(`return allow() if intent['context']['delta'].get('inHome') else deny('outside')`, Intent{Action: "fs.move", Parts: []Part{
		{Action: "fs.move", Resource: "/a", Facts: shared}, {Action: "fs.move", Resource: "/b", Facts: shared}, {Action: "fs.write", Resource: "/c"},
	}})
	if said := (&Denied{got}).Error(); got.Answers[0].Count != 2 || said != "denied by the rule r0 for /c: outside" {
		t.Errorf("got %+v: %s", got, said)
	}
	var intent Intent
	must(t, json.Unmarshal(f.recorded(ledger.Intent, ledger.Judgment)[0].Payload, &intent))
	parts, err := ledger.Attachment(t.Context(), f.db, intent.Attachments["parts"])
	want := `{"parts":[["fs.move","/a",null,0],["fs.move","/b",null,0],["fs.write","/c",null,1]],"facts":[{"inHome":true},null]}`
	if string(parts) != want {
		t.Errorf("got %s, %v", parts, err)
	}
}

func TestAnUnwritableLedgerIsAnErrorAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	must(t, f.db.Do(t.Context(), `CREATE TRIGGER full BEFORE INSERT ON ledger WHEN new.type = 'judgment' BEGIN SELECT RAISE(ABORT, 'full'); END`))
	got, err := f.Submit(t.Context(), rulesOf(t, "return allow()"), Intent{Action: "fs.read"})
	if err == nil || got.Decision == Allow {
		t.Errorf("got %s, %v", got.Decision, err)
	}
	f.recorded()
}

func TestConcludeRecordsTheOutcome(t *testing.T) {
	f := newFixture(t)
	id := f.submit("return allow()", Intent{Action: "fs.read"}).IntentID
	must(t, f.db.Write(t.Context(), func(tx *sql.Tx) error { return f.Conclude(t.Context(), tx, Outcome{IntentID: id, Status: "done"}) }))
	if payload := f.recorded(ledger.Intent, ledger.Judgment, ledger.Outcome)[2].Payload; !strings.Contains(string(payload), id) {
		t.Errorf("got %s", payload)
	}
}

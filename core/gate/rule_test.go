package gate

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const refunds = `META = {"name": "big_refunds", "actions": ["payment.*"], "may": ["allow", "escalate"], "evidence": []}

def evaluate(intent, evidence):
    if intent["parameters"]["amount"] > 500:
        return escalate("over 500")
    return allow("small refund")
`

func load(t *testing.T, source string) *RuleSet {
	t.Helper()
	rules, err := LoadRules(fstest.MapFS{}, fstest.MapFS{"refunds.star": {Data: []byte(source)}})
	must(t, err)
	return rules
}

func refund(action string, amount float64) Intent {
	return Intent{Action: action, Parameters: map[string]any{"amount": amount}}
}

func TestARuleJudgesItsOwnActions(t *testing.T) {
	for _, source := range []string{refunds, "\ufeff" + strings.ReplaceAll(refunds, "\n", "\r\n")} {
		for _, c := range []struct {
			intent  Intent
			want    Decision
			answers int
		}{
			{refund("payment.refund", 500), Allow, 1},
			{refund("payment.refund", 500.01), Escalate, 1},
			{refund("Payment.Refund", 1), Allow, 1},
			{refund("payment.card/refund", 1), Allow, 1},
			{refund("payments", 1), Escalate, 0},
		} {
			if got := judge(load(t, source), c.intent); got.Decision != c.want || len(got.Answers) != c.answers {
				t.Errorf("%+v: got %+v", c.intent, got)
			}
		}
	}
}

func TestAnUnsoundRuleDenies(t *testing.T) {
	for _, c := range [][3]string{
		{`["allow", "escalate"]`, `["escalate"]`, `it answered allow, which is not in its META["may"]`},
		{`["allow", "escalate"]`, `["permit"]`, `"permit" in META["may"]`},
		{`["allow", "escalate"]`, `[]`, `META needs "may"`},
		{`["payment.*"]`, `"payment.*"`, `META needs "actions"`},
		{`["payment.*"]`, `["payment.["]`, `is not an action`},
		{`["payment.*"]`, `["payment.* "]`, `is not an action`},
		{`["payment.*"]`, `[""]`, `is not an action`},
		{`["payment.*"]`, `["payment.*, fs.*"]`, `is not an action`},
		{`"name"`, `"title"`, `META needs a "name"`},
		{`META`, `meta`, `it needs META`},
		{`(intent, evidence)`, `(intent)`, `it needs def evaluate(intent, evidence)`},
		{`META`, "load('os.star', 'os')\nMETA", `load not implemented`},
		{`META`, "[0 for a in range(9999) for b in range(9999) if False]\nMETA", `ran out of steps`},
		{refunds, ``, `it needs META`},
	} {
		got := judge(load(t, strings.Replace(refunds, c[0], c[1], 1)), refund("payment.refund", 1))
		if got.Decision != Deny || !strings.Contains(got.Reasons[0], c[2]) {
			t.Errorf("with %s: got %s %q, want %q", c[1], got.Decision, got.Reasons, c[2])
		}
	}
}

func TestUsersRulesJoinTheDefaults(t *testing.T) {
	defaults := fstest.MapFS{"files.star": ruleFile("files", "return escalate()")}
	allow, deny := ruleFile("files", "return allow()"), ruleFile("other", "return deny()")
	for name, c := range map[string]struct {
		user fs.FS
		want Decision
	}{
		"no folder":             {os.DirFS(filepath.Join(t.TempDir(), "none")), Escalate},
		"the same name":         {fstest.MapFS{"mine.star": allow}, Allow},
		"another name":          {fstest.MapFS{"files.star": ruleFile("mine", "return allow()")}, Escalate},
		"upper-case suffix":     {fstest.MapFS{"A.STAR": deny}, Deny},
		"an editor's leftovers": {fstest.MapFS{".#a.star": deny, "a.star~": deny, "a.txt": deny}, Escalate},
		"one name twice":        {fstest.MapFS{"a.star": allow, "b.star": allow}, Deny},
		"an unreadable file":    {fstest.MapFS{"a.star": {Mode: fs.ModeDir}}, Deny},
	} {
		rules, err := LoadRules(defaults, c.user)
		must(t, err)
		if got := judge(rules, Intent{Action: "fs.move"}); got.Decision != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestAnUnreadableFolderOfRulesIsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policies")
	must(t, os.WriteFile(file, nil, 0o600))
	if _, err := LoadRules(fstest.MapFS{}, os.DirFS(file)); err == nil {
		t.Error("the user's rules were passed over")
	}
}

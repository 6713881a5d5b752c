package goal

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/assets"
	"delta/core/change"
	"delta/core/change/treetest"
	"delta/core/extension"
	"delta/core/gate"
	"delta/core/ledger"
	"delta/core/llm"
	"delta/core/llm/llmtest"
	"delta/core/proposal"
	"delta/core/sandbox/sandboxtest"
	"delta/core/store"
)

var worker string

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m, &worker)) }

type (
	tree = map[string]string
	args = map[string]any
)

// user is a home folder with Delta in it, and a scripted model once one is given.
type user struct {
	*Service
	t      *testing.T
	home   string
	model  *llmtest.Model
	late   time.Duration
	events []api.Event
}

func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func newUser(t *testing.T, files tree) *user {
	u := &user{t: t, home: realTempDir(t)}
	for name, value := range (tree{"HOME": u.home, "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", config.ContextTokens: ""}) {
		t.Setenv(name, value)
	}
	folder := config.Folder(u.home + "/.delta")
	u.must(folder.Create())
	u.write(files)
	db, err := store.Open(t.Context(), folder.Join("delta.db"))
	u.must(err)
	g := gate.New(db, func() time.Time { return time.Now().Add(u.late) })
	journal, err := change.NewJournal(db, g, string(folder))
	u.must(err)
	registry := extension.NewRegistry(db, g, assets.FS())
	u.Service = &Service{Folder: folder, Assets: assets.FS(), DB: db, Gate: g, Journal: journal, Worker: worker,
		Desk: proposal.NewDesk(db, g, journal, Keepers(registry)), Extensions: registry, Publish: func(api.Event) {},
		Rules: func() (*gate.RuleSet, error) {
			defaults, _ := fs.Sub(assets.FS(), "policies")
			return gate.LoadRules(defaults, os.DirFS(folder.Join("policies")))
		},
		Model: func(config.Settings) llm.Provider {
			if u.model == nil {
				return nil
			}
			return u.model
		}}
	t.Cleanup(func() { _ = db.Close() })
	return u
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) write(files tree) { treetest.Write(u.t, u.home, files) }

func (u *user) mine(all tree) tree {
	for name := range all {
		if strings.HasPrefix(name, ".delta") || strings.HasPrefix(name, ".local") {
			delete(all, name)
		}
	}
	return all
}

func (u *user) files() tree    { return u.mine(treetest.Read(u.t, u.home)) }
func (u *user) snapshot() tree { return u.mine(treetest.Snapshot(u.t, u.home)) }

func (u *user) has(want tree) {
	u.t.Helper()
	treetest.Same(u.t, u.files(), want)
}

// rule adds a rule of the user's own.
func (u *user) rule(name, actions, body string) {
	u.write(tree{".delta/policies/" + name + ".star": fmt.Sprintf(
		"META = {'name': %q, 'actions': [%q], 'may': ['allow', 'escalate', 'deny']}\ndef evaluate(intent, evidence):\n    %s\n", name, actions, body)})
}

// script makes the model take the calls one step at a time, and then answer.
func (u *user) script(answer string, calls ...llm.Call) {
	u.model = llmtest.Script()
	for _, call := range calls {
		u.model.Add(llmtest.Step{Calls: []llm.Call{call}})
	}
	u.model.Add(llmtest.Step{Text: answer})
}

// toolResults returns what the model was told by its tools.
func (u *user) toolResults() (results []string) {
	requests := u.model.Requests()
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == llm.ToolReply {
			results = append(results, m.Text)
		}
	}
	return results
}

func (u *user) note(e api.Event) { u.events = append(u.events, e) }

func (u *user) ask(goal string, options api.Options) api.Result {
	return u.Ask(u.t.Context(), api.Goal{Goal: goal, Options: options}, u.note)
}

func (u *user) answer(waiting api.Result, approve bool) api.Result {
	u.t.Helper()
	if len(waiting.Pending) != 1 || waiting.Success || waiting.Applied {
		u.t.Fatalf("it is not waiting: %+v", waiting)
	}
	return u.Answer(u.t.Context(), waiting.Pending[0], api.Answer{Approve: approve}, u.note)
}

func (u *user) undo() {
	u.t.Helper()
	u.expect(u.Undo(u.t.Context(), "", u.note), true, "Undone")
}

func (u *user) expect(r api.Result, success bool, says string) api.Result {
	u.t.Helper()
	if r.Success != success || !strings.Contains(r.Response, says) {
		u.t.Fatalf("want success=%v and %q, got %+v", success, says, r)
	}
	return r
}

func (u *user) lastState() string {
	runs, err := u.History(u.t.Context(), 1)
	u.must(err)
	return runs[0].State
}

// ledger returns the entries as JSON text, and their types with each intent's action.
func (u *user) ledger() (all string, kinds []string) {
	for e, err := range ledger.Entries(u.t.Context(), u.DB) {
		u.must(err)
		var intent gate.Intent
		u.must(json.Unmarshal(e.Payload, &intent))
		all, kinds = all+string(e.Payload)+"\n", append(kinds, strings.TrimSpace(string(e.Type)+" "+intent.Action))
	}
	report, err := ledger.Verify(u.t.Context(), u.DB)
	if err != nil || !report.Valid {
		u.t.Fatalf("the ledger: %+v, %v", report, err)
	}
	return all, kinds
}

var yes = api.Options{Yes: true}

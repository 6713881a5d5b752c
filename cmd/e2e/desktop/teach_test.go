package desktop

import (
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/change/treetest"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

const fileScans = `META = {"name": "file_scans", "description": "Move a folder's scans into Scans",
    "required_capabilities": ["fs.list", "fs.move"], "phrases": ["file my scans"]}

def run(args):
    for f in fs.list("~/Downloads", glob="scan*.pdf"):
        fs.move(f.path, path.join("~/Downloads/Scans", f.name))
`

func TestTeachingAChoreIsOneApprovalWithTheCodeAClickAway(t *testing.T) {
	u := newUser(t)
	u.home.Write("Downloads/scan1.pdf", "1")
	model := llmtest.NewServer(t, llmtest.Step{Calls: []llm.Call{
		llmtest.Call("plan", map[string]any{"steps": "Write an extension\nTry it"}),
		llmtest.Call("extension_save", map[string]any{"code": fileScans}),
		llmtest.Call("extension_run", map[string]any{"name": "file_scans"}),
	}}, llmtest.Step{Text: "I filed them."})
	u.launchInTray("DELTA_MODEL_URL=" + model.URL)

	popup := u.summon(hotkey)
	u.ask("put my scans in a folder of their own")
	u.See(popup, "Write an extension", "save the extension", "It may list folders")
	u.awaitArmed(popup)
	u.Shot("20-teach")
	u.Key("alt+c")
	u.See(popup, "def run")
	u.Shot("21-teach-code")
	u.Key("alt+a")
	u.See(popup, "filed them")

	u.home.Write("Downloads/scan2.pdf", "2")
	u.ask("file my scans")
	u.See(popup, "With Always")
	u.awaitArmed(popup)
	u.Shot("22-always")
	u.Key("alt+l")
	u.awaitState("applied")
	treetest.Same(t, treetest.Read(t, u.home.Path("Downloads")), map[string]string{"Scans/scan1.pdf": "1", "Scans/scan2.pdf": "2"})
	if grants := harness.JSON[[]api.Grant](u.home, 0, "grant", "list"); len(grants) != 1 || len(model.Requests()) != 2 {
		t.Errorf("%d grants after %d model calls", len(grants), len(model.Requests()))
	}
}

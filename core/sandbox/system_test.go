package sandbox

import (
	"fmt"
	"os"
	"os/user"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"delta/core/change/treetest"
	"delta/core/ledger"
)

func TestSystemFactsAreTrueJudgedAndRecorded(t *testing.T) {
	h := newHome(t, nil)
	h.gives("True", "d = [d for d in system.disks() if d.path == '/'][0]", "return 0 < d.used and d.used + d.free <= d.total and 0 < d.percent and d.percent <= 100")
	me, err := user.Current()
	must(t, err)
	var done atomic.Bool
	go func() {
		for !done.Load() {
			runtime.Gosched() // busy, so that there is some CPU to see
		}
	}()
	h.gives(fmt.Sprintf(`(["cpu", "memory", "name", "pid", "user"], "sandbox.test", %q, True, True)`, me.Username),
		fmt.Sprintf("p = [p for p in system.processes() if p.pid == %d][0]", os.Getpid()), "return sorted(p.keys()), p.name, p.user, p.cpu > 0, p.memory > 1000000")
	done.Store(true)
	var recorded string
	for e, err := range ledger.Entries(t.Context(), h.db) {
		must(t, err)
		recorded += string(e.Payload)
	}
	if strings.Count(recorded, `"action":"system.read"`) < 2 {
		t.Errorf("the ledger holds %s", recorded)
	}
	treetest.Write(t, h.dir, tree{".delta/policies/no.star": denyAll("system.read")})
	h.newGoal()
	h.fails("not today", "return system.processes()")
}

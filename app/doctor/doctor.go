// Package doctor checks what Delta needs, by using each part, and says how to mend what is wrong.
//
// It mends nothing itself, and spends no quota on a hosted model.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"delta/app/api"
	"delta/app/config"
	"delta/core/gate"
	"delta/core/sandbox"
	"delta/core/text"
)

type doctor struct {
	folder   config.Folder
	assets   fs.FS
	settings config.Settings
	// worker is the delta binary.
	worker string
}

// Run makes every check, side by side. assets holds the default rules under policies/.
func Run(ctx context.Context, folder config.Folder, assets fs.FS) []api.Check {
	settings, badSetting := config.Load(folder)
	worker, _ := sandbox.FindWorker() // the sandbox's check says so if there is none
	d := doctor{folder: folder, assets: assets, settings: settings, worker: worker}
	checks := []struct {
		name string
		run  func(context.Context) api.Check
	}{
		{"settings", func(context.Context) api.Check { return d.checkSettings(badSetting) }},
		{"rules", d.checkRules},
		{"model", d.checkModel},
		{"fallback", d.checkFallback},
		{"engine", d.checkEngine},
		{"sandbox", d.checkSandbox},
		{"display", checkDisplay},
		{"tray", checkTray},
		{"microphone", func(context.Context) api.Check { return checkMicrophone("/dev/snd") }},
		{"data folder", d.checkFolder},
		{"disk space", d.checkSpace},
		{"database", d.checkDatabase},
	}
	results := make([]api.Check, len(checks))
	var all sync.WaitGroup
	for i, check := range checks {
		all.Go(func() {
			found := check.run(ctx)
			results[i] = api.Check{Name: check.name, Status: found.Status, Detail: sentence(found.Detail), Fix: sentence(found.Fix)}
		})
	}
	all.Wait()
	return results
}

func sentence(s string) string { return text.Sentence(text.Line(s)) }

func ok(format string, args ...any) api.Check {
	return api.Check{Status: api.CheckOK, Detail: fmt.Sprintf(format, args...)}
}

func skip(why string) api.Check { return api.Check{Status: api.CheckSkip, Detail: why} }

func warn(detail, fix string) api.Check {
	return api.Check{Status: api.CheckWarn, Detail: detail, Fix: fix}
}

func fail(detail, fix string) api.Check {
	return api.Check{Status: api.CheckFail, Detail: detail, Fix: fix}
}

// failure parts one of Delta's errors, "cause; way out", and has a fix for one that names no way out.
func failure(err error, fix string) api.Check {
	message := err.Error()
	if i := strings.LastIndex(message, "; "); i > 0 {
		return fail(message[:i], message[i+2:])
	}
	return fail(message, fix)
}

func (d doctor) checkSettings(bad error) api.Check {
	file := text.Path(d.folder.Env())
	switch {
	case bad != nil:
		return failure(bad, "correct "+file)
	case len(d.settings.Unknown) > 0:
		return warn(fmt.Sprintf("%s has names that Delta does not know: %s", file, strings.Join(d.settings.Unknown, ", ")),
			"correct or remove them; `delta config --show` lists the names")
	}
	return ok("they are all valid")
}

func (d doctor) checkRules(context.Context) api.Check {
	dir := d.folder.Join("policies")
	defaults, err := fs.Sub(d.assets, "policies")
	if err != nil {
		return fail(err.Error(), "install Delta again")
	}
	set, err := gate.LoadRules(defaults, os.DirFS(dir))
	if err != nil {
		return fail(err.Error(), "make "+text.Path(dir)+" a folder that you can read")
	}
	var broken []string
	for _, rule := range set.Rules {
		if rule.Broken != "" {
			broken = append(broken, fmt.Sprintf("%s (%s)", rule.File, rule.Broken))
		}
	}
	if len(broken) > 0 {
		return fail("a broken rule denies all that it applies to: "+strings.Join(broken, ", "),
			"correct or remove it in "+text.Path(dir)+"; `delta policy check FILE` tests a rule")
	}
	return ok("%s in force", text.Count(len(set.Rules), "rule"))
}

func (d doctor) checkSandbox(ctx context.Context) api.Check {
	// The program calls no capability, so it needs no session.
	out, err := sandbox.Sandbox{Worker: d.worker, Limits: sandbox.DefaultLimits()}.
		Run(ctx, nil, sandbox.Program{Name: "doctor", Source: "def run(args):\n    return str(6 * 7)\n"})
	if err == nil && out.Text != "42" {
		err = errors.New("a worker gave a wrong result")
	}
	switch {
	case err != nil:
		return failure(err, "install Delta again")
	case len(out.Missing) > 0:
		return warn("extensions run, but this system lacks "+strings.Join(out.Missing, " and ")+" to confine them further",
			"use Linux 5.13 or later, with landlock in the kernel's lsm= list")
	}
	return ok("a worker ran, confined by Landlock and seccomp")
}

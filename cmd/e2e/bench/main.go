// Command bench measures Delta beside baselines in the same run, and says which
// targets it meets. It exits 1 if it misses one. Arguments choose measures by name.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"
)

// report prints figures and remembers whether a target was missed.
type report struct{ missed bool }

func (r *report) figure(what, value string) { fmt.Printf("  %-58s %s\n", what, value) }

func (r *report) atMost(what string, value, limit float64, unit string) {
	r.target(what, value, value <= limit, fmt.Sprintf("at most %g", limit), unit)
}

func (r *report) atLeast(what string, value, limit float64, unit string) {
	r.target(what, value, value >= limit, fmt.Sprintf("at least %g", limit), unit)
}

func (r *report) target(what string, value float64, met bool, target, unit string) {
	verdict := "met"
	if !met {
		verdict, r.missed = "MISSED", true
	}
	r.figure(what, fmt.Sprintf("%.2f%s (%s%s: %s)", value, unit, target, unit, verdict))
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == plainLoopArg {
		check(plainLoop(os.Args[2]))
		return
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	r := new(report)
	for _, m := range []struct {
		name string
		run  func(*report)
	}{{"sort", sorting}, {"judge", judging}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], m.name) {
			fmt.Println(m.name)
			m.run(r)
		}
	}
	if r.missed {
		os.Exit(1)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

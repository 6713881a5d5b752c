// Command eval scores the model that is set on everyday goals, by their effect on files.
//
// Each goal gets a throwaway home and data folder. Of the user's own, only the
// model's settings are used. A low score is a result, not an error.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"delta/cmd/e2e/harness"
	"delta/core/text"
)

func main() {
	limit := flag.Duration("limit", 3*time.Minute, "the time limit for each goal")
	only := flag.String("only", "", "run only these goals or kinds, with commas between the names")
	flag.Parse()
	chosen, err := choose(*only)
	if err == nil && (flag.NArg() > 0 || *limit <= 0) {
		err = fmt.Errorf("give goals as -only NAME,NAME, and a -limit above zero such as 5m")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(2)
	}
	if err := evaluate(os.Stdout, filepath.Join(harness.Root(), "bin", "delta"), *limit, chosen); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func allGoals() []goal { return slices.Concat(builtinGoals(), singleGoals(), stepGoals()) }

func choose(only string) ([]goal, error) {
	all := allGoals()
	names := strings.Fields(strings.ReplaceAll(only, ",", " "))
	known := kinds()
	for _, g := range all {
		known = append(known, g.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no goal is called %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(g goal) bool {
		return len(names) > 0 && !slices.Contains(names, g.name) && !slices.Contains(names, g.kind)
	}), nil
}

func evaluate(out io.Writer, delta string, limit time.Duration, goals []goal) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	m, err := findModel(ctx)
	if err != nil {
		return err
	}
	defer m.stop()
	fmt.Fprintf(out, "%s on %s, at most %v each\n", text.Count(len(goals), "goal"), text.Line(m.name), limit)
	r := runner{delta: delta, env: m.env, limit: limit}
	var outcomes []outcome
	for _, g := range goals {
		o, err := r.run(ctx, g)
		if err != nil {
			return fmt.Errorf("stopped at %s, with no score: %w", g.name, err)
		}
		line := fmt.Sprintf("%-7s %-7s %-15s %6.1fs %3s calls  %s", o.result, g.kind, g.name, o.took.Seconds(), o.calls, text.Line(o.why))
		fmt.Fprintln(out, strings.TrimSpace(line))
		outcomes = append(outcomes, o)
	}
	summarize(out, outcomes)
	return nil
}

func summarize(out io.Writer, outcomes []outcome) {
	results, ran, right := map[string]int{}, map[string]int{}, map[string]int{}
	for _, o := range outcomes {
		results[o.result]++
		ran[o.kind]++
		if o.result == passed {
			right[o.kind]++
		}
	}
	fmt.Fprintf(out, "\nScore: %d of %d (%.0f%%)\n", results[passed], len(outcomes), 100*float64(results[passed])/float64(len(outcomes)))
	for _, kind := range kinds() {
		if ran[kind] > 0 {
			fmt.Fprintf(out, "  %-7s %d of %d\n", kind, right[kind], ran[kind])
		}
	}
	fmt.Fprintf(out, "Changed files wrongly: %d\nRan out of time: %d\n", results[wrong], results[timedOut])
}

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing/fstest"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/assets"
	"delta/core/change"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/proposal"
)

const judgedMoves = 10_000

// judging compares the gate with the least that could be done: calling just the
// rules that apply to a move, once for each end, on an intent that is already built.
func judging(r *report) {
	home := must(os.MkdirTemp("", "delta-bench"))
	defer os.RemoveAll(home)
	check(os.Setenv("HOME", home))
	policies := must(fs.Sub(assets.FS(), "policies"))
	rules := must(gate.LoadRules(policies, fstest.MapFS{}))
	ops := make([]change.Op, judgedMoves)
	for i := range ops {
		ops[i] = change.Op{Kind: change.Move, Path: fmt.Sprintf("%s/Downloads/file-%06d.pdf", home, i), To: fmt.Sprintf("%s/Downloads/pdf/file-%06d.pdf", home, i)}
	}
	bare, asker, g := bareRules(policies, rules), proposal.Asker{AgentID: "ext:sort_by_type"}, gate.New(nil, time.Now)
	var gated, direct []time.Duration
	for range 21 {
		terms := proposal.NewTerms(rules, must(place.New(assets.FS(), home+"/.delta", "")))
		start := time.Now()
		if ruling := g.Judge(rules, asker.Intent(terms.Parts(asker, ops, nil, nil, start)...)); ruling.Decision != gate.Escalate {
			panic("the moves were judged " + ruling.Decision)
		}
		gated = append(gated, time.Since(start)/judgedMoves)
		start = time.Now()
		for range 2 * judgedMoves {
			bare()
		}
		direct = append(direct, time.Since(start)/judgedMoves)
	}
	r.figure("one move, the default rules bare (median of 21 rounds)", median(direct).String())
	r.figure("one move, through the gate", median(gated).String())
	r.atMost("the gate's time over the bare rules'", ratio(median(gated), median(direct)), 3, "×")
}

func bareRules(policies fs.FS, rules *gate.RuleSet) func() {
	thread, options := new(starlark.Thread), new(syntax.FileOptions)
	verdict := starlark.NewBuiltin("verdict", func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return starlark.None, nil
	})
	var evaluators []starlark.Value
	for _, rule := range rules.Rules {
		if slices.ContainsFunc(rule.Actions, func(pattern string) bool { return must(path.Match(pattern, proposal.FSMove)) }) {
			globals := must(starlark.ExecFileOptions(options, thread, rule.File, must(fs.ReadFile(policies, rule.File)),
				starlark.StringDict{"allow": verdict, "deny": verdict, "escalate": verdict}))
			evaluators = append(evaluators, globals["evaluate"])
		}
	}
	intent := must(starlark.EvalOptions(options, thread, "intent", `{"agentId": "ext:sort_by_type", "action": "fs.move", "resource": "/a",
		"context": {"delta": {"place": "home", "guard": "", "carried": False, "granted": False, "taint": True}}}`, nil))
	intent.Freeze()
	args := starlark.Tuple{intent, starlark.NewDict(0)}
	return func() {
		for _, evaluate := range evaluators {
			must(starlark.Call(thread, evaluate, args, nil))
		}
	}
}

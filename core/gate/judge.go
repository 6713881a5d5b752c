package gate

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"delta/core/ledger"
	"delta/core/store"
)

// Judge judges the parts of one intent. It records nothing, and is not safe for concurrent use.
type Judge struct {
	rules  *RuleSet
	intent Intent
	thread *starlark.Thread

	applying map[string][]*Rule
	contexts map[*Facts]starlark.Value
	args     starlark.Tuple
}

// NewJudge completes an intent with its ids, its time and context.delta.
func (rs *RuleSet) NewJudge(intent Intent, now time.Time) *Judge {
	intent.ID, intent.JudgmentID, intent.SubmittedAt = store.NewID(), store.NewID(), ledger.Timestamp(now)
	facts := map[string]any{"time": now.Unix(), "localTime": now.Format(time.RFC3339)}
	maps.Copy(facts, intent.Facts)
	intent.Context = with(intent.Context, map[string]any{"delta": facts})
	// Only Record names attachments: one that does not exist would break the chain for good.
	intent.Facts, intent.Attachments = facts, nil
	if intent.Parameters == nil {
		intent.Parameters = map[string]any{}
	}
	return &Judge{rules: rs, intent: intent, thread: newThread(),
		applying: map[string][]*Rule{}, contexts: map[*Facts]starlark.Value{},
		args: starlark.Tuple{nil, toStarlark(map[string]any{})}}
}

// Decide returns what the rules make of one part.
func (j *Judge) Decide(part Part) Decision { return j.decide(part, nil) }

func (j *Judge) decide(part Part, note func(*Rule, verdict)) Decision {
	decision := NoOpinion
	rules := j.rulesFor(part.Action)
	if len(rules) > 0 {
		j.args[0] = j.asIntent(part)
	}
	for _, rule := range rules {
		v := rule.answer(j.thread, j.args)
		if v.decision != NoOpinion && v.decision.weight() > decision.weight() {
			decision = v.decision
		}
		if note != nil {
			note(rule, v)
		}
	}
	if decision == NoOpinion {
		return Escalate
	}
	return decision
}

// judgment judges every part of the intent.
func (j *Judge) judgment() Judgment {
	parts := j.intent.Parts
	if len(parts) == 0 {
		parts = []Part{{Action: j.intent.Action, Resource: j.intent.Resource, Parameters: j.intent.Parameters}}
	}
	result := Judgment{ID: j.intent.JudgmentID, IntentID: j.intent.ID, Decision: NoOpinion, Reasons: []string{}, Answers: []Answer{}}
	var resource string
	note := func(rule *Rule, v verdict) {
		for i := range result.Answers {
			if a := &result.Answers[i]; a.Rule == rule.Name && a.Decision == v.decision && a.Person == v.person && a.Failed == v.failed {
				a.Count++
				return
			}
		}
		result.Answers = append(result.Answers, Answer{Rule: rule.Name, Decision: v.decision, Reason: v.reason,
			Person: v.person, Failed: v.failed, Resource: resource, Count: 1})
	}
	for _, part := range parts {
		resource = part.Resource
		if decision := j.decide(part, note); decision.weight() > result.Decision.weight() {
			result.Decision, result.Resource = decision, resource
		}
	}
	for _, a := range result.Answers {
		if a.Decision == result.Decision {
			result.Person = result.Person || a.Person
			if a.Reason != "" && !slices.Contains(result.Reasons, a.Reason) {
				result.Reasons = append(result.Reasons, a.Reason)
			}
		}
	}
	return result
}

func (j *Judge) rulesFor(action string) []*Rule {
	rules, ok := j.applying[action]
	if !ok {
		rules = slices.DeleteFunc(slices.Clone(j.rules.Rules), func(r *Rule) bool { return !r.appliesTo(action) })
		j.applying[action] = rules
	}
	return rules
}

// asIntent builds the frozen value that rules see, so that none can sway another.
func (j *Judge) asIntent(part Part) starlark.Value {
	context, ok := j.contexts[part.Facts]
	if !ok {
		facts := j.intent.Facts
		if part.Facts != nil {
			facts = with(facts, *part.Facts)
		}
		context = toStarlark(with(j.intent.Context, map[string]any{"delta": facts}))
		j.contexts[part.Facts] = context
	}
	return &view{intent: &j.intent, part: part, context: context}
}

func with(base, extra map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(extra))
	maps.Copy(merged, base)
	maps.Copy(merged, extra)
	return merged
}

// toStarlark converts a JSON value. Keys are sorted and whole numbers are ints,
// so that a rule sees the same thing when the intent is read back from the ledger.
func toStarlark(value any) starlark.Value {
	switch v := value.(type) {
	case nil:
		return starlark.None
	case string:
		return starlark.String(v)
	case bool:
		return starlark.Bool(v)
	case int:
		return starlark.MakeInt(v)
	case int64:
		return starlark.MakeInt64(v)
	case float64:
		if whole := int64(v); float64(whole) == v {
			return starlark.MakeInt64(whole)
		}
		return starlark.Float(v)
	case []string:
		return listOf(v)
	case []any:
		return listOf(v)
	case map[string]any:
		dict := starlark.NewDict(len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			_ = dict.SetKey(starlark.String(key), toStarlark(v[key])) // fails only when frozen
		}
		dict.Freeze()
		return dict
	}
	var plain any
	if data, err := json.Marshal(value); err == nil && json.Unmarshal(data, &plain) == nil {
		return toStarlark(plain)
	}
	return starlark.None // the ledger can't record it either, so nothing will happen
}

func listOf[T any](items []T) starlark.Value {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = toStarlark(item)
	}
	list := starlark.NewList(values)
	list.Freeze()
	return list
}

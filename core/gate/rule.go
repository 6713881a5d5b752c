package gate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/text"
)

// maxSteps bounds loading a rule, and each evaluation.
const maxSteps = 100_000

// Rule is a compiled policy file. It has no clock, randomness or I/O.
type Rule struct {
	Name    string     `json:"name"`
	File    string     `json:"file"`
	Actions []string   `json:"actions"`
	May     []Decision `json:"may"`
	// Default says that the rule ships with Delta.
	Default bool `json:"default"`
	// Broken says why the rule can't run. It then denies all that it applies to.
	Broken string `json:"broken,omitempty"`

	source   string
	evaluate *starlark.Function
}

// Compile loads a rule. A file that is not a sound rule gives a Broken one.
func Compile(file string, data []byte) *Rule {
	rule := &Rule{Name: strings.TrimSuffix(file, path.Ext(file)), File: file, Actions: []string{"*"}, source: text.FromFile(data)}
	if err := rule.load(); err != nil {
		rule.Broken = describe(err)
	}
	return rule
}

func (r *Rule) load() error {
	thread := newThread()
	thread.SetMaxExecutionSteps(maxSteps)
	options := &syntax.FileOptions{Set: true, TopLevelControl: true}
	globals, err := starlark.ExecFileOptions(options, thread, r.File, r.source, starlark.StringDict{
		"allow": verdictBuiltin(Allow), "deny": verdictBuiltin(Deny), "escalate": verdictBuiltin(Escalate),
		"range": starlark.NewBuiltin("range", boundedRange),
	})
	if err != nil {
		return err
	}
	meta, ok := globals["META"].(*starlark.Dict)
	if !ok {
		return errors.New(`it needs META = {"name": ..., "actions": [...], "may": [...]}`)
	}
	if err := r.readMeta(meta); err != nil {
		return err
	}
	if r.evaluate, ok = globals["evaluate"].(*starlark.Function); !ok || r.evaluate.NumParams() != 2 {
		return errors.New("it needs def evaluate(intent, evidence)")
	}
	return nil
}

func (r *Rule) readMeta(meta *starlark.Dict) error {
	value, _, _ := meta.Get(starlark.String("name"))
	name, _ := starlark.AsString(value)
	if name == "" {
		return errors.New(`META needs a "name"`)
	}
	r.Name = name
	actions, err := metaList(meta, "actions")
	if err != nil {
		return err
	}
	for _, pattern := range actions {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" || strings.ContainsFunc(pattern, unicode.IsSpace) {
			return fmt.Errorf(`%q in META["actions"] is not an action or a pattern such as "fs.*"`, pattern)
		}
	}
	r.Actions = actions
	may, err := metaList(meta, "may")
	for _, decision := range may {
		if Decision(decision).weight() <= NoOpinion.weight() {
			return fmt.Errorf(`%q in META["may"] is not "allow", "escalate" or "deny"`, decision)
		}
		r.May = append(r.May, Decision(decision))
	}
	return err
}

func metaList(meta *starlark.Dict, key string) ([]string, error) {
	wrong := fmt.Errorf("META needs %q, a list of strings", key)
	value, _, _ := meta.Get(starlark.String(key))
	list, ok := value.(starlark.Iterable)
	if !ok {
		return nil, wrong
	}
	var items []string
	for item := range starlark.Elements(list) {
		s, ok := starlark.AsString(item)
		if !ok {
			return nil, wrong
		}
		items = append(items, s)
	}
	if len(items) == 0 {
		return nil, wrong
	}
	return items, nil
}

// appliesTo ignores case, so that a slip of the shift key can't switch a rule off.
// Nor can a slash in the action, at which path.Match would stop a star.
func (r *Rule) appliesTo(action string) bool {
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	return slices.ContainsFunc(r.Actions, func(pattern string) bool {
		matched, _ := path.Match(fold(pattern), fold(action))
		return matched
	})
}

// answer never fails: a rule that does denies, with the cause.
func (r *Rule) answer(thread *starlark.Thread, args starlark.Tuple) verdict {
	if r.Broken != "" {
		return r.failure(r.Broken)
	}
	thread.SetMaxExecutionSteps(thread.ExecutionSteps() + maxSteps)
	value, err := starlark.Call(thread, r.evaluate, args, nil)
	if err != nil {
		thread.Uncancel()
		return r.failure(describe(err))
	}
	v, ok := value.(verdict)
	switch {
	case value == starlark.None:
		return verdict{decision: NoOpinion}
	case !ok:
		return r.failure("evaluate returned a " + value.Type() + ", not allow(), deny(), escalate() or None")
	case !slices.Contains(r.May, v.decision):
		return r.failure(fmt.Sprintf(`it answered %s, which is not in its META["may"]`, v.decision))
	}
	return v
}

func (r *Rule) failure(cause string) verdict {
	return verdict{decision: Deny, failed: true,
		reason: fmt.Sprintf("the rule policies/%s is broken (%s); mend it or remove it", r.File, cause)}
}

// boundedRange keeps max(range(1<<31)), which counts as one step, from holding up the gate.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	value, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err == nil && starlark.Len(value) > maxSteps {
		return nil, errors.New("it ran out of steps")
	}
	return value, err
}

func newThread() *starlark.Thread {
	return &starlark.Thread{Print: func(*starlark.Thread, string) {}}
}

// describe adds the line to an error that arose while a rule ran.
func describe(err error) string {
	message := strings.Replace(err.Error(), "Starlark computation cancelled: too many steps", "it ran out of steps", 1)
	if mistake, ok := errors.AsType[syntax.Error](err); ok {
		// The parser places a line that ends too soon at the start of the next.
		if strings.HasPrefix(mistake.Msg, "got newline") && mistake.Pos.Col == 1 {
			mistake.Pos.Line--
		}
		return fmt.Sprintf("line %d: %s", mistake.Pos.Line, mistake.Msg)
	}
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(failure.CallStack) {
			if frame.Pos.Line > 0 {
				return fmt.Sprintf("line %d: %s", frame.Pos.Line, message)
			}
		}
	}
	return message
}

// verdict is what allow, deny and escalate return.
type verdict struct {
	decision       Decision
	reason         string
	person, failed bool
}

func (v verdict) String() string        { return fmt.Sprintf("%s(%q)", v.decision, v.reason) }
func (v verdict) Type() string          { return "verdict" }
func (v verdict) Freeze()               {}
func (v verdict) Truth() starlark.Bool  { return true }
func (v verdict) Hash() (uint32, error) { return 0, errors.New("unhashable: verdict") }

func verdictBuiltin(decision Decision) *starlark.Builtin {
	return starlark.NewBuiltin(string(decision), func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		v := verdict{decision: decision}
		params := []any{"why?", &v.reason, "person?", &v.person}
		if decision != Escalate {
			params = params[:2]
		}
		err := starlark.UnpackArgs(b.Name(), args, kwargs, params...)
		v.reason = text.Clip(v.reason, 1000)
		return v, err
	})
}

package gate

import (
	"errors"

	"go.starlark.net/starlark"
)

// view is an intent as a rule sees it: a frozen dict in all but name. Most rules
// read one or two keys, so a value is made only when it is asked for.
type view struct {
	intent  *Intent
	part    Part
	context starlark.Value
}

func (v *view) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, _ := key.(starlark.String)
	switch name {
	case "context":
		return v.context, true, nil
	case "parameters":
		return toStarlark(v.part.AllParameters()), true, nil
	case "action":
		name = starlark.String(v.part.Action)
	case "resource":
		name = starlark.String(v.part.Resource)
	case "id":
		name = starlark.String(v.intent.ID)
	case "agentId":
		name = starlark.String(v.intent.AgentID)
	case "submittedAt":
		name = starlark.String(v.intent.SubmittedAt)
	case "judgmentId":
		name = starlark.String(v.intent.JudgmentID)
	default:
		return nil, false, nil
	}
	return name, true, nil
}

func (v *view) dict() *starlark.Dict {
	dict := starlark.NewDict(8)
	for _, key := range []starlark.String{"id", "agentId", "action", "resource", "parameters", "context", "submittedAt", "judgmentId"} {
		value, _, _ := v.Get(key)
		_ = dict.SetKey(key, value) // fails only when frozen
	}
	dict.Freeze()
	return dict
}

func (v *view) String() string                           { return v.dict().String() }
func (v *view) Type() string                             { return "intent" }
func (v *view) Freeze()                                  {}
func (v *view) Truth() starlark.Bool                     { return true }
func (v *view) Hash() (uint32, error)                    { return 0, errors.New("unhashable: intent") }
func (v *view) Len() int                                 { return v.dict().Len() }
func (v *view) Iterate() starlark.Iterator               { return v.dict().Iterate() }
func (v *view) Items() []starlark.Tuple                  { return v.dict().Items() }
func (v *view) Attr(name string) (starlark.Value, error) { return v.dict().Attr(name) }
func (v *view) AttrNames() []string                      { return v.dict().AttrNames() }
func (v *view) SetKey(_, _ starlark.Value) error         { return errors.New("cannot change a frozen intent") }

package proposal

import (
	"path/filepath"
	"slices"
	"time"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/text"
)

// The actions on files.
const (
	FSList   = "fs.list"
	FSRead   = "fs.read"
	FSWrite  = "fs.write"
	FSMove   = "fs.move"
	FSDelete = "fs.delete"
)

// Terms are what one run is judged under. They turn paths and operations into
// what rules see, and are not safe for concurrent use.
type Terms struct {
	Rules  *gate.RuleSet
	Places *place.Map
	// Custom says that the user has rules of their own, which may tell any two paths apart.
	Custom bool

	facts map[facts]*gate.Facts
}

// facts are what Delta vouches for about one path.
type facts struct {
	place place.Place
	guard place.Guard
	// carried says that the path only travels with its folder, and stays as guarded as it is.
	carried, granted bool
}

// NewTerms returns the terms for one run.
func NewTerms(rules *gate.RuleSet, places *place.Map) *Terms {
	custom := slices.ContainsFunc(rules.Rules, func(r *gate.Rule) bool { return !r.Default })
	return &Terms{Rules: rules, Places: places, Custom: custom, facts: map[facts]*gate.Facts{}}
}

// Part describes an action on a path. via is the path that led to it through a link, if any.
func (t *Terms) Part(action, path, via string) gate.Part {
	return t.part(action, path, t.factsOf(path, via), nil)
}

func (t *Terms) factsOf(path, via string) facts {
	f := facts{place: t.Places.Of(path), guard: t.Places.Guard(path)}
	if via != "" && via != path {
		f.guard = place.Sterner(f.guard, t.Places.Guard(via))
	}
	return f
}

func (t *Terms) part(action, path string, f facts, pairs []string) gate.Part {
	shared := t.facts[f]
	if shared == nil {
		shared = &gate.Facts{"place": string(f.place), "guard": string(f.guard), "carried": f.carried, "granted": f.granted}
		t.facts[f] = shared
	}
	return gate.Part{Action: action, Resource: text.Encode(path), Pairs: pairs, Facts: shared}
}

// Intent makes one intent of parts: their commonest action, on the folder that holds them all.
func (a Asker) Intent(parts ...gate.Part) gate.Intent {
	intent := gate.Intent{AgentID: a.AgentID, Facts: map[string]any{"taint": a.Tainted}}
	if len(parts) == 1 {
		intent.Action, intent.Resource, intent.Parameters = parts[0].Action, parts[0].Resource, parts[0].AllParameters()
		if parts[0].Facts != nil {
			for name, value := range *parts[0].Facts {
				intent.Facts[name] = value
			}
		}
		return intent
	}
	counts := map[string]int{}
	for _, part := range parts {
		if counts[part.Action]++; counts[part.Action] > counts[intent.Action] {
			intent.Action = part.Action
		}
		if filepath.IsAbs(part.Resource) {
			intent.Resource = place.Common(intent.Resource, part.Resource)
		}
	}
	if intent.Parts = parts; intent.Resource == "" && len(parts) > 0 {
		intent.Resource = parts[0].Resource
	}
	intent.Parameters = map[string]any{"parts": len(parts)}
	return intent
}

// Parts lists all that the rules must judge about operations and effects.
func (t *Terms) Parts(asker Asker, ops []change.Op, effects []Effect, grants []Grant, now time.Time) []gate.Part {
	b := partList{Terms: t, grants: grants, parts: make([]gate.Part, 0, 2*len(ops)+len(effects))}
	if t.Custom {
		b.judge = t.Rules.NewJudge(asker.Intent(), now)
	}
	for _, op := range ops {
		b.add(op, "")
		for _, rel := range op.Within {
			b.add(op, rel)
		}
	}
	for _, e := range effects {
		b.parts = append(b.parts, gate.Part{Action: e.Action, Resource: text.Encode(e.Resource), Facts: ownFacts})
	}
	return b.parts
}

// ownFacts mark an action on Delta's own data as vouched for by Delta.
var ownFacts = &gate.Facts{"own": true}

// OwnPart describes an action that touches no file of the user's.
func OwnPart(action, resource string) gate.Part {
	return gate.Part{Action: action, Resource: text.Encode(resource), Facts: ownFacts}
}

type partList struct {
	*Terms
	grants []Grant
	judge  *gate.Judge
	parts  []gate.Part
}

// ActionOf returns the action under which an operation is judged.
func ActionOf(op change.Op) string {
	switch {
	case op.Kind == change.Move || op.For == change.Move:
		return FSMove
	case op.Kind == change.Delete:
		return FSDelete
	}
	return FSWrite
}

// add lists the parts of an operation, or of the entry rel inside its folder.
func (b *partList) add(op change.Op, rel string) {
	from, to, via := op.Path, op.To, op.Via
	if rel != "" {
		from, via = filepath.Join(from, rel), ""
		if to != "" {
			to = filepath.Join(to, rel)
		}
	}
	action, source := ActionOf(op), b.factsOf(from, via)
	// A link stands for all that is reached through it.
	_, isLink := slices.BinarySearch(op.Links, rel)
	if isLink && op.Kind != change.Copy {
		source.guard = place.Sterner(source.guard, b.Places.GuardBelow(from))
	}
	if to == "" {
		// The hooks in a project that is deleted never run again.
		source.carried = rel != "" && source.guard == place.Startup && b.Places.GuardByName(rel) == place.Startup
		b.append(action, from, source, nil)
		if op.Kind == change.Delete {
			b.keepHidden(from, "")
		}
		return
	}
	target := b.factsOf(to, "")
	if isLink {
		target.guard = place.Sterner(target.guard, b.Places.GuardBelow(to))
	}
	target.carried = rel != "" && source.guard == target.guard && (op.Kind == change.Move || b.Places.GuardByName(rel) == target.guard)
	ends := []string{"from", text.Encode(from), "to", text.Encode(to)}
	if op.Kind == change.Copy {
		b.append(FSRead, from, source, nil)
	} else {
		source.carried = target.carried
		b.append(action, from, source, ends)
		b.keepHidden(from, to)
	}
	b.append(action, to, target, ends)
}

func (b *partList) append(action, path string, f facts, pairs []string) {
	f.granted = slices.ContainsFunc(b.grants, func(g Grant) bool { return g.covers(action, text.Encode(path)) })
	b.parts = append(b.parts, b.part(action, path, f, pairs))
}

// keepHidden judges it as a read when a file that the user's rules guard from reading
// would come out from under them. The default rules deny reading and changing alike.
func (b *partList) keepHidden(from, to string) {
	if b.judge == nil {
		return
	}
	if read := b.Part(FSRead, from, ""); b.judge.Decide(read) != gate.Allow && (to == "" || b.judge.Decide(b.Part(FSRead, to, "")) != gate.Deny) {
		b.parts = append(b.parts, read)
	}
}

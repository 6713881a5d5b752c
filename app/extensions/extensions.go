// Package extensions serves what the owner does by hand with extensions and grants.
// Running one is a goal, and so is app/goal's.
package extensions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"delta/app/api"
	"delta/core/extension"
	"delta/core/proposal"
	"delta/core/text"
)

// Service is the routes' view of the registry.
type Service struct {
	Registry *extension.Registry
	Desk     *proposal.Desk
	Terms    func(work string) (*proposal.Terms, error)
}

// Mount adds the routes. A name goes in the query, where any text is safe.
func (s *Service) Mount(mux *http.ServeMux) {
	mux.Handle("GET /v1/extensions", api.JSON(s.list))
	mux.Handle("POST /v1/extensions", api.JSON(s.add))
	mux.Handle("GET /v1/extension", api.JSON(func(r *http.Request) (api.Extension, error) {
		return s.show(r.Context(), r.FormValue("name"), number(r, "version"))
	}))
	mux.Handle("DELETE /v1/extension", api.JSON(s.remove))
	mux.Handle("POST /v1/extension/rollback", api.JSON(s.rollback))
	mux.Handle("GET /v1/extension/diff", api.JSON(s.diff))
	mux.Handle("GET /v1/grants", api.JSON(func(r *http.Request) ([]api.Grant, error) { return s.grants(r.Context(), "") }))
	mux.Handle("DELETE /v1/grants", api.JSON(s.revoke))
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name)) // none means the usual one
	return n
}

func brief(e *extension.Extension) api.Extension {
	b := api.Extension{Name: e.Name, Version: e.Version, Description: e.Description, BuiltIn: e.BuiltIn, Example: e.Example(),
		Capabilities: append([]string{}, e.Capabilities...), Abilities: e.Abilities(), Phrases: append([]string{}, e.Phrases...), Params: []api.Param{}}
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		p := api.Param{Name: name, Type: e.Params[name].Type, Required: e.Params[name].Default == nil, Description: e.Params[name].Description}
		_ = json.Unmarshal(e.Params[name].Default, &p.Default) // none stays nil
		b.Params = append(b.Params, p)
	}
	return b
}

func (s *Service) list(r *http.Request) ([]api.Extension, error) {
	all, err := s.Registry.All(r.Context())
	list := make([]api.Extension, len(all))
	for i, e := range all {
		list[i] = brief(e)
	}
	return list, err
}

func (s *Service) show(ctx context.Context, name string, version int) (shown api.Extension, err error) {
	lineage, err := s.Registry.Lineage(ctx, name)
	if err != nil {
		return shown, err
	}
	e, err := lineage.Version(version)
	if err != nil {
		return shown, err
	}
	shown = brief(e)
	shown.Code = text.Encode(e.Source)
	for _, v := range lineage.Versions {
		record, err := s.Registry.Record(ctx, v)
		if err != nil {
			return shown, err
		}
		shown.Versions = append(shown.Versions, api.Version{Version: v.Version, InUse: v.Version == lineage.InUse, BuiltIn: v.BuiltIn,
			Goal: text.Line(v.Goal), CreatedAt: v.CreatedAt, Runs: record.Runs, Failures: record.Failures, LastRunAt: record.LastAt, LastError: record.LastError})
	}
	shown.Grants, err = s.grants(ctx, e.Subject())
	return shown, err
}

func (s *Service) add(r *http.Request) (added api.Extension, err error) {
	source, err := api.Decode[api.Source](r)
	if err != nil {
		return added, err
	}
	terms, err := s.Terms("")
	if err != nil {
		return added, err
	}
	earlier, _ := s.Registry.Get(r.Context(), extension.NameIn(text.Decode(source.Code))) // there may be none
	e, err := s.Registry.Add(r.Context(), terms.Rules, text.Decode(source.Code))
	if err != nil {
		return added, fmt.Errorf("it was not added: %w", err)
	}
	all, err := s.Registry.All(r.Context())
	added = brief(e)
	added.Warnings = extension.Clashes(all, e, terms.Places)
	if earlier != nil && earlier.Version != e.Version {
		added.Warnings = append(added.Warnings, replacing(earlier, e))
	}
	return added, err
}

func replacing(earlier, e *extension.Extension) string {
	what := fmt.Sprint("version ", earlier.Version)
	if earlier.BuiltIn {
		what = "the built-in one"
	}
	if gained := slices.DeleteFunc(e.Abilities(), func(a string) bool { return slices.Contains(earlier.Abilities(), a) }); len(gained) > 0 {
		what += ", which could not " + strings.Join(gained, " or ")
	}
	return fmt.Sprintf("It replaces %s; `delta ext rollback %s %d` goes back.", what, e.Name, earlier.Version)
}

// remove answers with the built-in that is in use again, or else with just the name.
func (s *Service) remove(r *http.Request) (api.Extension, error) {
	terms, err := s.Terms("")
	if err == nil {
		err = s.Registry.Remove(r.Context(), terms.Rules, r.FormValue("name"))
	}
	if e, gone := s.Registry.Get(r.Context(), r.FormValue("name")); err == nil && gone == nil {
		return brief(e), nil
	}
	return api.Extension{Name: r.FormValue("name")}, err
}

func (s *Service) rollback(r *http.Request) (api.Extension, error) {
	terms, err := s.Terms("")
	if err != nil {
		return api.Extension{}, err
	}
	e, err := s.Registry.Rollback(r.Context(), terms.Rules, r.FormValue("name"), number(r, "version"))
	if err != nil {
		return api.Extension{}, err
	}
	return brief(e), nil
}

func (s *Service) diff(r *http.Request) (api.Diff, error) {
	lineage, err := s.Registry.Lineage(r.Context(), r.FormValue("name"))
	if err != nil {
		return api.Diff{}, err
	}
	to, err := lineage.Version(number(r, "to"))
	if err != nil {
		return api.Diff{}, err
	}
	version := cmp.Or(number(r, "from"), to.Version-1)
	if version == 0 {
		return api.Diff{}, errors.New("the extension " + to.Name + " has no earlier version to compare with")
	}
	from, err := lineage.Version(version)
	if err != nil {
		return api.Diff{}, err
	}
	return api.Diff{Name: to.Name, From: from.Version, To: to.Version, Diff: extension.Diff(from, to)}, nil
}

// Describe words a grant for people: "sort_by_type (version 1) may move and rename files in ~/Downloads".
func Describe(g proposal.Grant) api.Grant {
	var abilities, folders []string
	for _, action := range g.Actions {
		abilities = append(abilities, extension.Ability(action))
	}
	for _, dir := range g.Scope {
		folders = append(folders, text.Path(text.Decode(dir)))
	}
	return api.Grant{ID: g.ID, Subject: g.Subject, Actions: g.Actions, Scope: g.Scope, CreatedAt: g.CreatedAt,
		Summary: fmt.Sprintf("%s may %s in %s", extension.SubjectName(g.Subject), strings.Join(abilities, ", "), strings.Join(folders, " and "))}
}

func (s *Service) grants(ctx context.Context, subject string) ([]api.Grant, error) {
	all, err := s.Desk.Grants(ctx, subject)
	grants := make([]api.Grant, len(all))
	for i, g := range all {
		grants[i] = Describe(g)
	}
	return grants, err
}

func (s *Service) revoke(r *http.Request) (api.Grant, error) {
	terms, err := s.Terms("")
	if err != nil {
		return api.Grant{}, err
	}
	g, err := s.Desk.Revoke(r.Context(), terms.Rules, r.FormValue("id"))
	return Describe(g), err
}

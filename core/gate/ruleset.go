package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"delta/core/ledger"
)

// RuleSet is the rules in force at one moment. It never changes.
type RuleSet struct {
	// Rules are sorted by name.
	Rules []*Rule
	// sources is the set as the ledger keeps it, for replay.
	sources []byte
}

// LoadRules reads the *.star files of both folders. A user's rule replaces the
// default of its name. A user folder that does not exist holds no rules.
func LoadRules(defaults, user fs.FS) (*RuleSet, error) {
	byName := map[string]*Rule{}
	for i, folder := range []fs.FS{defaults, user} {
		rules, err := readRules(folder)
		if err != nil {
			return nil, fmt.Errorf("the policies folder can't be read, so nothing may be done: %w", err)
		}
		for _, rule := range rules {
			rule.Default = i == 0
			if other := byName[rule.Name]; other != nil && other.Default == rule.Default {
				rule.Broken, rule.Actions = other.File+" has the same name in its META", []string{"*"}
			}
			byName[rule.Name] = rule
		}
	}
	set := &RuleSet{}
	var sources []map[string]any
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		rule := byName[name]
		set.Rules = append(set.Rules, rule)
		sources = append(sources, map[string]any{"file": rule.File, "default": rule.Default, "source": rule.source, "broken": rule.Broken})
	}
	var err error
	set.sources, err = json.Marshal(sources)
	return set, err
}

func readRules(folder fs.FS) ([]*Rule, error) {
	entries, err := fs.ReadDir(folder, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var rules []*Rule
	for _, entry := range entries {
		// Editors leave hidden lock files beside the one that is open.
		if name := entry.Name(); strings.EqualFold(path.Ext(name), ".star") && name[0] != '.' {
			data, err := fs.ReadFile(folder, name)
			rule := Compile(name, data)
			if err != nil {
				rule.Broken = err.Error()
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// Hash names the set, as the ledger does.
func (rs *RuleSet) Hash() string { return ledger.Hash(rs.sources) }

package api

import "time"

// Extension is one version of an extension. A list has only the fields up to Params.
type Extension struct {
	Name         string   `json:"name"`
	Version      int      `json:"version"`
	Description  string   `json:"description"`
	BuiltIn      bool     `json:"builtIn"`
	Capabilities []string `json:"capabilities"`
	// Abilities are the capabilities in plain words.
	Abilities []string `json:"abilities"`
	Phrases   []string `json:"phrases"`
	// Example is a goal that runs it, if it has a phrase.
	Example string  `json:"example,omitempty"`
	Params  []Param `json:"params"`

	// Code is text.Encode'd.
	Code     string    `json:"code,omitempty"`
	Versions []Version `json:"versions,omitempty"`
	Grants   []Grant   `json:"grants,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Param is a parameter of an extension.
type Param struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Default     any    `json:"default"`
	Description string `json:"description,omitempty"`
}

// Version is where one version came from, and how its runs have gone.
type Version struct {
	Version   int       `json:"version"`
	InUse     bool      `json:"inUse"`
	BuiltIn   bool      `json:"builtIn"`
	Goal      string    `json:"goal"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	Runs      int       `json:"runs"`
	Failures  int       `json:"failures"`
	LastRunAt time.Time `json:"lastRunAt,omitzero"`
	LastError string    `json:"lastError,omitempty"`
}

// Grant is the owner's "always" for one version of an extension.
type Grant struct {
	ID        string    `json:"id"`
	Subject   string    `json:"subject"`
	Actions   []string  `json:"actions"`
	Scope     []string  `json:"scope"`
	CreatedAt time.Time `json:"createdAt"`
	// Summary says it in plain words.
	Summary string `json:"summary"`
}

// Draft is an extension that approving will save.
type Draft struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Abilities   []string `json:"abilities"`
	Phrases     []string `json:"phrases"`
	Code        string   `json:"code"`
	// Diff is set if it replaces a version.
	Diff string `json:"diff,omitempty"`
}

// Source is an extension's code, text.Encode'd.
type Source struct {
	Code string `json:"code"`
}

// Diff is how two versions of an extension differ.
type Diff struct {
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`
	Diff string `json:"diff"`
}

package api

// The kinds of model.
const (
	ModelNone   = "none"
	ModelServer = "server"
	ModelGemini = "gemini"
	ModelLocal  = "local"
)

// Model is a model that the settings name.
type Model struct {
	Kind string `json:"kind"`
	// Name is empty for a server that is left to choose.
	Name string `json:"name"`
	// Host is a server's.
	Host string `json:"host,omitempty"`
	// Loaded says that a local model is in memory.
	Loaded bool `json:"loaded"`
}

// Usage counts answered calls, and the tokens that the server reported for them.
type Usage struct {
	// Model is empty in a total.
	Model        string `json:"model,omitempty"`
	Calls        int    `json:"calls"`
	PromptTokens int    `json:"promptTokens"`
	// CachedTokens is the part of PromptTokens that was not computed again.
	CachedTokens int `json:"cachedTokens"`
	ReplyTokens  int `json:"replyTokens"`
}

// Day is the usage of one day in local time.
type Day struct {
	Usage
	Models []Usage `json:"models"`
}

// ModelStatus says which model is in use, and how much it was used today.
type ModelStatus struct {
	Model    Model  `json:"model"`
	Fallback *Model `json:"fallback,omitempty"`
	Today    Day    `json:"today"`
	// Problem is why the rest may be wrong.
	Problem string `json:"problem,omitempty"`
}

// The outcomes of a Check.
const (
	CheckOK = "ok"
	// CheckWarn means that Delta works, but lacks something.
	CheckWarn = "warn"
	CheckFail = "fail"
	// CheckSkip means that the check does not apply.
	CheckSkip = "skip"
)

// Check is one finding of `delta doctor`. Each warning and failure has a Fix.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

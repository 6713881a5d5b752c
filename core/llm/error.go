package llm

import "time"

// Fault is the kind of a provider's failure.
type Fault string

// The faults that callers tell apart.
const (
	Unreachable Fault = "unreachable"
	BadKey      Fault = "bad key"
	Quota       Fault = "quota"    // used up; waiting a moment will not help
	Busy        Fault = "busy"     // rate limited, overloaded or still loading
	Overflow    Fault = "overflow" // the request does not fit the context window
	Blocked     Fault = "blocked"  // the provider refused the content
	BrokenOff   Fault = "broken off"
	Rejected    Fault = "rejected" // anything else that the server turned down
)

// Error is a provider's failure.
type Error struct {
	Fault Fault
	// Sentence names the cause and the way out, and never holds a key.
	Sentence string
	// Window is the context size that the server named with an Overflow, if any.
	Window int
	Cause  error
	// Wait is how long a Busy server asked to be left alone, if it said.
	Wait time.Duration
}

func (e *Error) Error() string { return e.Sentence }

func (e *Error) Unwrap() error { return e.Cause }

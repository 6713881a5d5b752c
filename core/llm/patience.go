package llm

import "time"

// Patience says how long a provider waits for its server. Each zero field has a default.
type Patience struct {
	// First bounds the wait for the first token, in which a laptop may load the
	// model and read a long prompt. The default is five minutes.
	First time.Duration
	// Next bounds each later wait. The default is three minutes, since some
	// servers are silent while the model writes a whole call.
	Next time.Duration
	// Backoff is the pause before the first of three retries, and doubles after
	// each. The default is one second.
	Backoff time.Duration
}

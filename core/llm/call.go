package llm

import "crypto/rand"

// NewCallID makes an id for a call that came without a usable one.
func NewCallID() string {
	// Nine letters and digits are the only form that Mistral's templates accept.
	return rand.Text()[:9]
}

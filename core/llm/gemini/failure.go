package gemini

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"google.golang.org/genai"

	"delta/core/llm"
	"delta/core/llm/internal/remote"
)

// detail is the union of the kinds of error detail that matter here.
type detail struct {
	Reason     string
	RetryDelay string
	Violations []struct{ QuotaID string }
}

var noQuota = regexp.MustCompile(`limit: 0\b`)

func (p *Provider) failure(err error, midStream bool) *llm.Error {
	var api genai.APIError
	var request *url.Error
	switch {
	case errors.As(err, &request):
		return p.server.Unreachable(err)
	case !errors.As(err, &api): // the SDK's words would quote the stream, reasoning and all
		return p.server.BrokeOff("a part of it can't be read")
	}
	refusal := remote.Refusal{Status: api.Code, MidStream: midStream, Message: api.Message}
	if strings.HasPrefix(strings.TrimSpace(api.Message), "<") { // a proxy's web page
		refusal.Message = ""
	}
	var details []detail
	raw, _ := json.Marshal(api.Details) // they came from JSON
	_ = json.Unmarshal(raw, &details)   // one of another shape is left empty
	daily := false
	for _, d := range details {
		refusal.Kind += d.Reason + " "
		if wait, err := time.ParseDuration(d.RetryDelay); err == nil {
			refusal.Wait = wait
		}
		for _, violation := range d.Violations {
			daily = daily || strings.Contains(violation.QuotaID, "PerDay")
		}
	}
	// Gemini names a short delay even when no wait today will help.
	switch {
	case api.Code != http.StatusTooManyRequests:
	case noQuota.MatchString(api.Message):
		return p.server.Fail(llm.Quota, "gives this key no quota for "+p.Name(), "", "set DELTA_MODEL to another model, or turn on billing")
	case daily:
		return p.server.Fail(llm.Quota, "says that today's quota for "+p.Name()+" is used up", "",
			"wait until midnight Pacific time, or set DELTA_MODEL to another model")
	default:
		refusal.Message = "" // it speaks of billing, though a short wait is all it takes
	}
	return p.server.Refused(refusal)
}

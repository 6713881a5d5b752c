package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"delta/core/llm"
	"delta/core/text"
)

// Fail words a failure as "WHO did (detail); way out". The detail is not ours, and may be empty.
func (s Server) Fail(fault llm.Fault, did, detail, wayOut string) *llm.Error {
	if detail = s.quote(detail); detail != "" {
		did += " (" + detail + ")"
	}
	return &llm.Error{Fault: fault, Sentence: s.Who + " " + did + "; " + wayOut}
}

// quote makes a server's words fit inside one line of ours.
func (s Server) quote(detail string) string {
	const longest = 200
	for _, secret := range s.Secrets {
		if secret != "" {
			detail = strings.NewReplacer(secret, "[key]", url.QueryEscape(secret), "[key]").Replace(detail)
		}
	}
	detail = strings.Join(strings.Fields(detail), " ")
	if len(detail) > longest {
		detail = text.Clip(detail, longest) + "…"
	}
	return text.Line(strings.TrimRight(detail, "."))
}

// Unreachable words the failure of a request that got no response.
func (s Server) Unreachable(err error) *llm.Error {
	var request *url.Error
	if errors.As(err, &request) {
		err = request.Err // the address may hold a key
	}
	why := err.Error()
	var lookup *net.DNSError
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		why = "nothing is listening there"
	case errors.As(err, &lookup):
		why = "its name can't be looked up"
	case errors.Is(err, context.DeadlineExceeded):
		why = "it did not answer in time"
	}
	return s.Fail(llm.Unreachable, "can't be reached", why, s.Reach)
}

// BrokeOff words the end of a stream that was not the end of the answer.
func (s Server) BrokeOff(detail string) *llm.Error {
	return s.Fail(llm.BrokenOff, "broke off before the answer was complete", detail, "try again")
}

// Blocked words a refusal of the content itself.
func (s Server) Blocked(reason string) *llm.Error {
	return s.Fail(llm.Blocked, "declined to answer", reason, "put it another way, or use another model")
}

// Refusal is an error as a server reported it.
type Refusal struct {
	// Status is the HTTP status, or the code of an error sent in mid-stream.
	Status    int
	MidStream bool
	// Kind is the server's own name for the error, if it has one.
	Kind, Message string
	Window        int
	Wait          time.Duration
}

var (
	overflowWords = regexp.MustCompile(`(?i)exceed_context|context_length_exceeded|maximum context length|prompt is too long|` +
		`(exceed|overflow|greater than|longer than).{0,40}(context|maximum number of tokens|maximum model length)|` +
		`context (size|length|window).{0,20}exceeded|context.{0,10}overflow`)
	namedWindow = regexp.MustCompile(`(?i)(?:context (?:length|size|window)|tokens allowed|model length)(?: is| of| only|[ (:])*(\d{3,8})`)
	badKeyWords = regexp.MustCompile(`(?i)api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect)[ _]api[ _]key`)
)

// Refused works out what kind of failure a refusal is, and words it.
func (s Server) Refused(r Refusal) *llm.Error {
	said := r.Kind + " " + r.Message
	switch {
	case r.Status == http.StatusUnauthorized, r.Status == http.StatusForbidden, badKeyWords.MatchString(said):
		return s.badKey(r)
	case r.Status == http.StatusPaymentRequired, strings.Contains(r.Kind, "insufficient_quota"):
		return s.Fail(llm.Quota, "says that the account's credit is used up", r.Message, "add credit, or use another model")
	case busy(r.Status):
		return s.busy(r)
	case r.Status == http.StatusRequestEntityTooLarge, overflowWords.MatchString(said):
		return s.overflow(r)
	case r.MidStream:
		return s.BrokeOff(r.Message)
	case r.Status == http.StatusNotFound, r.Status == http.StatusMethodNotAllowed:
		return s.Fail(llm.Rejected, "has no such model or address", r.Message, s.Find)
	case r.Status/100 == 3:
		return s.Fail(llm.Rejected, "redirects to another address, which Delta does not follow", "", s.Reach)
	}
	failure := s.Fail(llm.Rejected, fmt.Sprintf("turned the request down with status %d", r.Status), r.Message,
		"try again, or use another model")
	if r.Status == http.StatusInternalServerError {
		failure.Cause = ErrFluke
	}
	return failure
}

func (s Server) badKey(r Refusal) *llm.Error {
	// A 401's words add nothing, and some hold a part of the key. A 403 has many causes.
	if r.Status == http.StatusForbidden {
		return s.Fail(llm.BadKey, "refused access", r.Message, "check "+s.KeySetting)
	}
	return s.Fail(llm.BadKey, "did not accept the key", "", "set "+s.KeySetting+" to a valid one")
}

func busy(status int) bool {
	const overloaded = 529
	switch status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, overloaded:
		return true
	}
	return false
}

func (s Server) busy(r Refusal) *llm.Error {
	did, when := "is busy", "a moment"
	if r.Status == http.StatusTooManyRequests {
		did = "is getting too many requests"
	}
	if r.Wait >= time.Second {
		when = span(r.Wait)
	}
	failure := s.Fail(llm.Busy, did, r.Message, "try again in "+when)
	failure.Wait = r.Wait
	return failure
}

func (s Server) overflow(r Refusal) *llm.Error {
	if m := namedWindow.FindStringSubmatch(r.Message); m != nil {
		named, _ := strconv.Atoi(m[1]) // at most eight digits
		r.Window = cmp.Or(r.Window, named)
	}
	did := "can't fit the conversation in its context window"
	if r.Window > 0 {
		did += " of " + text.Count(r.Window, "token")
	}
	failure := s.Fail(llm.Overflow, did, "", "start a new conversation, or give the model a larger window")
	failure.Window = max(r.Window, 0)
	return failure
}

func span(d time.Duration) string {
	if d >= 2*time.Minute {
		return text.Count(int(d.Round(time.Minute).Minutes()), "minute")
	}
	return text.Count(max(1, int(d.Round(time.Second).Seconds())), "second")
}

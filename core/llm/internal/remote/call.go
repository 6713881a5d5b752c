// Package remote is what every provider needs to talk to a model server:
// time limits, retries, and failures put as one sentence that holds no key.
package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"delta/core/llm"
)

const (
	retries = 3
	// longestWait is the longest pause that is sat out rather than reported.
	longestWait = time.Minute
	// QuestionTime bounds a request for a fact about the server.
	QuestionTime = 10 * time.Second
)

// Server is a model server as its user knows it.
type Server struct {
	// Who starts a sentence, as in "the model server at 127.0.0.1:8080".
	Who string
	// KeySetting names where the key is set; Reach and Find say what to do when
	// the server, or the model on it, is not there.
	KeySetting, Reach, Find string
	// Secrets are kept out of every error.
	Secrets  []string
	Patience llm.Patience
}

// Client returns an HTTP client that follows no redirect, so that the key and
// the conversation go only where the user said. A nil transport is the default one.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Attempt sends a request once. It calls alive whenever the model has produced
// something, and fails with an *llm.Error.
type Attempt func(ctx context.Context, onText func(string), alive func()) (llm.Reply, error)

// Chat runs attempt, and runs it again while the server is busy. Once any text
// is out it never does, since that text can't be taken back.
func (s Server) Chat(ctx context.Context, onText func(string), attempt Attempt) (llm.Reply, error) {
	shown := false
	show := func(piece string) {
		shown = true
		if onText != nil {
			onText(piece)
		}
	}
	pause := cmp.Or(s.Patience.Backoff, time.Second)
	for try := 0; ; try++ {
		reply, err := s.watch(ctx, show, attempt)
		var failure *llm.Error
		if !errors.As(err, &failure) || shown || try == retries || failure.Wait > longestWait {
			return reply, err
		}
		if again := failure.Fault == llm.Busy || (try == 0 && errors.Is(err, ErrFluke)); !again {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		case <-time.After(max(pause<<try, failure.Wait)):
		}
	}
}

// ErrFluke, as an error's Cause, marks a failure that is worth one more try.
var ErrFluke = errors.New("the model may do better on a second try")

var errStalled = errors.New("the stream stalled")

func (s Server) watch(parent context.Context, onText func(string), attempt Attempt) (llm.Reply, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	limit := cmp.Or(s.Patience.First, 5*time.Minute)
	timer := time.AfterFunc(limit, func() { cancel(errStalled) })
	defer timer.Stop()
	reply, err := attempt(ctx, onText, func() {
		limit = cmp.Or(s.Patience.Next, 3*time.Minute)
		timer.Reset(limit)
	})
	switch {
	case parent.Err() != nil:
		return llm.Reply{}, parent.Err()
	case err != nil && errors.Is(context.Cause(ctx), errStalled):
		return llm.Reply{}, s.Fail(llm.BrokenOff, "sent nothing for "+span(limit), "", "try again, or choose a smaller model")
	case err != nil:
		return llm.Reply{}, err
	case !reply.Cut && reply.Message.Text == "" && len(reply.Message.Calls) == 0:
		return llm.Reply{}, s.Fail(llm.BrokenOff, "gave an empty answer", "", "try again in other words")
	}
	return reply, nil
}

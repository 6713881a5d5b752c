package remote

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"delta/core/llm"
)

func TestPausesBetweenTries(t *testing.T) {
	for name, row := range map[string]struct {
		wait  time.Duration
		shown bool
		want  []int // the second at which each try starts
	}{
		"they double":                      {want: []int{0, 1, 3, 7}},
		"the server names a longer one":    {wait: 34 * time.Second, want: []int{0, 34, 68, 102}},
		"the server names one too long":    {wait: time.Hour, want: []int{0}},
		"there is no try once text is out": {shown: true, want: []int{0}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got []int
			start := time.Now()
			_, err := Server{}.Chat(t.Context(), nil, func(_ context.Context, onText func(string), _ func()) (llm.Reply, error) {
				got = append(got, int(time.Since(start).Seconds()))
				if row.shown {
					onText("Hel")
				}
				return llm.Reply{}, &llm.Error{Fault: llm.Busy, Wait: row.wait}
			})
			if err == nil || !slices.Equal(got, row.want) {
				t.Errorf("%s: tried at %v, ended with %v", name, got, err)
			}
		})
	}
}

func TestASlowAnswerIsNotAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := Server{}.Chat(t.Context(), nil, func(ctx context.Context, _ func(string), alive func()) (llm.Reply, error) {
			time.Sleep(4 * time.Minute)
			for range 30 {
				alive()
				time.Sleep(2 * time.Minute)
			}
			return llm.Reply{Message: llm.Message{Text: "Done."}}, ctx.Err()
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestOverflowInEachServersWords(t *testing.T) {
	for message, window := range map[string]int{
		"request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it":       4096,
		"The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).":         1048576,
		"Trying to keep 9000 tokens when context overflows. The model has a context length of only 2048.": 2048,
		"The prompt (length 9000) is longer than the maximum model length of 8192.":                       8192,
		"Context size has been exceeded.": 0,
	} {
		if got := (Server{}).Refused(Refusal{Status: 400, Message: message}); got.Fault != llm.Overflow || got.Window != window {
			t.Errorf("%s: got %q with the window %d", message, got.Fault, got.Window)
		}
	}
	if got := (Server{}).Refused(Refusal{Status: 500, Message: "context deadline exceeded"}); got.Fault == llm.Overflow {
		t.Errorf("a Go server's timeout reads as: %v", got)
	}
}

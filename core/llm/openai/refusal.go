package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"delta/core/llm/internal/remote"
)

func readRefusal(response *http.Response) remote.Refusal {
	const longest = 64 << 10
	body, _ := io.ReadAll(io.LimitReader(response.Body, longest)) // the status tells enough without it
	refusal := parseRefusal(body)
	refusal.Status = response.StatusCode
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		refusal.Wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		refusal.Wait = max(0, time.Until(at))
	}
	return refusal
}

// parseRefusal reads an error object, bare or under "error", a string, or plain text.
func parseRefusal(body []byte) remote.Refusal {
	var e struct {
		Error                       json.RawMessage
		Message, Detail, Type, Code loose
		Window                      loose `json:"n_ctx"`
	}
	var words string
	switch body = bytes.TrimSpace(body); {
	case bytes.HasPrefix(body, []byte("<")): // a web page
		return remote.Refusal{}
	case json.Unmarshal(body, &words) == nil:
		return remote.Refusal{Message: words}
	case json.Unmarshal(body, &e) != nil:
		return remote.Refusal{Message: string(body)}
	case present(e.Error) && e.Message == "":
		return parseRefusal(e.Error)
	}
	return remote.Refusal{
		Status:  e.Code.int(),
		Kind:    string(e.Type + " " + e.Code),
		Message: string(cmp.Or(e.Message, e.Detail)),
		Window:  e.Window.int(),
	}
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// loose is a field whose type differs among servers: a string's content, or any other value's JSON.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	var s string
	if json.Unmarshal(data, &s) != nil {
		s = string(data)
	}
	*l = loose(s)
	return nil
}

func (l loose) int() int {
	n, _ := strconv.Atoi(string(l)) // zero stands for unknown
	return max(n, 0)
}

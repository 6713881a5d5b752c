package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"delta/core/llm"
	"delta/core/llm/internal/answer"
	"delta/core/llm/internal/remote"
)

const (
	longestLine   = 16 << 20
	longestStream = 128 << 20
	mostCalls     = 1000
)

type chunk struct {
	Error   json.RawMessage
	Choices []struct {
		Delta delta
		// Message stands for Delta on a server that does not stream.
		Message *delta
		Finish  string `json:"finish_reason"`
	}
	Usage *struct {
		Prompt     loose `json:"prompt_tokens"`
		Completion loose `json:"completion_tokens"`
		Details    struct {
			Cached loose `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Timings struct {
		Cached loose `json:"cache_n"`
	}
}

type delta struct {
	Content          content
	Refusal          loose
	Reasoning        loose
	ReasoningContent loose       `json:"reasoning_content"`
	Calls            []callPiece `json:"tool_calls"`
}

// content is a string, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return nil
}

// stream is the state of one response.
type stream struct {
	server remote.Server
	alive  func()
	answer *answer.Builder
	calls  callJoiner
	finish string
	usage  llm.Usage
	// events says that a data line was seen; until then, other lines go in plain.
	events bool
	plain  bytes.Buffer
}

// readStream reads a response of server-sent events, or of one JSON value.
func readStream(body io.Reader, server remote.Server, req llm.Request, onText func(string), alive func()) (llm.Reply, error) {
	s := &stream{server: server, alive: alive, answer: answer.New(req, onText)}
	if err := s.read(body); err != nil {
		return llm.Reply{}, err
	}
	cut := false
	switch s.finish {
	case "":
		return llm.Reply{}, server.BrokeOff("")
	case "error", "abort", "cancelled":
		return llm.Reply{}, server.BrokeOff(s.finish)
	case "content_filter":
		return llm.Reply{}, server.Blocked("content filter")
	case "length", "max_tokens", "model_length":
		cut = true
	}
	return llm.Reply{Message: s.answer.Finish(s.calls.joined(), cut), Cut: cut, Usage: s.usage}, nil
}

// read ignores a failure to read: only a finish reason makes the answer whole.
func (s *stream) read(body io.Reader) error {
	lines := bufio.NewScanner(io.LimitReader(body, longestStream))
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\xef\xbb\xbf"))
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "data":
			s.events = true
			if string(value) == "[DONE]" {
				return nil
			}
			if err := s.take(value); err != nil {
				return err
			}
		case "error": // older llama-servers
			return s.refused(value)
		case "", "event", "id", "retry":
		default:
			s.plain.Write(line)
		}
	}
	if s.events || s.plain.Len() == 0 {
		return nil
	}
	if !bytes.HasPrefix(bytes.TrimSpace(s.plain.Bytes()), []byte("{")) {
		return s.server.Fail(llm.Rejected, "does not answer as a model server does", "", s.server.Find)
	}
	return s.take(s.plain.Bytes())
}

func (s *stream) refused(body []byte) error {
	refusal := parseRefusal(body)
	refusal.MidStream = true
	return s.server.Refused(refusal)
}

func (s *stream) take(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var c chunk
	if json.Unmarshal(data, &c) != nil {
		// To skip it would be to lose a piece of the answer unseen.
		return s.server.BrokeOff("a part of it can't be read")
	}
	if present(c.Error) {
		return s.refused(c.Error)
	}
	if u := c.Usage; u != nil {
		s.usage = llm.Usage{Prompt: u.Prompt.int(), Completion: u.Completion.int(), Cached: u.Details.Cached.int()}
	}
	s.usage.Cached = cmp.Or(s.usage.Cached, c.Timings.Cached.int())
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	d := choice.Delta
	if choice.Message != nil && !s.events {
		d = *choice.Message
	}
	s.finish = cmp.Or(choice.Finish, s.finish)
	if d.Content != "" || d.Refusal != "" || d.Reasoning != "" || d.ReasoningContent != "" || len(d.Calls) > 0 {
		s.alive()
	}
	s.answer.Write(string(d.Content) + string(d.Refusal))
	for _, piece := range d.Calls {
		if s.calls.add(piece); len(s.calls.calls) > mostCalls {
			return s.server.BrokeOff("it makes calls without end")
		}
	}
	return nil
}

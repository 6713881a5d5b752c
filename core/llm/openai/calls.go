package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"delta/core/llm"
)

// callPiece is a call, or a part of one. Any field may be missing.
type callPiece struct {
	Index    loose
	ID       loose
	Function struct{ Name, Arguments loose }
}

type partialCall struct {
	index, id loose
	name      string
	arguments strings.Builder
}

// callJoiner puts calls together from their pieces.
type callJoiner struct{ calls []*partialCall }

func (j *callJoiner) add(piece callPiece) {
	name, arguments := string(piece.Function.Name), string(piece.Function.Arguments)
	if piece.ID == "" && name == "" && arguments == "" {
		return
	}
	call := j.owner(piece)
	if call == nil || call.endsBefore(piece) {
		call = &partialCall{index: piece.Index}
		j.calls = append(j.calls, call)
	}
	call.id = cmp.Or(call.id, piece.ID)
	if name != call.name { // some servers repeat the name, and some send it in parts
		call.name += name
	}
	call.arguments.WriteString(arguments)
}

// owner finds the latest call that a piece could belong to.
func (j *callJoiner) owner(piece callPiece) *partialCall {
	for i := len(j.calls) - 1; i >= 0; i-- {
		call := j.calls[i]
		if piece.Index != "" && call.index == piece.Index {
			return call
		}
		if piece.Index == "" && (piece.ID == "" || piece.ID == call.id) {
			return call
		}
	}
	return nil
}

// endsBefore tells whole calls apart on servers that give them all one index.
func (c *partialCall) endsBefore(piece callPiece) bool {
	name := string(piece.Function.Name)
	if name == "" || c.name == "" {
		return false
	}
	if piece.ID != "" && c.id != "" && piece.ID != c.id {
		return true
	}
	return (name != c.name || piece.Function.Arguments != "") && json.Valid([]byte(c.arguments.String()))
}

func (j *callJoiner) joined() []llm.Call {
	var calls []llm.Call
	for _, call := range j.calls {
		// A call needs a name to be answered, and to be replayed.
		name := cmp.Or(call.name, "unnamed")
		calls = append(calls, llm.Call{ID: string(call.id), Name: name, Arguments: call.arguments.String()})
	}
	return calls
}

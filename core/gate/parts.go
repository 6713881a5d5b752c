package gate

import (
	"encoding/json"
	"slices"
	"strconv"
)

// encodeParts writes parts for the ledger as JSON, with each set of facts once:
// {"parts": [[action, resource, parameters, index of facts]], "facts": [{...}]}.
func encodeParts(parts []Part) ([]byte, error) {
	size := 1024
	for _, part := range parts {
		size += len(part.Action) + len(part.Resource) + 20
		for _, s := range part.Pairs {
			size += len(s) + 3
		}
	}
	var facts []*Facts
	out := append(make([]byte, 0, size), `{"parts":[`...)
	for i, part := range parts {
		index := slices.Index(facts, part.Facts)
		if index < 0 {
			index, facts = len(facts), append(facts, part.Facts)
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(append(out, '['), part.Action), ',')
		out = append(appendString(out, part.Resource), ',')
		if part.Parameters == nil && len(part.Pairs) > 0 {
			out = appendPairs(out, part.Pairs)
		} else {
			parameters, err := json.Marshal(part.AllParameters())
			if err != nil {
				return nil, err
			}
			out = append(out, parameters...)
		}
		out = append(strconv.AppendInt(append(out, ','), int64(index), 10), ']')
	}
	table, err := json.Marshal(facts)
	return append(append(append(out, `],"facts":`...), table...), '}'), err
}

func appendPairs(out []byte, pairs []string) []byte {
	separator := byte('{')
	for pair := range slices.Chunk(pairs, 2) {
		out = appendString(append(out, separator), pair[0])
		out, separator = appendString(append(out, ':'), pair[1]), ','
	}
	return append(out, '}')
}

func appendString(out []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // a string can't fail
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), s...), '"')
}

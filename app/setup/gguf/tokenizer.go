package gguf

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of token that llama.cpp tells apart.
const (
	normalToken  int32 = 1
	controlToken int32 = 3
	addedToken   int32 = 4
	unusedToken  int32 = 5
)

// tokenizer is tokenizer.json.
type tokenizer struct {
	Added []struct {
		ID      uint32
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer any
	Splitter   splitter `json:"pre_tokenizer"`
	Finisher   struct {
		Type string
	} `json:"post_processor"`
	Model struct {
		Type   string
		Vocab  json.RawMessage // a list in other kinds of tokenizer
		Merges []merge
	}
}

type splitter struct {
	Type        string
	Steps       []splitter `json:"pretokenizers"`
	EachDigit   bool       `json:"individual_digits"`
	PrefixSpace bool       `json:"add_prefix_space"`
	Regex       *bool      `json:"use_regex"`
}

// name is what llama.cpp calls this way to split text into words, or empty.
func (s splitter) name() string {
	switch {
	case s.Type == "ByteLevel" && !s.PrefixSpace && (s.Regex == nil || *s.Regex):
		return "gpt-2"
	case len(s.Steps) == 2 && s.Steps[0].Type == "Digits" && s.Steps[0].EachDigit && s.Steps[1].name() == "gpt-2":
		return "smollm"
	}
	return ""
}

// merge is written as "a b" or, in newer files, as ["a", "b"].
type merge string

func (m *merge) UnmarshalJSON(data []byte) error {
	var pair []string
	if json.Unmarshal(data, &pair) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = merge(strings.Join(pair, " "))
	return nil
}

// tokenName is written as a string, or as an object that holds one.
type tokenName struct{ Content string }

func (t *tokenName) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Content) == nil {
		return nil
	}
	return json.Unmarshal(data, (*struct{ Content string })(t))
}

func readTokenizer(dir string, size uint32) ([]field, error) {
	var t tokenizer
	if err := readJSON(dir, "tokenizer.json", &t); err != nil {
		return nil, err
	}
	if t.Model.Type != "BPE" || t.Normalizer != nil || t.Splitter.name() == "" || (t.Finisher.Type != "" && t.Finisher.Type != "ByteLevel") {
		return nil, unsupported("this kind of tokenizer")
	}
	tokens, kinds, err := t.vocabulary(size)
	if err != nil {
		return nil, err
	}
	merges := make([]string, len(t.Model.Merges))
	for i, m := range t.Model.Merges {
		merges[i] = string(m)
	}
	chat, err := readChatSettings(dir, tokens)
	return append([]field{
		{"tokenizer.ggml.model", "gpt2"},
		{"tokenizer.ggml.pre", t.Splitter.name()},
		{"tokenizer.ggml.tokens", tokens},
		{"tokenizer.ggml.token_type", kinds},
		{"tokenizer.ggml.merges", merges},
	}, chat...), err
}

func (t tokenizer) vocabulary(size uint32) (tokens []string, kinds []int32, err error) {
	const largest = 1 << 22
	var ids map[string]uint32
	if size > largest || json.Unmarshal(t.Model.Vocab, &ids) != nil {
		return nil, nil, damaged("tokenizer.json", "its vocabulary can't be read")
	}
	tokens, kinds = make([]string, size), make([]int32, size)
	for id := range tokens {
		tokens[id], kinds[id] = fmt.Sprintf("[PAD%d]", id), unusedToken
	}
	set := func(id uint32, token string, kind int32) {
		if id >= size {
			err = errors.New("tokenizer.json has more tokens than config.json says; download both again")
			return
		}
		tokens[id], kinds[id] = token, kind
	}
	for token, id := range ids {
		set(id, token, normalToken)
	}
	for _, added := range t.Added {
		if added.Special {
			set(added.ID, added.Content, controlToken)
		} else {
			set(added.ID, added.Content, addedToken)
		}
	}
	return tokens, kinds, err
}

func readChatSettings(dir string, tokens []string) ([]field, error) {
	var settings struct {
		Template string    `json:"chat_template"`
		AddBOS   bool      `json:"add_bos_token"`
		BOS      tokenName `json:"bos_token"`
		EOS      tokenName `json:"eos_token"`
		Unknown  tokenName `json:"unk_token"`
		Padding  tokenName `json:"pad_token"`
	}
	if err := readJSON(dir, "tokenizer_config.json", &settings); err != nil {
		return nil, err
	}
	if template, err := os.ReadFile(filepath.Join(dir, "chat_template.jinja")); err == nil {
		settings.Template = string(template)
	}
	if settings.Template == "" || !slices.Contains(tokens, settings.EOS.Content) {
		return nil, errors.New("it has no chat template or no end token; choose its instruction-tuned form")
	}
	fields := []field{{"tokenizer.chat_template", settings.Template}, {"tokenizer.ggml.add_bos_token", settings.AddBOS}}
	for _, special := range [][2]string{
		{"bos", settings.BOS.Content}, {"eos", settings.EOS.Content},
		{"unknown", settings.Unknown.Content}, {"padding", settings.Padding.Content},
	} {
		if id := slices.Index(tokens, special[1]); id >= 0 {
			fields = append(fields, field{"tokenizer.ggml." + special[0] + "_token_id", uint32(id)})
		}
	}
	return fields, nil
}

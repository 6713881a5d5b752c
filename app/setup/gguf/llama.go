package gguf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// config is config.json.
type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Vocabulary uint32  `json:"vocab_size"`
	Context    uint32  `json:"max_position_embeddings"`
	Width      uint32  `json:"hidden_size"`
	Inner      uint32  `json:"intermediate_size"`
	Layers     uint32  `json:"num_hidden_layers"`
	Heads      uint32  `json:"num_attention_heads"`
	KVHeads    uint32  `json:"num_key_value_heads"`
	HeadWidth  uint32  `json:"head_dim"`
	Epsilon    float32 `json:"rms_norm_eps"`
	Tied       bool    `json:"tie_word_embeddings"`

	Theta       float32 `json:"rope_theta"`
	Scaling     any     `json:"rope_scaling"`
	Interleaved bool    `json:"rope_interleaved"`
	// Rope replaces the fields above in newer files.
	Rope struct {
		Type  string  `json:"rope_type"`
		Theta float32 `json:"rope_theta"`
	} `json:"rope_parameters"`
}

func readConfig(dir string) (config, error) {
	c := config{Activation: "silu", Epsilon: 1e-6, Theta: 10000}
	if err := readJSON(dir, "config.json", &c); err != nil {
		return c, err
	}
	switch {
	case c.Type != "llama":
		return c, unsupported(fmt.Sprintf("the architecture %q", c.Type))
	case c.Activation != "silu":
		return c, unsupported(fmt.Sprintf("the activation %q", c.Activation))
	case c.Scaling != nil, c.Interleaved, cmp.Or(c.Rope.Type, "default") != "default":
		return c, unsupported("scaled or interleaved positions")
	case slices.Contains([]uint32{c.Vocabulary, c.Context, c.Width, c.Inner, c.Layers, c.Heads}, 0):
		return c, damaged("config.json", "a size is missing")
	}
	c.Theta = cmp.Or(c.Rope.Theta, c.Theta)
	c.KVHeads = cmp.Or(c.KVHeads, c.Heads)
	c.HeadWidth = cmp.Or(c.HeadWidth, c.Width/c.Heads)
	if c.HeadWidth == 0 || c.HeadWidth%2 != 0 {
		return c, damaged("config.json", "the heads' width is not even")
	}
	return c, nil
}

func (c config) metadata() []field {
	const mostlyQ8, quantizationVersion = 7, 2
	return []field{
		{"general.architecture", "llama"},
		{"general.file_type", uint32(mostlyQ8)},
		{"general.quantization_version", uint32(quantizationVersion)},
		{"llama.vocab_size", c.Vocabulary},
		{"llama.context_length", c.Context},
		{"llama.embedding_length", c.Width},
		{"llama.feed_forward_length", c.Inner},
		{"llama.block_count", c.Layers},
		{"llama.attention.head_count", c.Heads},
		{"llama.attention.head_count_kv", c.KVHeads},
		{"llama.attention.key_length", c.HeadWidth},
		{"llama.attention.value_length", c.HeadWidth},
		{"llama.attention.layer_norm_rms_epsilon", c.Epsilon},
		{"llama.rope.dimension_count", c.HeadWidth},
		{"llama.rope.freq_base", c.Theta},
	}
}

// tensor is a stored tensor as llama.cpp wants it.
type tensor struct {
	weights
	name string
	// rotaryWidth, unless zero, is the number of rows in a head that positions rotate.
	rotaryWidth int64
}

// sourceRow says which stored row goes in a place. Hugging Face keeps the two
// halves of a rotary head apart, and llama.cpp interleaves them.
func (t tensor) sourceRow(row int64) int64 {
	if t.rotaryWidth == 0 {
		return row
	}
	within := row % t.rotaryWidth
	return row - within + within/2 + within%2*t.rotaryWidth/2
}

// tensors matches the stored tensors, one for one, with those that the config calls for.
func (c config) tensors(stored map[string]weights) ([]tensor, error) {
	var tensors []tensor
	var problem error
	left := maps.Clone(stored)
	take := func(from, to string, rotaryWidth int64, shape ...int64) {
		w, ok := left[from+".weight"]
		delete(left, from+".weight")
		if !ok {
			problem = cmp.Or(problem, fmt.Errorf("the weights lack %s; download every .safetensors file", from))
		} else if !slices.Equal(w.Shape, shape) {
			problem = cmp.Or(problem, fmt.Errorf("%s has the shape %v where config.json says %v; download both again", from, w.Shape, shape))
		}
		tensors = append(tensors, tensor{w, to + ".weight", rotaryWidth})
	}
	width, inner, head := int64(c.Width), int64(c.Inner), int64(c.HeadWidth)
	queries, keys := head*int64(c.Heads), head*int64(c.KVHeads)
	take("model.embed_tokens", "token_embd", 0, int64(c.Vocabulary), width)
	take("model.norm", "output_norm", 0, width)
	if c.Tied {
		delete(left, "lm_head.weight")
	} else {
		take("lm_head", "output", 0, int64(c.Vocabulary), width)
	}
	for i := uint32(0); i < c.Layers && problem == nil; i++ {
		from, to := fmt.Sprintf("model.layers.%d.", i), fmt.Sprintf("blk.%d.", i)
		take(from+"input_layernorm", to+"attn_norm", 0, width)
		take(from+"self_attn.q_proj", to+"attn_q", head, queries, width)
		take(from+"self_attn.k_proj", to+"attn_k", head, keys, width)
		take(from+"self_attn.v_proj", to+"attn_v", 0, keys, width)
		take(from+"self_attn.o_proj", to+"attn_output", 0, width, queries)
		take(from+"post_attention_layernorm", to+"ffn_norm", 0, width)
		take(from+"mlp.gate_proj", to+"ffn_gate", 0, inner, width)
		take(from+"mlp.up_proj", to+"ffn_up", 0, inner, width)
		take(from+"mlp.down_proj", to+"ffn_down", 0, width, inner)
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if !strings.HasSuffix(name, ".inv_freq") { // llama.cpp works these out
			problem = cmp.Or(problem, unsupported("the tensor "+name))
		}
	}
	return tensors, problem
}

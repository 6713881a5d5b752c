package gguf

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"
)

// The tests in cmd/e2e/llama check that llama.cpp computes the right thing from a real conversion.

type folder map[string]string

func tinyShapes() map[string][]int64 {
	shapes := map[string][]int64{"model.embed_tokens.weight": {4, 32}, "model.norm.weight": {32}}
	for name, shape := range map[string][]int64{
		"input_layernorm": {32}, "post_attention_layernorm": {32},
		"self_attn.q_proj": {32, 32}, "self_attn.k_proj": {16, 32}, "self_attn.v_proj": {16, 32}, "self_attn.o_proj": {32, 32},
		"mlp.gate_proj": {5, 32}, "mlp.up_proj": {5, 32}, "mlp.down_proj": {32, 5},
	} {
		shapes["model.layers.0."+name+".weight"] = shape
	}
	return shapes
}

// safetensors fills each tensor with small whole numbers, which every type holds exactly.
func safetensors(kind string, shapes map[string][]int64) string {
	header := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	var data encoded
	for name, shape := range shapes {
		start, count := len(data), int64(1)
		for _, n := range shape {
			count *= n
		}
		for i := range count {
			switch v := float32(i%61 - 30); kind {
			case "F32":
				data.put(v)
			case "F16":
				data.put(float16.Fromfloat32(v).Bits())
			default:
				data.put(uint16(math.Float32bits(v) >> 16))
			}
		}
		header[name] = map[string]any{"dtype": kind, "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	text, _ := json.Marshal(header)
	var file encoded
	file.put(string(text))
	return string(append(file, data...))
}

func tiny() folder {
	return folder{
		"config.json": `{"model_type":"llama","vocab_size":4,"max_position_embeddings":64,"hidden_size":32,"intermediate_size":5,
			"num_hidden_layers":1,"num_attention_heads":2,"num_key_value_heads":1,"tie_word_embeddings":true,"rope_theta":500,"rope_scaling":null}`,
		"tokenizer.json": `{"added_tokens":[{"id":3,"content":"<end>","special":true}],"pre_tokenizer":{"type":"ByteLevel"},
			"model":{"type":"BPE","vocab":{"a":0,"b":1,"ab":2},"merges":["a b"]}}`,
		"tokenizer_config.json": `{"chat_template":"{{messages}}","eos_token":"<end>","bos_token":null}`,
		"model.safetensors":     safetensors("BF16", tinyShapes()),
	}
}

func replace(file, old, with string) func(folder) {
	return func(f folder) { f[file] = strings.Replace(f[file], old, with, 1) }
}

// convertTiny changes the tiny model and converts it over an older file, which a failure must leave alone.
func convertTiny(ctx context.Context, t *testing.T, change func(folder)) ([]byte, error) {
	t.Helper()
	f, dir, outDir := tiny(), t.TempDir(), t.TempDir()
	change(f)
	for name, content := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out := filepath.Join(outDir, "m.gguf")
	if err := os.WriteFile(out, []byte("older"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Convert(ctx, dir, out)
	data, _ := os.ReadFile(out)
	if left, _ := os.ReadDir(outDir); len(left) != 1 || (err != nil) != (string(data) == "older") {
		t.Errorf("after %v there are %v, with %d bytes", err, left, len(data))
	}
	return data, err
}

func TestEachFormOfAModelGivesTheSameFile(t *testing.T) {
	want, err := convertTiny(t.Context(), t, func(folder) {})
	if err != nil || !bytes.HasPrefix(want, []byte("GGUF\x03\x00\x00\x00\x0b\x00")) || len(want)%alignment != 0 {
		t.Fatalf("got %d bytes and %v", len(want), err)
	}
	for name, change := range map[string]func(folder){
		"F32": func(f folder) { f["model.safetensors"] = safetensors("F32", tinyShapes()) },
		"F16": func(f folder) { f["model.safetensors"] = safetensors("F16", tinyShapes()) },
		"shards": func(f folder) {
			delete(f, "model.safetensors")
			for name, shape := range tinyShapes() {
				f[name+".safetensors"] = safetensors("BF16", map[string][]int64{name: shape})
			}
		},
		"merges as pairs":      replace("tokenizer.json", `"a b"`, `["a","b"]`),
		"a token as an object": replace("tokenizer_config.json", `"<end>"`, `{"content":"<end>"}`),
		"rope_parameters":      replace("config.json", `"rope_theta":500`, `"rope_parameters":{"rope_type":"default","rope_theta":500}`),
		"a byte order mark":    replace("config.json", "{", "\ufeff{"),
		"a template file": func(f folder) {
			f["tokenizer_config.json"], f["chat_template.jinja"] = `{"eos_token":"<end>"}`, "{{messages}}"
		},
	} {
		if got, err := convertTiny(t.Context(), t, change); !bytes.Equal(got, want) {
			t.Errorf("%s: another file, and %v", name, err)
		}
	}
}

func TestWhatCanNotBeConvertedIsRefused(t *testing.T) {
	withBias := tinyShapes()
	withBias["model.layers.0.self_attn.q_proj.bias"] = []int64{32}
	for words, change := range map[string]func(folder){
		`architecture "qwen2"`:      replace("config.json", "llama", "qwen2"),
		"scaled":                    replace("config.json", "null", `{"rope_type":"llama3"}`),
		"a size is missing":         replace("config.json", "num_attention_heads", "x"),
		"config.json is damaged":    replace("config.json", "}", ""),
		"lack model.layers.1":       replace("config.json", `layers":1`, `layers":4000000000`),
		"lack lm_head":              replace("config.json", "true", "false"),
		"has the shape [5 32]":      replace("config.json", `size":5`, `size":6`),
		"kind of tokenizer":         replace("tokenizer.json", "ByteLevel", "Metaspace"),
		"more tokens":               replace("tokenizer.json", `"id":3`, `"id":4`),
		"no chat template":          replace("tokenizer_config.json", "chat_template", "x"),
		"tokenizer.json is missing": func(f folder) { delete(f, "tokenizer.json") },
		"lack model.embed_tokens":   func(f folder) { delete(f, "model.safetensors") },
		"cut short":                 func(f folder) { f["model.safetensors"] = f["model.safetensors"][:5000] },
		"no header":                 func(f folder) { f["model.safetensors"] = "version https://git-lfs.github.com/spec/v1" },
		"type I16":                  func(f folder) { f["model.safetensors"] = safetensors("I16", tinyShapes()) },
		"q_proj.bias":               func(f folder) { f["model.safetensors"] = safetensors("BF16", withBias) },
	} {
		if _, err := convertTiny(t.Context(), t, change); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want %q, got %v", words, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := convertTiny(ctx, t, func(folder) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRotaryHeadsAreInterleaved(t *testing.T) {
	var got []int64
	for row := range int64(12) {
		got = append(got, tensor{rotaryWidth: 6}.sourceRow(row))
	}
	if want := []int64{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestQuantizingErrsByHalfAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float32Range(-100, 100), blockValues, blockValues).Draw(t, "values")
		block := appendQ8(nil, values)
		scale := float16.Frombits(binary.LittleEndian.Uint16(block)).Float32()
		// The scale is rounded too: by 2^-11 of itself, or by 2^-25 if it is tiny.
		allowed := float64(max(slices.Max(values), -slices.Min(values)))*(0.5/127+0.0005) + 1e-5
		for i, v := range values {
			if back := scale * float32(int8(block[2+i])); math.Abs(float64(back-v)) > allowed {
				t.Fatalf("%v came back as %v", v, back)
			}
		}
	})
}

func FuzzHeader(f *testing.F) {
	f.Add(safetensors("F16", map[string][]int64{"a": {2, 3}, "b": {1}}))
	f.Fuzz(func(t *testing.T, file string) {
		header, _ := parseHeader(strings.NewReader(file), int64(len(file)))
		for name, w := range header {
			if w.valueSize() != 0 && len(w.Shape) > 0 && len(file[w.Span[0]:w.Span[1]]) != int(w.rows()*w.columns()*w.valueSize()) {
				t.Errorf("%s passes as %+v", name, w)
			}
		}
	})
}

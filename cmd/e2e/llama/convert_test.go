package llama

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"delta/app/setup/gguf"
	"delta/cmd/e2e/parts"
)

func post(t *testing.T, url string, body map[string]any, into any) {
	t.Helper()
	data, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.Post(url, "application/json", bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(into); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", url, response.Status, err)
	}
}

// The wanted values owe nothing to the converter or to llama.cpp. The ids are from Hugging
// Face's tokenizers, and the odds from a float32 run of the published weights in NumPy.
func TestAConvertedModelIsTheSameModel(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model.gguf")
	if err := gguf.Convert(t.Context(), parts.ChatSource(t), model); err != nil {
		t.Fatal(err)
	}
	url := strings.TrimSuffix(parts.StartLlama(t, model), "/v1")

	var split struct{ Tokens []int }
	post(t, url+"/tokenize", map[string]any{"content": "<|im_start|>Don't move 1234 files to ~/Café 世界!\n\n  ok", "add_special": true}, &split)
	ids := []int{1, 8084, 982, 1485, 216, 33, 34, 35, 36, 4577, 288, 11417, 31, 51, 1939, 2756, 216, 7906, 240, 178, 239, 230, 17, 8866, 10907}
	if !slices.Equal(split.Tokens, ids) {
		t.Errorf("the tokens are %v", split.Tokens)
	}

	var next struct {
		Steps []struct {
			Top []struct {
				Token   string
				Logprob float64
			} `json:"top_logprobs"`
		} `json:"completion_probabilities"`
	}
	const story = "Anna put the red key in the box and the blue key in the drawer. Later, she opened the drawer and took out the"
	post(t, url+"/completion", map[string]any{"prompt": story, "n_predict": 1, "n_probs": 10}, &next)
	odds := map[string]float64{}
	for _, step := range next.Steps {
		for _, top := range step.Top {
			odds[top.Token] = math.Exp(top.Logprob)
		}
	}
	const quantizationNoise = 0.04
	for token, want := range map[string]float64{" blue": 0.322, " red": 0.279, " yellow": 0.059, " box": 0.055} {
		t.Logf("%q: %.3f, and %.3f as published", token, odds[token], want)
		if math.Abs(odds[token]-want) > quantizationNoise {
			t.Errorf("the odds of %q are off", token)
		}
	}
}

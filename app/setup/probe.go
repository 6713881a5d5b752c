package setup

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"delta/core/llm/openai"
	"delta/core/text"
)

// ProbeVariable, in the environment, replaces the addresses at which setup looks
// for a model server: a list with commas, or "none".
const ProbeVariable = "DELTA_SETUP_PROBE"

const probeTime = 5 * time.Second

// Server is an OpenAI-compatible server.
type Server struct {
	Name, URL string
	// Model is its first that can chat, if it has one.
	Model string
}

// Dialer opens a connection, as net.Dialer's DialContext does.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Places returns where to look for servers, given the value of ProbeVariable.
func Places(setting string) (places []Server) {
	if strings.TrimSpace(setting) == "" {
		return []Server{
			{Name: "Ollama", URL: "http://127.0.0.1:11434/v1"},
			{Name: "LM Studio", URL: "http://127.0.0.1:1234/v1"},
			{Name: "llama-server", URL: "http://127.0.0.1:8080/v1"},
		}
	}
	for address := range strings.SplitSeq(setting, ",") {
		if address = strings.TrimRight(strings.TrimSpace(address), "/"); strings.Contains(address, "://") {
			places = append(places, Server{Name: "A model server", URL: address})
		}
	}
	return places
}

// probe returns the places that answer with a list of models, in their order.
func probe(ctx context.Context, dial Dialer, places []Server) (found []Server) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	client := &http.Client{
		Transport:     &http.Transport{DialContext: dial, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	models, answered := make([]string, len(places)), make([]bool, len(places))
	var asking sync.WaitGroup
	for i, place := range places {
		asking.Go(func() { models[i], answered[i] = chatModel(ctx, client, place.URL) })
	}
	asking.Wait()
	for i, place := range places {
		if place.Model = models[i]; answered[i] {
			found = append(found, place)
		}
	}
	return found
}

func chatModel(ctx context.Context, client *http.Client, address string) (name string, answered bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/models", nil)
	if err != nil {
		return "", false
	}
	response, err := client.Do(request)
	if err != nil {
		return "", false
	}
	defer response.Body.Close()
	var listing struct {
		Object string
		Data   []struct{ ID string }
	}
	// Any web application may be on port 8080.
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&listing) != nil || listing.Object != "list" {
		return "", false
	}
	for _, model := range listing.Data {
		if id := model.ID; id != "" && id == text.Line(id) && openai.Eligible(id) {
			return model.ID, true
		}
	}
	return "", true
}

package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"delta/app/api"
	"delta/app/config"
	"delta/app/engine"
	"delta/app/models"
	"delta/core/llm"
	"delta/core/text"
)

func (d doctor) checkModel(ctx context.Context) api.Check {
	model, _ := models.Describe(d.folder, d.settings)
	if model.Kind == api.ModelNone {
		return warn("no model is set, so only the phrases of extensions work", "run `delta setup`")
	}
	return d.reach(ctx, model)
}

func (d doctor) checkFallback(ctx context.Context) api.Check {
	chosen := d.settings.Get(config.Fallback)
	model, fallback := models.Describe(d.folder, d.settings)
	switch {
	case chosen == api.ModelNone:
		return skip("none is chosen, so no other model is ever asked")
	case chosen == model.Kind:
		return warn("DELTA_FALLBACK names the model in use, so it does nothing", "run `delta config set DELTA_FALLBACK none`")
	case fallback == nil && chosen == api.ModelGemini:
		return warn("the fallback is Gemini, which has no key", "run `delta config --api-key KEY`")
	case fallback == nil:
		return warn("the fallback is the local model, and none is installed", "run `delta setup --local`")
	}
	found := d.reach(ctx, *fallback)
	if found.Status == api.CheckFail {
		found.Status = api.CheckWarn
	}
	return found
}

func (d doctor) reach(ctx context.Context, model api.Model) api.Check {
	switch model.Kind {
	case api.ModelServer:
		return d.reachServer(ctx, model)
	case api.ModelGemini:
		return d.reachGemini(ctx, model.Name)
	}
	set := &models.Set{Folder: d.folder, Keeper: d.worker, Now: time.Now}
	defer set.Close()
	local := set.Local(d.settings)
	if _, err := local.Chat(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hi"}}, MaxTokens: 1}, nil); err != nil {
		return failure(err, "run `delta setup`")
	}
	return ok("the local model %s answered, with a window of %s", model.Name, text.Count(local.Window(ctx), "token"))
}

func (d doctor) reachServer(ctx context.Context, model api.Model) api.Check {
	who := "the model server at " + model.Host
	base, err := url.Parse(d.settings.Get(config.ModelURL))
	if err != nil {
		return fail(who+" has no valid address", "correct "+config.ModelURL)
	}
	base.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")
	header := http.Header{}
	if key := d.settings.Get(config.ModelKey); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	status, body, err := get(ctx, base.JoinPath("models").String(), header)
	if status == http.StatusOK {
		// llama-server lists its model for anyone, and asks for the key only elsewhere.
		if props, _, _ := get(ctx, base.JoinPath("../props").String(), header); props == http.StatusUnauthorized && strings.Contains(string(body), "llamacpp") {
			status = props
		}
	}
	var list struct{ Data []struct{ ID string } }
	switch {
	case err != nil:
		return fail(fmt.Sprintf("%s can't be reached (%v)", who, err), "start it, or correct "+config.ModelURL)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fail(who+" did not accept the key", "set "+config.ModelKey+" to a valid one")
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests:
		return warn(who+" is busy or still loading", "try again in a moment")
	case status != http.StatusOK, json.Unmarshal(body, &list) != nil:
		return fail(fmt.Sprintf("%s gave no list of models (status %d)", who, status), "correct "+config.ModelURL+", which usually ends in /v1")
	case len(list.Data) == 0:
		return fail(who+" has no model", "load one there")
	}
	var names []string
	for _, m := range list.Data {
		names = append(names, m.ID)
	}
	some := text.Clip(strings.Join(names, ", "), 200)
	if model.Name != "" && !slices.Contains(names, model.Name) && !slices.Contains(names, model.Name+":latest") {
		return warn(fmt.Sprintf("%s answers, but does not list %s", who, model.Name), "set "+config.Model+" to one of "+some)
	}
	return ok("%s answers, and has %s", who, cmp.Or(model.Name, some))
}

// reachGemini asks for the model's description, which needs the key but costs no quota.
func (d doctor) reachGemini(ctx context.Context, name string) api.Check {
	base := strings.TrimRight(cmp.Or(os.Getenv("GOOGLE_GEMINI_BASE_URL"), "https://generativelanguage.googleapis.com"), "/")
	status, _, err := get(ctx, base+"/v1beta/models/"+url.PathEscape(name), http.Header{"X-Goog-Api-Key": {d.settings.Get(config.GeminiKey)}})
	switch {
	case err != nil:
		return fail(fmt.Sprintf("Gemini can't be reached (%v)", err), "check the network, and GOOGLE_GEMINI_BASE_URL if it is set")
	case status == http.StatusOK:
		return ok("Gemini takes the key, and has %s", name)
	case status == http.StatusNotFound:
		return fail("Gemini has no model "+name, "set "+config.Model+" to a current one, or unset it")
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return warn("Gemini is busy", "try again in a moment")
	}
	return fail(fmt.Sprintf("Gemini did not accept the key (status %d)", status), "run `delta config --api-key KEY` with a valid one")
}

// get follows no redirect, so that a key goes only where the user said.
func get(ctx context.Context, address string, header http.Header) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	defer func() {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // the address may hold a key
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header = header
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, 16<<20))
	return response.StatusCode, body, err
}

func (d doctor) checkEngine(ctx context.Context) api.Check {
	model, fallback := models.Describe(d.folder, d.settings)
	needed := model.Kind == api.ModelLocal || (fallback != nil && fallback.Kind == api.ModelLocal)
	found := d.tryEngine(ctx)
	switch {
	case found.Status != api.CheckFail, model.Kind == api.ModelLocal:
	case needed:
		found.Status = api.CheckWarn
	default:
		return skip("no local model is in use, so llama-server is not needed")
	}
	return found
}

func (d doctor) tryEngine(ctx context.Context) api.Check {
	program, err := engine.FindProgram(d.settings)
	if err != nil {
		return failure(err, "run `delta setup`")
	}
	features, err := engine.Features(ctx, program)
	if err != nil {
		return fail(fmt.Sprintf("%s does not run (%v)", text.Path(program), err), "install llama.cpp again, or correct "+config.LlamaServer)
	}
	return judgeBuild(text.Path(program), features, vectorSets())
}

// vectorSets lists, by llama.cpp's names, the instructions of this CPU that make a large difference.
func vectorSets() (sets []string) {
	for name, has := range map[string]bool{"AVX": cpu.X86.HasAVX, "AVX2": cpu.X86.HasAVX2, "NEON": cpu.ARM64.HasASIMD, "DOTPROD": cpu.ARM64.HasASIMDDP} {
		if has {
			sets = append(sets, name)
		}
	}
	slices.Sort(sets)
	return sets
}

func judgeBuild(program string, used, available []string) api.Check {
	const fix = "install a release from https://github.com/ggml-org/llama.cpp/releases, or build it on this machine, " +
		"and run `delta config set DELTA_LLAMA_SERVER PATH`"
	lacking := slices.DeleteFunc(slices.Clone(available), func(set string) bool { return slices.Contains(used, set) })
	switch {
	case len(used) == 0:
		return warn(program+" runs, but does not say which of this CPU's instructions it uses", "if it is slow, "+fix)
	case len(lacking) > 0:
		return warn(fmt.Sprintf("%s was built without %s, which this CPU has, so it is slower than it could be", program, strings.Join(lacking, " and ")), fix)
	}
	return ok("%s runs, and uses %s", program, strings.Join(used, ", "))
}

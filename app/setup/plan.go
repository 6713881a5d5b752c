package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"delta/app/config"
	"delta/app/setup/fetch"
	"delta/core/text"
)

// ModelSet says whether the settings name any model.
func ModelSet(settings config.Settings) bool {
	return settings.Get(config.ModelURL)+settings.Get(config.GeminiKey)+settings.Get(config.LocalModel) != ""
}

func newPlan() Plan { return Plan{Found: []string{}, Steps: []string{}, Notes: []string{}} }

func add(lines *[]string, format string, args ...any) {
	*lines = append(*lines, fmt.Sprintf(format, args...))
}

// shown returns a setting with any secret hidden.
func shown(settings config.Settings, name string) config.Value {
	values := settings.Shown()
	return values[slices.IndexFunc(values, func(v config.Value) bool { return v.Name == name })]
}

// Plan finds what is there, and says what Run would do. It asks the hub only about a file named on it.
func (s *Service) Plan(ctx context.Context, r Request) (Plan, error) {
	settings, err := config.Load(s.Folder)
	if err != nil {
		return Plan{}, err
	}
	plan, local := newPlan(), settings.Path(config.LocalModel)
	if r.Model == "" && !r.Local && s.planRemote(ctx, &plan, settings) {
		return plan, nil
	}
	program := s.Engine.Find(ctx, settings.Path(config.LlamaServer))
	switch {
	case r.Model != "" || local == "":
	case checkGGUF(local) != nil:
		add(&plan.Found, "The model that was set, %s, is gone or damaged.", text.Path(local))
	case program != "" && settings.Get(config.ModelURL)+settings.Get(config.GeminiKey) == "":
		plan.Ready = true
		add(&plan.Found, "Delta uses the local model %s.", text.Path(local))
		add(&plan.Found, "If it does not start, delete that file and run `delta setup` again.")
		return plan, nil
	default:
		r.Model = text.Encode(local)
	}
	if r.Model == "" {
		r.Model, r.Fallback = s.Models.Of(Chat).Best(s.Memory()).Name, true
		add(&plan.Found, "This machine has %s of memory.", fetch.Size(s.Memory()))
	}
	chosen, err := s.choose(ctx, r)
	if err != nil {
		return Plan{}, err
	}
	s.planEngine(ctx, &plan, program)
	s.planModel(&plan, chosen, r)
	if url := shown(settings, config.ModelURL); dropsServer(settings) {
		add(&plan.Steps, "Stop using the server at %s.", url.Value)
	}
	plan.Notes = append(plan.Notes, rivals(settings)...)
	return plan, nil
}

// planRemote says whether a key or a server, set already or found now, settles the plan.
func (s *Service) planRemote(ctx context.Context, plan *Plan, settings config.Settings) bool {
	const instead = "For a model that Delta runs itself, run `delta setup --local`."
	switch {
	case settings.Get(config.ModelURL) != "":
		plan.Ready = true
		add(&plan.Found, "Delta uses the model server at %s.", shown(settings, config.ModelURL).Value)
	case settings.Get(config.GeminiKey) != "":
		plan.Ready = true
		add(&plan.Found, "Delta uses Gemini, with the key in the %s.", strings.Replace(shown(settings, config.GeminiKey).Source, ".env", "settings", 1))
	case settings.Get(config.LocalModel) != "":
		return false
	default:
		for _, server := range probe(ctx, s.Dial, s.Places) {
			if server.Model == "" {
				add(&plan.Found, "%s is running at %s, but has no local chat model.", server.Name, server.URL)
				continue
			}
			add(&plan.Found, "%s is running at %s.", server.Name, server.URL)
			if plan.Accept.Server == "" {
				add(&plan.Steps, "Use the model %s at %s.", text.Name(server.Model), server.URL)
				plan.Accept.Server, plan.Question = server.URL, "Use it? Nothing is downloaded."
			}
		}
		if plan.Accept.Server == "" {
			return false
		}
	}
	plan.Notes = append(plan.Notes, instead)
	return true
}

func (s *Service) planEngine(ctx context.Context, plan *Plan, program string) {
	if program != "" {
		add(&plan.Found, "llama.cpp is at %s.", text.Path(program))
		return
	}
	for i, way := range s.Engine.Ways(ctx) {
		size := ""
		if way.Size > 0 {
			size = " (about " + fetch.Size(way.Size) + ")"
		}
		if i == 0 {
			add(&plan.Steps, "Install llama.cpp %s%s.", way.About, size)
			plan.Bytes += way.Size
		} else {
			add(&plan.Steps, "If that fails, install it %s%s.", way.About, size)
		}
	}
}

func (s *Service) planModel(plan *Plan, chosen choice, r Request) {
	plan.Accept = Request{Model: r.Model, Dir: r.Dir, Local: true, Repo: r.Repo, Fallback: r.Fallback}
	hub, most := s.Hub(), int64(0)
	for _, source := range chosen.Sources {
		plan.Accept.Limit = max(plan.Accept.Limit, source.Size())
	}
	if chosen.file != "" {
		add(&plan.Steps, "Use the model %s, where it is.", chosen.Title)
	}
	for i, source := range s.ordered(hub, chosen.Sources) {
		missing := s.missing(hub, source)
		what := fmt.Sprintf("from Hugging Face (%s, %s)", source.Repo, fetch.Size(missing))
		if source.Converted > 0 {
			what += " and convert it"
		}
		if missing == 0 {
			add(&plan.Steps, "Use %s, which is on this machine already.", chosen.Title)
			break
		}
		if i == 0 {
			add(&plan.Steps, "Download %s %s.", chosen.Title, what)
		} else {
			add(&plan.Steps, "If that fails, download it %s.", what)
		}
		most = max(most, missing)
	}
	if chosen.Caveat != "" {
		plan.Notes = append(plan.Notes, chosen.Caveat)
	}
	if chosen.Memory > s.Memory() {
		add(&plan.Notes, "It wants %s of memory, and this machine has %s.", fetch.Size(chosen.Memory), fetch.Size(s.Memory()))
	}
	plan.Question = "Go ahead?"
	if plan.Bytes += most; plan.Bytes > 0 {
		plan.Question = fmt.Sprintf("Download about %s into %s?", fetch.Size(plan.Bytes), text.Path(string(s.Folder)))
	}
}

// rivals names the settings that would win over a local model, and that setup leaves alone.
func rivals(settings config.Settings) (lines []string) {
	for _, name := range []string{config.ModelURL, config.GeminiKey} {
		if source := shown(settings, name).Source; source == "environment" {
			add(&lines, "%s is set in the environment, and wins over a local model until you unset it.", name)
		} else if source == ".env" && name == config.GeminiKey {
			add(&lines, "Gemini wins over a local model until you run `delta config set %s \"\"`.", name)
		} else if source == ".env" && !dropsServer(settings) {
			add(&lines, "Your server stays in use, as Gemini would otherwise take its place; remove the key, and run setup again.")
		}
	}
	return lines
}

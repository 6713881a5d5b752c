package setup

import (
	"path"
	"slices"
	"strings"

	"delta/app/setup/fetch"
)

// Kind is what a model is for.
type Kind string

// Chat models answer goals.
const Chat Kind = "chat"

// Model is one row of the catalogue.
type Model struct {
	Kind Kind
	// Name is what --model takes, and Title what people call it.
	Name, Title string
	// Memory is the least that a machine needs to run it beside a desktop.
	Memory int64
	// Caveat says what not to expect of it.
	Caveat string
	// Sources are tried in order.
	Sources []Source
}

// Source is one way to get a model: a file that is ready to run, or files to convert.
type Source struct {
	Repo  string
	Files []fetch.File
	// Converted is about how large the converted file is; zero means that there is nothing to convert.
	Converted int64
	// Folder, within models/, keeps a file apart from others of its name.
	Folder string
}

// Size is the whole download.
func (s Source) Size() (bytes int64) {
	for _, file := range s.Files {
		bytes += file.Size
	}
	return bytes
}

// FileName is the name of the finished model.
func (s Source) FileName() string {
	if s.Converted > 0 {
		return path.Base(s.Repo) + "-Q8_0.gguf"
	}
	return path.Base(s.Files[0].Name)
}

// Catalogue lists models, and within a kind the best first.
type Catalogue []Model

// Models returns the models that Delta knows. All are under Apache-2.0.
func Models() Catalogue {
	const weak = "It is weak: it can chat a little, but often gets facts and chores wrong."
	return Catalogue{
		{Kind: Chat, Name: "qwen3.5-4b", Title: "Qwen3.5 4B", Memory: 7e9, Sources: []Source{
			ready("unsloth/Qwen3.5-4B-GGUF", "Qwen3.5-4B-Q4_K_M.gguf", 2_740_937_888, "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4"),
		}},
		{Kind: Chat, Name: "qwen3.5-2b", Title: "Qwen3.5 2B", Memory: 3.5e9, Caveat: "It is small: expect mistakes in chores of several steps.", Sources: []Source{
			ready("unsloth/Qwen3.5-2B-GGUF", "Qwen3.5-2B-Q4_K_M.gguf", 1_280_835_840, "aaf42c8b7c3cab2bf3d69c355048d4a0ee9973d48f16c731c0520ee914699223"),
		}},
		{Kind: Chat, Name: "smollm2-1.7b", Title: "SmolLM2 1.7B", Memory: 3.5e9, Caveat: "It is weak: it can pick a simple chore, but seldom writes a new one.", Sources: []Source{
			ready("HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf", 1_055_609_536, "decd2598bc2c8ed08c19adc3c8fdd461ee19ed5708679d1c54ef54a5a30d4f33"),
			smolLM2("1.7B", 908, "207e75b189e8d8b72a8966dddcce5502f653e5ba", 3_422_777_952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"),
		}},
		{Kind: Chat, Name: "smollm2-360m", Title: "SmolLM2 360M", Memory: 1.5e9, Caveat: weak, Sources: []Source{
			ready("HuggingFaceTB/SmolLM2-360M-Instruct-GGUF", "smollm2-360m-instruct-q8_0.gguf", 386_404_992, "48ab3034d0dd401fbc721eb1df3217902fee7dab9078992d66431f09b7750201"),
			smolLM2("360M", 846, "4f2ae86545bb5c1d4fcc55644deef86be50a7dee", 723_674_912, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
		}},
		{Kind: Chat, Name: "smollm2-135m", Title: "SmolLM2 135M", Caveat: weak, Sources: []Source{
			smolLM2("135M", 861, "36293b6099200eb8aeb55ae2c01bca2ba46d80d0", 269_060_552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
		}},
	}
}

func ready(repo, name string, size int64, sum string) Source {
	return Source{Repo: repo, Files: []fetch.File{{Name: name, Size: size, Sum: sum}}}
}

// smolLM2 is that family as safetensors. All its sizes share one tokenizer.
func smolLM2(size string, configSize int64, configSum string, weightsSize int64, weightsSum string) Source {
	return Source{Repo: "HuggingFaceTB/SmolLM2-" + size + "-Instruct", Converted: weightsSize * 54 / 100, Files: []fetch.File{
		{Name: "config.json", Size: configSize, Sum: configSum},
		{Name: "tokenizer_config.json", Size: 3764, Sum: "8c7b22013909450429303ed10be4398bd63f5457"},
		{Name: "tokenizer.json", Size: 2_104_556, Sum: "f922b1797f0c88e71addc8393787831f2477a4bd"},
		{Name: "model.safetensors", Size: weightsSize, Sum: weightsSum},
	}}
}

// Of returns the models of one kind.
func (c Catalogue) Of(kind Kind) Catalogue {
	return slices.DeleteFunc(slices.Clone(c), func(m Model) bool { return m.Kind != kind })
}

// Named finds a model, whatever the case.
func (c Catalogue) Named(name string) (Model, bool) {
	if i := c.index(name); i >= 0 {
		return c[i], true
	}
	return Model{}, false
}

func (c Catalogue) index(name string) int {
	return slices.IndexFunc(c, func(m Model) bool { return strings.EqualFold(m.Name, name) })
}

// Best returns the best model that fits in so much memory, or else the last.
func (c Catalogue) Best(memory int64) Model {
	for _, m := range c {
		if m.Memory <= memory {
			return m
		}
	}
	return c[len(c)-1]
}

// Names lists the names, for a message.
func (c Catalogue) Names() string {
	names := make([]string, len(c))
	for i, m := range c {
		names[i] = m.Name
	}
	return strings.Join(names, ", ")
}

package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// Features lists the CPU features that a llama-server uses on this machine, by
// llama.cpp's names, such as AVX2. It is empty if the program runs but does not say.
//
// The program is asked, since neither its files nor its origin tell: some builds
// pick one of several CPU libraries as they start. It names the features before
// it opens its model, so it gets an empty one.
func Features(ctx context.Context, program string) ([]string, error) {
	dir, err := os.MkdirTemp("/tmp", "delta-engine-") // TMPDIR may be too long for a socket
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env, cmd.WaitDelay = environment(), time.Second
		log, err := cmd.CombinedOutput()
		return string(log), err
	}
	if log, err := run("--version"); err != nil {
		return nil, fmt.Errorf("%w; %s", err, summarize(log))
	}
	log, _ := run("--verbose", "--model", os.DevNull, "--host", filepath.Join(dir, "s.sock")) // it fails on the model
	return parseFeatures(log), nil
}

func parseFeatures(log string) (features []string) {
	line := regexp.MustCompile(`system[_ ]info: .*\|.*`).FindString(log)
	for _, m := range regexp.MustCompile(`\b([A-Z][A-Z0-9_]+) = 1\b`).FindAllStringSubmatch(line, -1) {
		features = append(features, m[1])
	}
	return features
}

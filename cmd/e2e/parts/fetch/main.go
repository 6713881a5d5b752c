// Fetch gets the real programs and models that the tests need. With nothing
// missing it says nothing. A part that can't be had is fatal only in CI;
// elsewhere the tests that need it skip.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"delta/cmd/e2e/parts"
	"delta/core/text"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	problems := parts.Fetch(ctx, os.Stderr)
	fatal := os.Getenv("CI") != "" || ctx.Err() != nil
	stop()
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, text.Sentence(problem.Error()))
	}
	switch {
	case len(problems) == 0:
	case fatal:
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "The tests that need what is missing will skip.")
	}
}

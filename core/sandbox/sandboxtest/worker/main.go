// Command worker is the sandbox's worker alone, which builds faster than all of delta.
package main

import (
	"os"

	"delta/core/sandbox"
)

func main() { os.Exit(sandbox.Serve()) }

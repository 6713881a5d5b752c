package sandbox

import "delta/core/capability/document"

// The messages between Delta and a worker, as gobs over its standard input and output.

// WorkerArg, as the only argument, makes the binary a worker.
const WorkerArg = "__worker"

// order is the first message to a worker. Each later one is a capability.Result.
type order struct {
	Limits Limits
	// With no Program, the worker parses the document that is its descriptor 3.
	Program  *Program
	WithText bool
}

// utterance is a message from a worker: calls, or its end.
type utterance struct {
	Calls    []call
	End      *ending
	Document *document.Document
}

type call struct {
	// Function is an index into capability.Functions.
	Function int
	Args     []string
	Line     int
	// Unheeded says that the worker has gone on, and wants no result.
	Unheeded bool
}

type ending struct {
	Output
	Error          string
	Line           int
	Meant, TooLong bool
}

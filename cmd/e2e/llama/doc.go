// Package llama tests the converter, the provider and the built program
// against a real llama-server that runs a real model.
package llama

// Package engine tests the managed llama-server, the fallback, `delta status` and `delta doctor`.
package engine

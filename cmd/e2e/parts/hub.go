package parts

import (
	"net/http"
	"testing"
)

// Hub is a stand-in for Hugging Face that has the smallest chat model, and refuses every other.
func Hub(t testing.TB) http.Handler {
	t.Helper()
	prefix, mux := "/"+chatPublished().Repo+"/resolve/main/", http.NewServeMux()
	mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(ChatSource(t)))))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	return mux
}

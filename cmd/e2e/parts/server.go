package parts

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"delta/cmd/e2e/harness"
)

// ChatModel returns the path of a real chat model's GGUF file.
func ChatModel(t testing.TB) string {
	t.Helper()
	return need(t, chatModel())
}

// ChatSource returns the folder of safetensors that ChatModel is made from.
func ChatSource(t testing.TB) string {
	t.Helper()
	for _, file := range chatPublished().Files {
		need(t, filepath.Join(chatSource(), file.Name))
	}
	return chatSource()
}

func need(t testing.TB, path string) string {
	t.Helper()
	if !exists(path) {
		harness.Missing(t, path, HowToFetch)
	}
	return path
}

// LlamaServer returns the path of the real llama-server.
func LlamaServer(t testing.TB) string {
	t.Helper()
	program := llamaServer(t.Context())
	if program == "" {
		harness.Missing(t, "llama-server", HowToFetch)
	}
	return program
}

// StartLlama serves a GGUF file on loopback until the test ends, and returns
// the address that ends in /v1. It always picks the likeliest token, and has a
// window of 4,096 unless flags say otherwise.
func StartLlama(t testing.TB, model string, flags ...string) string {
	t.Helper()
	program := LlamaServer(t)
	home, port := t.TempDir(), freePort(t)
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	// Threads wait for each other by spinning, so on a busy machine one is fastest.
	server := exec.Command(program, append([]string{
		"--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", "4096", "--parallel", "1",
		"--threads", "1", "--temp", "0", "--cache-ram", "0", "--offline",
	}, flags...)...)
	server.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "OMP_NUM_THREADS=1"}
	server.Stdout, server.Stderr = log, log
	server.SysProcAttr = endWithParent()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed, or its log says why it ended
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("llama-server's log ends:\n%s", output[max(0, len(output)-2000):])
		}
	})
	address := "http://127.0.0.1:" + port
	awaitHealth(t, address, ended)
	return address + "/v1"
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func awaitHealth(t testing.TB, address string, ended <-chan struct{}) {
	t.Helper()
	client := http.Client{Timeout: time.Minute}
	deadline := time.After(5 * time.Minute)
	for {
		if response, err := client.Get(address + "/health"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
		}
		select {
		case <-ended:
			t.Fatal("llama-server ended before it was ready")
		case <-deadline:
			t.Fatal("llama-server did not get ready")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

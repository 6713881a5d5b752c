package doctor

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"delta/app/api"
)

func want(t *testing.T, got api.Check, status, words string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Detail, words) {
		t.Errorf("got %+v, want %s with %q", got, status, words)
	}
}

func TestABuildIsJudgedByThisCPU(t *testing.T) {
	modern := []string{"AVX", "AVX2"}
	want(t, judgeBuild("p", []string{"SSE3"}, modern), "warn", "without AVX and AVX2,")
	want(t, judgeBuild("p", []string{"AVX"}, modern), "warn", "without AVX2,")
	want(t, judgeBuild("p", []string{"SSE3", "AVX", "AVX2"}, modern), "ok", "AVX2")
	want(t, judgeBuild("p", []string{"SSE3"}, nil), "ok", "SSE3")
	want(t, judgeBuild("p", nil, modern), "warn", "does not say")
}

func TestSpace(t *testing.T) {
	want(t, judgeSpace(4096), "fail", "4.1 kB")
	want(t, judgeSpace(5e8), "warn", "500 MB")
	want(t, judgeSpace(5e10), "ok", "50 GB")
}

func TestASpeakerIsNoMicrophone(t *testing.T) {
	dir := t.TempDir()
	if runtime.GOOS != "linux" {
		want(t, checkMicrophone(dir), "skip", "Linux")
		return
	}
	for _, c := range [][3]string{{"pcmC0D0p", "warn", "no sound card"}, {"pcmC1D0c", "ok", "pcmC1D0c"}} {
		if err := os.WriteFile(filepath.Join(dir, c[0]), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		want(t, checkMicrophone(dir), c[1], c[2])
	}
}

func TestTheSandboxIsReallyRun(t *testing.T) {
	want(t, doctor{worker: filepath.Join(t.TempDir(), "delta")}.checkSandbox(t.Context()), "fail", "can't start")
}

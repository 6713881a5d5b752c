package llama

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// makes is a conda that leaves a program with the given body; $5 is its prefix.
	makes = `/bin/mkdir -p "$5/bin"; printf '#!/bin/sh\n%s\n' > "$5/bin/llama-server"; /bin/chmod +x "$5/bin/llama-server"`
	fails = `echo "no luck" >&2; exit 1`
)

// machine has the given shell scripts as its only programs.
func machine(t *testing.T, programs map[string]string) (in Installer, bin string) {
	bin = t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("MAMBA_EXE", "")
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	in = Installer{Dir: filepath.Join(t.TempDir(), "it's here", "llama"), System: true}
	in.Free = func(string) (int64, error) { return 1e12, nil }
	return in, bin
}

func install(t *testing.T, in Installer) (path, said string) {
	path, err := in.Install(t.Context(), func(line string) { said += line + "\n" }, func(_, _ int64) {})
	return path, said + fmt.Sprint(err)
}

// release serves a stand-in for GitHub. Its program starts only if its library's link came too.
func release(t *testing.T, damaged bool) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	err := files.WriteHeader(&tar.Header{Name: "llama-b1/lib.so", Typeflag: tar.TypeSymlink, Linkname: "lib.so.1"})
	for name, content := range map[string]string{"llama-b1/llama-server": "#!/bin/sh\ntest -s \"${0%/*}/lib.so\"\n", "llama-b1/lib.so.1": "code", "../../../stray": "x"} {
		err = errors.Join(err, files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		fmt.Fprint(files, content)
	}
	if err = errors.Join(err, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	sum := sha256.Sum256(archive.Bytes())
	if damaged {
		sum[0]++
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/build" {
			_, _ = w.Write(archive.Bytes())
			return
		}
		fmt.Fprintf(w, `{"assets":[{"name":"llama-b1-bin-ubuntu-vulkan-x64.tar.gz","digest":"sha256:00"},
			{"name":"llama-b1%s","size":%d,"digest":"sha256:%x","browser_download_url":"http://%s/build"}]}`, assetSuffix(), archive.Len(), sum, r.Host)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCondaInstallsFromCondaForgeIntoTheFolder(t *testing.T) {
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		in, _ := machine(t, map[string]string{manager: `test "$6 $7 $8" = "--override-channels -c conda-forge" || exit 1; ` + fmt.Sprintf(makes, "true"), "llama-server": fails})
		if found := in.Find(t.Context(), ""); found != "" {
			t.Errorf("%s does not start, but was found", found)
		}
		if path, said := install(t, in); path != in.own() || in.Find(t.Context(), "/gone") != path {
			t.Errorf("%s: got %q after %s", manager, path, said)
		}
		if err := os.WriteFile(in.unfinished(), nil, 0o644); err != nil || in.Find(t.Context(), "") != "" {
			t.Errorf("an install that was cut short counts (%v)", err)
		}
	}
}

func TestEachWayIsTriedUpToTheRelease(t *testing.T) {
	in, _ := machine(t, map[string]string{"conda": fmt.Sprintf(makes, "exit 1"), "brew": fails})
	in.Release = release(t, false)
	path, said := install(t, in)
	if path != in.own() || !strings.Contains(said, "does not start") || !strings.Contains(said, "brew: no luck") {
		t.Errorf("got %q after %s", path, said)
	}
	if left, _ := filepath.Glob(in.Dir + "?*"); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
	if _, err := os.Stat(filepath.Join(in.Dir, "bin", "stray")); err != nil {
		t.Errorf("a member left the folder: %v", err)
	}
}

func TestWhenAllFailsNothingIsLeftAndTheCommandIsGiven(t *testing.T) {
	for want, programs := range map[string]map[string]string{
		`'\''s here/llama' --override-channels -c conda-forge 'llama.cpp`: {"micromamba": fmt.Sprintf(makes, "true") + "; exit 1"},
		"\n  brew install llama.cpp":                                      {"brew": fails},
		"\n  git clone":                                                   {"apt-cache": fails},
	} {
		in, _ := machine(t, programs)
		in.Release = release(t, true)
		path, said := install(t, in)
		if left, _ := filepath.Glob(in.Dir + "*"); path != "" || len(left) > 0 || !strings.Contains(said, want) || !strings.Contains(said, "wrong checksum") {
			t.Errorf("want %q, got %q and %q after %s", want, path, left, said)
		}
	}
}

func TestRootIsNamedAndNoPasswordIsAskedFor(t *testing.T) {
	in, bin := machine(t, map[string]string{"apt-cache": "true", "sudo": `test "$*" = "-n apt-get install -y llama.cpp" && /bin/ln -s apt-cache "$PATH/llama-server"`})
	ways := distribution(t.Context(), false)
	if len(ways) != 1 || !strings.Contains(ways[0].About, "as root") || in.byHand(ways) != "sudo apt-get install -y llama.cpp" {
		t.Fatalf("got %+v", ways)
	}
	if path, err := ways[0].run(t.Context(), nil); err != nil || path != filepath.Join(bin, program) {
		t.Errorf("got %q, %v", path, err)
	}
}

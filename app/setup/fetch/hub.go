package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"delta/core/text"
)

// The hub's headers for a large file, which it serves from another host.
const (
	linkedSum  = "X-Linked-Etag"
	linkedSize = "X-Linked-Size"
)

var (
	checksum   = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	errOffline = errors.New("HF_HUB_OFFLINE is set, and the file is not in the hub's cache")
)

// Hub is Hugging Face, or a mirror of it.
type Hub struct {
	Downloader
	endpoint string
	// cache is where the hub's own tools keep what they have downloaded. It is only read.
	cache   string
	offline bool
}

// NewHub reads the variables that the hub's own tools read.
func NewHub(getenv func(string) string) Hub {
	path := func(name, fallback string) string {
		if rest, ok := strings.CutPrefix(getenv(name), "~/"); ok {
			return filepath.Join(getenv("HOME"), rest)
		}
		return cmp.Or(getenv(name), fallback)
	}
	on := func(name string) bool {
		return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(getenv(name)))
	}
	home := path("HF_HOME", filepath.Join(path("XDG_CACHE_HOME", filepath.Join(getenv("HOME"), ".cache")), "huggingface"))
	h := Hub{
		endpoint: strings.TrimRight(cmp.Or(strings.TrimSpace(getenv("HF_ENDPOINT")), "https://huggingface.co"), "/"),
		cache:    path("HF_HUB_CACHE", filepath.Join(home, "hub")),
		offline:  on("HF_HUB_OFFLINE"),
	}
	if !on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		saved, _ := os.ReadFile(path("HF_TOKEN_PATH", filepath.Join(home, "token"))) // most people have none
		h.token = strings.TrimSpace(cmp.Or(getenv("HF_TOKEN"), text.FromFile(saved)))
	}
	if seconds, err := strconv.ParseFloat(getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64); err == nil && seconds > 0 {
		h.Patience = time.Duration(min(seconds, 86400) * float64(time.Second))
	}
	return h
}

func (h Hub) address(repo, name string) (string, error) {
	base, err := url.Parse(h.endpoint)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return "", errors.New("HF_ENDPOINT must be an address such as https://huggingface.co")
	}
	return h.endpoint + (&url.URL{Path: "/" + repo + "/resolve/main/" + name}).EscapedPath(), nil
}

// cached lists the copies of a file in the hub's cache, one for each revision.
func (h Hub) cached(repo, name string) (paths []string) {
	dir := filepath.Join(h.cache, "models--"+strings.ReplaceAll(repo, "/", "--"), "snapshots")
	revisions, _ := os.ReadDir(dir) // no cache, no copies
	for _, revision := range revisions {
		if path := filepath.Join(dir, revision.Name(), name); sizeOf(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// Cached says whether the hub's cache seems, by name and size, to hold a file.
func (h Hub) Cached(repo string, file File) bool {
	return slices.ContainsFunc(h.cached(repo, file.Name), func(path string) bool { return sizeOf(path) == file.Size })
}

// Describe returns a file's size and checksum as the hub has them.
func (h Hub) Describe(ctx context.Context, repo, name string) (File, error) {
	if h.offline {
		for _, path := range h.cached(repo, name) {
			// A snapshot links to a blob that is named for its checksum.
			if blob, err := os.Readlink(path); err == nil && checksum.MatchString(filepath.Base(blob)) {
				return File{Name: name, Size: sizeOf(path), Sum: filepath.Base(blob)}, nil
			}
		}
		return File{}, errOffline
	}
	header, err := h.head(ctx, repo, name)
	if err != nil {
		return File{}, err
	}
	file := File{Name: name, Sum: bare(cmp.Or(header.Get(linkedSum), header.Get("Etag")))}
	file.Size, err = strconv.ParseInt(cmp.Or(header.Get(linkedSize), header.Get("Content-Length")), 10, 64)
	if err != nil || file.Size <= 0 || !checksum.MatchString(file.Sum) {
		return File{}, errors.New("the hub gives no size and checksum for it")
	}
	return file, nil
}

func bare(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

// Offers checks, without downloading it, that a file can be had.
func (h Hub) Offers(ctx context.Context, repo string, file File) error {
	if h.Cached(repo, file) {
		return nil
	}
	if h.offline {
		return errOffline
	}
	header, err := h.head(ctx, repo, file.Name)
	if err != nil {
		return err
	}
	if sum := bare(header.Get(linkedSum)); len(sum) == len(file.Sum) && sum != file.Sum {
		return fmt.Errorf("its publisher has replaced the file that Delta knows (`delta setup --model %s/%s` takes the new one)", repo, file.Name)
	}
	return nil
}

func (h Hub) head(ctx context.Context, repo, name string) (http.Header, error) {
	address, err := h.address(repo, name)
	if err != nil {
		return nil, err
	}
	for failures := 0; ; failures++ {
		header, err := h.headOnce(ctx, address)
		if _, again := errors.AsType[passing](err); !again || failures == tries-1 {
			return header, err
		}
		if err := h.wait(ctx, failures); err != nil {
			return nil, err
		}
	}
}

func (h Hub) headOnce(ctx context.Context, address string) (http.Header, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.patience(), errSilent)
	defer cancel()
	response, err := h.request(ctx, http.MethodHead, address, 0)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return nil, refusal(response)
	}
	return response.Header, nil
}

// Get leaves a repository's file at path, taking it from the hub's cache if it is there.
func (h Hub) Get(ctx context.Context, repo string, file File, path string, progress func(int64)) error {
	if Holds(ctx, path, file) {
		progress(file.Size)
		return nil
	}
	for _, held := range h.cached(repo, file.Name) {
		if Holds(ctx, held, file) {
			return h.adopt(ctx, held, file, path, progress)
		}
	}
	if h.offline {
		return errOffline
	}
	address, err := h.address(repo, file.Name)
	if err != nil {
		return err
	}
	return h.Downloader.Get(ctx, address, file, path, progress)
}

// Unreachable says whether an error means that the hub gave no useful answer at
// all, so that asking it for another file is pointless.
func Unreachable(err error) bool {
	_, ok := errors.AsType[passing](err)
	return ok
}

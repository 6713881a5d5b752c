package llama

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"delta/app/setup/fetch"
)

// LatestRelease is llama.cpp's own newest release.
const LatestRelease = "https://api.github.com/repos/ggml-org/llama.cpp/releases/latest"

// assetSuffix ends the name of the release's plain build for this machine.
func assetSuffix() string {
	system := map[string]string{"linux": "ubuntu", "darwin": "macos"}[runtime.GOOS]
	processor := map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	if system == "" || processor == "" {
		return ""
	}
	return "-bin-" + system + "-" + processor + ".tar.gz"
}

func (in Installer) release(ctx context.Context, progress Progress) (string, error) {
	address, file, err := in.asset(ctx)
	if err != nil {
		return "", err
	}
	return in.filling(ctx, func() error {
		archive := in.Dir + ".tar.gz"
		if err := in.Get(ctx, address, file, archive, func(n int64) { progress(n, file.Size) }); err != nil {
			return err
		}
		defer os.Remove(archive)
		return unpack(archive, filepath.Dir(in.own()))
	})
}

func (in Installer) asset(ctx context.Context) (address string, file fetch.File, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, in.Release, nil)
	if err != nil {
		return "", file, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", file, err
	}
	defer response.Body.Close()
	var release struct {
		Assets []struct {
			Name, Digest string
			Size         int64
			Address      string `json:"browser_download_url"`
		}
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, 8<<20)).Decode(&release) != nil {
		return "", file, fmt.Errorf("%s answered %d, with no release", request.URL.Host, response.StatusCode)
	}
	for _, asset := range release.Assets {
		sum, checked := strings.CutPrefix(asset.Digest, "sha256:")
		if checked && strings.HasPrefix(asset.Name, "llama-") && strings.HasSuffix(asset.Name, assetSuffix()) {
			return asset.Address, fetch.File{Name: asset.Name, Size: asset.Size, Sum: sum}, nil
		}
	}
	return "", file, errors.New("the release has no build for this machine with a checksum")
}

// unpack puts an archive's files side by side in dir. A release is one folder of
// programs and libraries, and with folders dropped no name can lead out of dir.
func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for members := tar.NewReader(plain); ; {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		target := filepath.Join(dir, path.Base(member.Name))
		switch member.Typeflag {
		case tar.TypeSymlink, tar.TypeLink:
			err = os.Symlink(path.Base(member.Linkname), target)
		case tar.TypeReg:
			err = create(target, member.FileInfo().Mode().Perm()&0o755, members)
		}
		if err != nil {
			return err
		}
	}
}

func create(path string, mode os.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

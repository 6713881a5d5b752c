package llama

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"delta/core/text"
)

// conda-forge's build with its libraries, as downloaded and as unpacked.
const (
	condaSize     = 210e6
	condaUnpacked = 1e9
)

// Ways lists the ways that this machine has, best first.
func (in Installer) Ways(ctx context.Context) []Way {
	var ways []Way
	// micromamba's installer leaves it off the PATH until the next login.
	if manager := onPath("micromamba", os.Getenv("MAMBA_EXE"), os.Getenv("HOME")+"/.local/bin/micromamba", "mamba", "conda"); manager != "" {
		ways = append(ways, in.conda(manager))
	}
	if in.System {
		if onPath("brew") != "" {
			argv := []string{"brew", "install", "llama.cpp"}
			ways = append(ways, systemWide("with `"+quote(argv...)+"`", quote(argv...), argv))
		}
		ways = append(ways, distribution(ctx, os.Geteuid() == 0)...)
	}
	if in.Release != "" && assetSuffix() != "" {
		ways = append(ways, Way{About: "from its official release on GitHub into " + text.Path(in.Dir), run: in.release})
	}
	return ways
}

func (in Installer) conda(manager string) Way {
	spec := "llama.cpp=*=cpu*" // the default build would bring gigabytes of CUDA
	if runtime.GOOS == "darwin" {
		spec = "llama.cpp"
	}
	argv := []string{manager, "create", "-q", "-y", "-p", in.Dir, "--override-channels", "-c", "conda-forge", spec}
	return Way{
		About: "from conda-forge with " + filepath.Base(manager) + " into " + text.Path(in.Dir), Size: condaSize, Command: quote(argv...),
		run: func(ctx context.Context, _ Progress) (string, error) {
			return in.filling(ctx, func() error {
				if err := in.Room(in.Dir, condaSize+condaUnpacked); err != nil {
					return err
				}
				// Left alone, it would keep every package in the home folder too.
				packages := in.Dir + ".packages"
				defer os.RemoveAll(packages)
				return execute(ctx, []string{"CONDA_PKGS_DIRS=" + packages}, argv...)
			})
		},
	}
}

// distribution returns the system's package, if it has one.
func distribution(ctx context.Context, root bool) []Way {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, manager := range []struct{ has, install []string }{
		{[]string{"apt-cache", "show", "llama.cpp"}, []string{"apt-get", "install", "-y", "llama.cpp"}},
		{[]string{"dnf", "--cacheonly", "info", "llama-cpp"}, []string{"dnf", "install", "-y", "llama-cpp"}},
		{[]string{"pacman", "-Si", "llama-cpp"}, []string{"pacman", "-S", "--needed", "--noconfirm", "llama-cpp"}},
	} {
		if execute(ctx, nil, manager.has...) != nil {
			continue
		}
		command, argv := quote(manager.install...), manager.install
		if !root {
			// With -n it never asks for a password; the owner is given the command instead.
			command, argv = "sudo "+command, slices.Concat([]string{"sudo", "-n"}, argv)
		}
		return []Way{systemWide("as root with `"+command+"`", command, argv)}
	}
	return nil
}

func systemWide(about, command string, argv []string) Way {
	return Way{About: about, Command: command, run: func(ctx context.Context, _ Progress) (string, error) {
		if err := execute(ctx, []string{"DEBIAN_FRONTEND=noninteractive"}, argv...); err != nil {
			return "", err
		}
		path := onPath(program)
		if path == "" {
			return "", errors.New("it put no " + program + " on the PATH")
		}
		return path, starts(ctx, path)
	}}
}

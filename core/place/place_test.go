package place

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"delta/core/change/treetest"
)

func newMap(t testing.TB, work string, files map[string]string) *Map {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("PATH", home+"/tools:.:"+home)
	treetest.Write(t, home, files)
	m, err := New(os.DirFS("../../assets"), home+"/.delta", strings.Replace(work, "~", home, 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGuards(t *testing.T) {
	m := newMap(t, "", map[string]string{"dotfiles/rc": "", ".bashrc": "-> dotfiles/rc", "vault/": "", ".aws": "-> vault",
		"store/": "", ".delta": "-> store", "settings/": "", ".config": "-> settings"})
	for rel, want := range map[string]Guard{
		"notes.txt": "", ".sshx": "", "project/.env.example": "", "project/.gitignore": "", "dotfiles/other": "", "environment": "",
		".ssh": Secret, ".ssh/config": Secret, ".SSH/config": Secret, "backup/.ssh/key": Secret, "project/.env": Secret,
		"project/.env.local": Secret, "Passwords.KDBX": Secret, "vault/credentials": Secret, "settings/gcloud/key": Secret,
		".config/git/credentials": Secret, ".mozilla/firefox/logins.json": Secret,
		".delta/delta.db": Data, "store/.env": Data,
		".bashrc": Startup, "dotfiles/rc": Startup, "settings/autostart/a.desktop": Startup, "tools/ls": Startup,
		"project/.git/hooks/pre-commit": Startup, ".local/bin/x": Startup,
	} {
		if got := m.Guard(filepath.Join(m.Home, rel)); got != want {
			t.Errorf("%s: got %q, want %q", rel, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	m := newMap(t, "/srv/project", nil)
	for path, want := range map[string]Place{m.Home: Home, m.Home + "/a": Home, m.Home + "2": Outside, "/srv/project/a": Work,
		"/srv/project2": Outside, "/media/me/stick": Mounted, "/mnt/x": Mounted, "/usr": Outside, "/": Outside} {
		if got := m.Of(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if got := newMap(t, "/", nil).Of("/usr"); got != Outside {
		t.Errorf("with the root as the working folder, /usr is %q", got)
	}
}

func TestPeoplesWordsForFolders(t *testing.T) {
	dirs := "\ufeff# comment\r\nXDG_DOWNLOAD_DIR=\"$HOME/Téléchargements\"\r\nXDG_DESKTOP_DIR=\"$HOME/\"\r\nXDG_DOCUMENTS_DIR=\"$HOME/My \\\"Docs\\\"\"\r\n"
	m := newMap(t, "~/work", map[string]string{".config/user-dirs.dirs": dirs, "work/tax 2024/": "", "Invoices/": "", "work/my folder/": ""})
	for words, want := range map[string]string{
		"~/Downloads": "Téléchargements", "~/Downloads/a": "Téléchargements/a", "my downloads": "Téléchargements",
		"the Downloads folder": "Téléchargements", "downloads": "Téléchargements", "$HOME/x": "x",
		"my desktop": "Desktop", "my documents": `My "Docs"`, "my invoices": "Invoices", "here": "work", "this folder": "work",
		"~": "", "my home folder": "", "tax 2024": "work/tax 2024", "my folder": "work/my folder", `"not there"`: "work/not there",
		"../x": "x", "missing": "work/missing", "them": "?", "my emails": "?", "my songs and videos": "?",
	} {
		path, sure := m.Spoken(words)
		if sure != (want != "?") || (sure && path != filepath.Join(m.Home, want)) {
			t.Errorf("%q: got %q (sure: %v), want %q", words, path, sure, want)
		}
	}
}

func FuzzWordsAlwaysGiveAnAbsolutePath(f *testing.F) {
	m := newMap(f, "", nil)
	for _, seed := range []string{"", "my ", "~x", `""`, "the  folder", "a\nb", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, words string) {
		if path, _ := m.Spoken(words); !filepath.IsAbs(path) || path != filepath.Clean(path) {
			t.Errorf("%q gave %q", words, path)
		}
	})
}

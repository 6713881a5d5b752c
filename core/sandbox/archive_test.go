package sandbox

import (
	"archive/tar"
	"os"
	"strings"
	"testing"
	"time"

	"delta/core/capability"
	"delta/core/capability/sample"
)

const listOut = "return [f.rel + ('/' if f.is_dir else '=' + fs.read(f)) for f in fs.list('~/out', recursive=True, hidden=True) if not f.is_link]"

func TestPackThenUnpackGivesTheSameFiles(t *testing.T) {
	h := newHome(t, tree{"p/.hidden": "h", "p/sub/é.txt": "e", "a.txt": "a", "q/a.txt": "other"})
	must(t, os.Mkdir(h.dir+"/p/empty", 0o755))
	must(t, os.Symlink("../a.txt", h.dir+"/p/link"))
	must(t, os.Chtimes(h.dir+"/a.txt", time.Time{}, time.Unix(1500000000, 0)))
	for _, name := range []string{"x.zip", "x.tar", "x.TAR.GZ"} {
		h.gives("~/out", "return fs.unpack(fs.pack(['~/p', fs.stat('~/a.txt'), '~/q/a.txt'], '~/"+name+"'), '~/out')")
		h.gives("a (2).txt=other\na.txt=a\np/\np/.hidden=h\np/empty/\np/sub/\np/sub/é.txt=e", listOut)
		h.gives("1500000000", "return fs.stat('~/out/a.txt').modified")
		h.skipped("p/link is a link")
	}
	h.gives("~/q/q (2).zip", "fs.pack('~/q', '~/q/q.zip')", "return fs.pack('~/q', '~/q/q.zip')")
}

func TestPackRefuses(t *testing.T) {
	h := newHome(t, tree{"p/a.txt": "a", "p/deep/.env": "KEY=1"})
	h.fails(".env", "fs.pack('~/p', '~/p.zip')")
	h.fails("must end in .zip", "fs.pack('~/p/a.txt', '~/p.rar')")
	h.fails("does not exist", "fs.pack('~/gone', '~/p.zip')")
	h.fails("nothing to pack", "fs.pack([], '~/p.zip')")
	if ops, _ := h.session.Staged(capability.Mark{}); len(ops) > 0 {
		t.Errorf("staged %v", ops)
	}
}

func TestUnpackStaysInItsFolderAndOverwritesNothing(t *testing.T) {
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	h := newHome(t, tree{"out/a.txt": "mine", "elsewhere/keep": ""})
	for _, header := range []tar.Header{
		{Name: "../up.txt"}, {Name: h.dir + "/absolute.txt"}, {Name: "in/../../up2.txt"},
		{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "../elsewhere"}, {Name: "hard", Typeflag: tar.TypeLink, Linkname: "a.txt"},
		{Name: "pipe", Typeflag: tar.TypeFifo}, {Name: "device", Typeflag: tar.TypeChar},
		{Name: "link/through.txt"}, {Name: "there/through.txt"}, {Name: "./a.txt"}, {Name: ".env"},
	} {
		must(t, archive.WriteHeader(&header))
	}
	must(t, archive.Close())
	must(t, os.WriteFile(h.dir+"/x.tar", []byte(packed.String()), 0o644))
	must(t, os.Symlink("../elsewhere", h.dir+"/out/there"))
	h.gives("a (2).txt=\na.txt=mine\nlink/\nlink/through.txt=\nthere (2)/\nthere (2)/through.txt=", "fs.unpack('~/x.tar', '~/out')", listOut)
	ops, _ := h.session.Staged(capability.Mark{})
	for _, op := range ops {
		if !strings.HasPrefix(op.Path, h.dir+"/out/") {
			t.Errorf("staged %+v", op)
		}
	}
	h.skipped("up.txt in ~/x.tar would land outside", "absolute.txt", "up2.txt", "link in", "hard in", "pipe in", "device in", ".env is off limits")
}

func TestADamagedArchiveLeavesNothingAndIsKept(t *testing.T) {
	broken := []byte(sample.Zip(tree{"a": "fine", "b": "spoilt"}))
	broken[strings.LastIndex(string(broken), "PK\x07\x08")+4]++ // the last checksum
	h := newHome(t, tree{"x.zip": string(broken), "words.zip": "only words"})
	h.gives("(None, None, False)", "return fs.unpack('~/x.zip', '~/out'), fs.unpack('~/words.zip', '~/out'), fs.exists('~/out')")
	h.fails("is not deleted", "fs.delete('~/x.zip')")
	h.skipped("x.zip can't be unpacked", "words.zip can't be unpacked: it is not a zip or tar")
}

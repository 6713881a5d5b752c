package chores

import (
	"maps"
	"os"
	"regexp"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/capability/sample"
	"delta/core/change/treetest"
)

// cluttered adds to files what every built-in must leave alone in Downloads.
func cluttered(files tree) tree {
	all := tree{"Downloads/.hidden.pdf": "twin", "Downloads/IMG_9.zip": "twin", "Downloads/IMG_9.zip.part": "twin", "Downloads/IMG_link.pdf": "-> .hidden.pdf"}
	maps.Copy(all, files)
	return all
}

func TestSorting(t *testing.T) {
	shot := sample.Photo{Taken: noon(2022, 8, 9)}
	runAll(t, map[string]chore{
		"by whatever types turn up": {
			goal:  "sort my downloads by type",
			files: cluttered(tree{"Downloads/a.PDF": "a", "Downloads/b.xyz": "b", "Downloads/LICENSE": "c", "Downloads/project/d.c": "d"}),
			moves: moves{"Downloads/a.PDF": "Downloads/pdf/a.PDF", "Downloads/b.xyz": "Downloads/xyz/b.xyz", "Downloads/LICENSE": "Downloads/other/LICENSE"},
			says:  "Sorted 3 files",
		},
		"by month, around a file with a month's name": {
			goal:     "sort my downloads by date",
			files:    cluttered(tree{"Downloads/a.txt": "a", "Downloads/2021-03": "b"}),
			modified: times{"Downloads/a.txt": noon(2021, 3, 31), "Downloads/2021-03": noon(2020, 1, 1)},
			moves:    moves{"Downloads/a.txt": "Downloads/2021-03 files/a.txt", "Downloads/2021-03": "Downloads/2020-01/2021-03"},
			says:     "Sorted 2 files",
		},
		"snapshots by year, month and day": {
			command:  []string{"ext", "run", "sort_by_date", "folder=~/Camera", "pattern=%Y/%m/%d"},
			files:    tree{"Camera/door.jpg": "a"},
			modified: times{"Camera/door.jpg": noon(2024, 2, 29)},
			moves:    moves{"Camera/door.jpg": "Camera/2024/02/29/door.jpg"},
			says:     "Sorted 1 file",
		},
		"photos by the day taken, with their sidecars": {
			goal: "sort the photos in my downloads by date",
			files: cluttered(tree{"Downloads/a.HEIC": sample.HEIC(shot), "Downloads/a.AAE": "edits", "Downloads/b.cr3": sample.CR3(shot), "Downloads/b.cr3.xmp": "more",
				"Downloads/2022-08-09/b.cr3": "another", "Downloads/undated.jpg": sample.JPEG(sample.Photo{}), "Downloads/notes.txt": "c"}),
			moves: moves{"Downloads/a.HEIC": "Downloads/2022-08-09/a.HEIC", "Downloads/a.AAE": "Downloads/2022-08-09/a.AAE",
				"Downloads/b.cr3": "Downloads/2022-08-09/b (2).cr3", "Downloads/b.cr3.xmp": "Downloads/2022-08-09/b (2).cr3.xmp"},
			says: "Sorted 2 photos; left 1 photo with no date taken",
		},
		"PDFs by a word in them": {
			goal: "file the PDFs that mention Tax in my downloads",
			files: cluttered(tree{"Downloads/a.pdf": pdf("Page one\fYour TAXES"), "Downloads/tax.pdf": pdf("On syntax"), "Downloads/scan.pdf": pdf(""),
				"Downloads/torn.pdf": brokenPDF, "Downloads/b.txt": "tax"}),
			moves: moves{"Downloads/a.pdf": "Downloads/Tax/a.pdf"},
			says:  "Filed 1 PDF in Tax; found no text to read in 'scan.pdf', 'torn.pdf'", warns: "torn.pdf",
		},
		"PDFs by either of two words, into a named folder": {
			goal:  "move PDFs containing amount due or receipt from Downloads to ~/Bills",
			files: tree{"Downloads/a.pdf": pdf("Amount\ndue: 5"), "Downloads/b.pdf": pdf("Receipt"), "Downloads/c.pdf": pdf("Amount")},
			moves: moves{"Downloads/a.pdf": "Bills/a.pdf", "Downloads/b.pdf": "Bills/b.pdf"},
		},
	})
}

func TestDuplicates(t *testing.T) {
	report := filler(1500)
	files := cluttered(tree{"Downloads/report.pdf": report, "Downloads/report (1).pdf": report, "Desktop/deep/r.pdf": report,
		"Downloads/same size.pdf": filler(1499) + "y", "Downloads/alone.txt": "twin", "Downloads/empty": "", "Desktop/empty": "",
		"Desktop/app/.git/HEAD": "ref", "Desktop/app/doc/report.pdf": report})
	modified := times{"Downloads/report (1).pdf": daysAgo(9), "Downloads/report.pdf": daysAgo(5)}
	runAll(t, map[string]chore{
		"finding changes nothing": {
			goal: "find duplicates in Desktop and Downloads", files: files, modified: modified,
			says: "Found 2 duplicates, taking up 3.0 kB:\n- ~/Downloads/report.pdf (1.5 kB)\n  - copy: ~/Desktop/deep/r.pdf\n  - copy: ~/Downloads/report (1).pdf",
		},
		"removing keeps the original": {
			goal: "remove duplicates from Desktop and Downloads", files: files, modified: modified,
			trashed: []string{"Downloads/report (1).pdf", "Desktop/deep/r.pdf"},
			notes:   tree{"Downloads/report (1).pdf": "keeping ~/Downloads/report.pdf", "Desktop/deep/r.pdf": "keeping ~/Downloads/report.pdf"},
			says:    "Moved 2 duplicates (3.0 kB) to the Trash",
		},
		"a file reached by three names is not its own duplicate": {
			goal:  "remove duplicates in ~/A, ~/A/sub and ~/Link",
			files: tree{"A/sub/only.txt": "one", "Link": "-> A"}, says: "There are no duplicates",
		},
	})
}

func TestRemovingDuplicatesWaitsForApproval(t *testing.T) {
	t.Parallel()
	h, files := newHome(t), tree{"a.txt": "same", "a copy.txt": "same"}
	treetest.Write(t, h.Path("Downloads"), files)
	asked := harness.JSON[api.Result](h, 3, "ask", "remove duplicate files")
	treetest.Same(t, treetest.Read(t, h.Path("Downloads")), files)
	h.Run(0, "approve", asked.Pending[0])
	treetest.Same(t, treetest.Read(t, h.Path("Downloads")), tree{"a.txt": "same"})
}

func TestTrashing(t *testing.T) {
	old := noon(2020, 5, 6)
	runAll(t, map[string]chore{
		"old downloads, but no part of a project": {
			goal:  "trash files older than 30 days in my downloads",
			files: cluttered(tree{"Downloads/old.iso": filler(1_250_001), "Downloads/newer.iso": "b", "Downloads/project/old.c": "c"}),
			modified: times{"Downloads/old.iso": old, "Downloads/newer.iso": daysAgo(29), "Downloads/project/old.c": old,
				"Downloads/.hidden.pdf": old, "Downloads/IMG_9.zip": old, "Downloads/IMG_9.zip.part": old},
			trashed: []string{"Downloads/old.iso"}, notes: tree{"Downloads/old.iso": "last changed 2020-05-06"},
			says: "Moved 1 file (1.3 MB) to the Trash",
		},
		"no age is not every age": {
			goal: "trash downloads older than 0 days", files: tree{"Downloads/a": "a"}, fails: true, says: "1 or more",
		},
		"empty folders at any depth": {
			goal: "remove empty folders in my downloads",
			files: tree{"Downloads/a/b/c/": "", "Downloads/a/b 2/": "", "Downloads/full/file": "", "Downloads/full/none/": "", "Downloads/dots/.keep": "",
				"Downloads/app/config/.env": "KEY=1", "Downloads/repo/.git/refs/": "", "Downloads/links/a": "-> ../a"},
			trashed: []string{"Downloads/a", "Downloads/full/none"}, says: "Moved 5 empty folders to the Trash",
		},
		"the named folder stays": {
			goal: "delete empty folders", files: tree{"Downloads/a/": ""}, trashed: []string{"Downloads/a"},
		},
	})
}

func TestAFolderThatCannotBeReadIsNotEmpty(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Write("Downloads/locked/kept.txt", "a")
	treetest.Write(t, h.Dir, tree{"Downloads/empty/": ""})
	if err := os.Chmod(h.Path("Downloads/locked"), 0); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Chmod(h.Path("Downloads/locked"), 0o755) }()
	if result := harness.JSON[api.Result](h, 0, "ask", "--yes", "remove empty folders"); len(result.Changes) != 1 || result.Changes[0].Path != h.Path("Downloads/empty") {
		t.Errorf("it changed %+v", result.Changes)
	}
}

func TestRenaming(t *testing.T) {
	runAll(t, map[string]chore{
		"by a pattern": {
			goal:  "rename files matching IMG_* to Rome-* in my downloads",
			files: cluttered(tree{"Downloads/IMG_1.jpg": "a", "Downloads/img_(2).png": "b", "Downloads/my IMG_3.jpg": "c"}),
			moves: moves{"Downloads/IMG_1.jpg": "Downloads/Rome-1.jpg", "Downloads/img_(2).png": "Downloads/Rome-(2).png"}, says: "Renamed 2 files",
		},
		"a prefix goes on once": {
			goal:  `rename files matching *.jpg to "Rome *.jpg" in ~/Trip`,
			files: tree{"Trip/a.JPG": "a", "Trip/Rome b.jpg": "b", "Trip/cxjpg": "c"}, moves: moves{"Trip/a.JPG": "Trip/Rome a.jpg"},
		},
		"spaces": {
			goal:  "replace spaces with underscores in the file names in ~/Trip",
			files: tree{"Trip/a b c.txt": "a", "Trip/a folder/x y": "b"}, moves: moves{"Trip/a b c.txt": "Trip/a_b_c.txt"},
		},
		"new text that holds the old": {
			goal:  "replace doc with document in the file names in ~/Trip",
			files: tree{"Trip/doc 1.doc": "a"}, moves: moves{"Trip/doc 1.doc": "Trip/document 1.doc"},
		},
		"patterns that don't pair up": {
			goal: "rename files matching *.jpg to a.jpg in ~/Trip", files: tree{"Trip/b.jpg": "b"}, fails: true, says: "the same number of *",
		},
		"a name that would hide the file": {
			goal: "remove draft from the file names in ~/Trip", files: tree{"Trip/a draft.txt": "a", "Trip/draft.txt": "b"}, fails: true, says: "'draft.txt' would become '.txt'",
		},
	})
}

func TestUnpacking(t *testing.T) {
	archive := sample.Zip(tree{"a.txt": "a", "sub/b.txt": "b"})
	runAll(t, map[string]chore{
		"each archive that is not unpacked yet": {
			goal:  "unpack the archives in my downloads",
			files: cluttered(tree{"Downloads/v1.2.ZIP": archive, "Downloads/done.zip": archive, "Downloads/done/a.txt": "edited", "Downloads/letter.docx": archive}),
			made:  tree{"Downloads/v1.2/a.txt": "a", "Downloads/v1.2/sub/b.txt": "b"},
			says:  "Unpacked 1 archive\nLeft 'done.zip', since 'done' is already there",
		},
		"one archive": {
			goal: "unzip ~/Downloads/one.zip", files: tree{"Downloads/one.zip": archive, "Downloads/two.zip": archive},
			made: tree{"Downloads/one/a.txt": "a", "Downloads/one/sub/b.txt": "b"},
		},
	})
}

func TestLooking(t *testing.T) {
	sizes := tree{"Work/a/big.iso": filler(999_960), "Work/b.txt": filler(2500), "Work/a/two\nlines": filler(999), "Work/tiny": "x", "Work/.cache/c": filler(4000)}
	papers := tree{"Work/Lease 2021.txt": "rent", "Work/a/lease.pdf": pdf("The\nBlue Heron inn"), "Work/b.docx": sample.Docx(sample.Doc{Text: "a blue heron"}),
		"Work/c.md": "BLUE HERON", "Work/.lease": "blue heron"}
	runAll(t, map[string]chore{
		"largest files": {
			goal: "show the three largest files in ~/Work", files: sizes,
			says: "- ~/Work/a/big.iso: 1.0 MB\n- ~/Work/b.txt: 2.5 kB\n" + `- ~/Work/a/two\nlines: 999 B`,
		},
		"what takes up space": {
			goal: "what's taking up space in ~/Work?", files: sizes,
			says: "~/Work holds 1.0 MB\n- ~/Work/a: 1.0 MB\n- ~/Work/.cache: 4.0 kB\n- ~/Work/b.txt: 2.5 kB\n- ~/Work/tiny: 1 B",
		},
		"a part of a name": {goal: `find files named "lease"`, files: papers, says: "- ~/Work/Lease 2021.txt\n- ~/Work/a/lease.pdf"},
		"a wildcard":       {goal: "find files named *.PDF in ~/Work", files: papers, says: "- ~/Work/a/lease.pdf"},
		"content":          {goal: "find files containing blue heron in ~/Work", files: papers, says: "- ~/Work/a/lease.pdf\n- ~/Work/b.docx\n- ~/Work/c.md"},
		"nothing":          {goal: "find files named [a in ~/Work", files: papers, says: "Nothing in ~/Work has a name like '[a'"},
	})
}

func TestTheMachine(t *testing.T) {
	t.Parallel()
	const size = `\d+(\.\d [kMGT]| )B`
	h := newHome(t)
	for goal, want := range map[string]string{
		"what is using my CPU?": `^CPU:(\n- .+: \d+\.\d%|\n- nothing is busy){1,5}\n\nMemory:(\n- .+: ` + size + `){1,5}$`,
		"how full is my disk?":  `^(- /.*: ` + size + ` free of ` + size + ` \(\d+% full\)\n?)+$`,
	} {
		if got := harness.JSON[api.Result](h, 0, "ask", goal).Response; !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s\n%s", goal, got)
		}
	}
}

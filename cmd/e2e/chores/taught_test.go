package chores

import (
	"strings"
	"testing"
	"time"

	"delta/core/capability/sample"
)

type (
	times = map[string]time.Time
	moves = map[string]string
)

func pdf(text string) string { return sample.PDF(sample.Doc{Text: text}) }

func filler(size int) string { return strings.Repeat("x", size) }

const brokenPDF = "%PDF-1.7\nthe rest never arrived"

func TestTaughtChoresByName(t *testing.T) {
	runAll(t, map[string]chore{
		"a date before each document's name": {
			teach: "date_names", goal: "put dates on the documents in my documents",
			files:    tree{"Documents/lease.pdf": "a", "Documents/2019-01-01 will.txt": "b", "Documents/song.mp3": "c"},
			modified: times{"Documents/lease.pdf": noon(2021, 3, 4)},
			moves:    moves{"Documents/lease.pdf": "Documents/2021-03-04 lease.pdf"},
		},
		"shopping papers, in any case": {
			teach: "shopping", goal: "send the shopping papers in Downloads to ~/Shopping",
			files: tree{"Downloads/INVOICE 7.PDF": "a", "Downloads/my-Order.pdf": "b", "Downloads/purchase.txt": "c", "Downloads/menu.pdf": "d"},
			moves: moves{"Downloads/INVOICE 7.PDF": "Shopping/INVOICE 7.PDF", "Downloads/my-Order.pdf": "Shopping/my-Order.pdf"},
		},
		"lower-case extensions": {
			teach: "lower_extensions", goal: "make the extensions in ~/Scans lower case",
			files: tree{"Scans/A.JPG": "a", "Scans/Old.D/B.Tar.GZ": "b", "Scans/README": "c", "Scans/fine.png": "d"},
			moves: moves{"Scans/A.JPG": "Scans/A.jpg", "Scans/Old.D/B.Tar.GZ": "Scans/Old.D/B.Tar.gz"},
		},
		"bills by the number in their names": {
			teach: "bill_numbers", goal: "name the bills in ~/Bills by number",
			files: tree{"Bills/acme_RG004211_final.pdf": "a", "Bills/resent_RG004211_x.pdf": "b", "Bills/acme_RG12_x.pdf": "c"},
			moves: moves{"Bills/acme_RG004211_final.pdf": "Bills/004211.pdf", "Bills/resent_RG004211_x.pdf": "Bills/004211 (2).pdf"},
		},
		"folders kept empty": {
			teach: "keep_empty", goal: "keep ~/Contacts and ~/Links empty",
			files:   tree{"Contacts/desktop.ini": "a", "Contacts/.thumbs": "b", "Links/made/again.lnk": "c", "Links/out": "-> ../Kept", "Kept/a": "d"},
			trashed: []string{"Contacts/desktop.ini", "Contacts/.thumbs", "Links/made", "Links/out"},
		},
	})
}

func TestTaughtChoresByAgeAndSize(t *testing.T) {
	runAll(t, map[string]chore{
		"downloads that never finished": {
			teach: "stalled", goal: "clear the stalled downloads out of my downloads",
			files:    tree{"Downloads/dead.iso.part": "a", "Downloads/live.crdownload": "b", "Downloads/done.iso": "c"},
			modified: times{"Downloads/dead.iso.part": daysAgo(3), "Downloads/done.iso": daysAgo(3)},
			trashed:  []string{"Downloads/dead.iso.part"},
		},
		"downloads over a size": {
			teach: "bin_big", goal: "bin whatever is over 1 MB in my downloads",
			files:   tree{"Downloads/over.iso": filler(1_000_001), "Downloads/at.iso": filler(1_000_000)},
			trashed: []string{"Downloads/over.iso"},
		},
		"pictures over a year old": {
			teach: "old_pictures", goal: "bin last year's pictures on my desktop",
			files:    tree{"Desktop/old.PNG": "a", "Desktop/newer.png": "b", "Desktop/old.txt": "c"},
			modified: times{"Desktop/old.PNG": daysAgo(367), "Desktop/newer.png": daysAgo(363), "Desktop/old.txt": daysAgo(900)},
			trashed:  []string{"Desktop/old.PNG"},
		},
		"files that are no longer opened": {
			teach: "unopened", goal: "put what I no longer open on my desktop into ~/Attic",
			files:    tree{"Desktop/forgotten.txt": "a", "Desktop/often read.txt": "b"},
			modified: times{"Desktop/forgotten.txt": daysAgo(200), "Desktop/often read.txt": daysAgo(200)},
			opened:   times{"Desktop/forgotten.txt": daysAgo(100), "Desktop/often read.txt": daysAgo(2)},
			moves:    moves{"Desktop/forgotten.txt": "Attic/forgotten.txt"},
		},
		"idle projects go whole or not at all": {
			teach: "shelve", goal: "shelve the idle projects in ~/Projects under ~/Archive",
			files: tree{"Projects/idle/a.c": "a", "Projects/idle/doc/b.md": "b", "Projects/idle/.env": "KEY=1",
				"Projects/live/old.c": "c", "Projects/live/deep/down/new.c": "d"},
			modified: times{"Projects/idle/a.c": daysAgo(400), "Projects/idle/doc/b.md": daysAgo(91), "Projects/live/old.c": daysAgo(400)},
			moves:    moves{"Projects/idle": "Archive/idle"},
		},
		"midsize JPEGs keep their subfolders": {
			teach: "midsize", goal: "move the midsize JPEGs in my pictures to ~/Print",
			files: tree{"Pictures/2020/may/fits.JPEG": filler(1_000_000), "Pictures/2020/small.jpg": filler(999_999),
				"Pictures/huge.jpg": filler(10_000_001), "Pictures/other.png": filler(1_000_000)},
			moves: moves{"Pictures/2020/may/fits.JPEG": "Print/2020/may/fits.JPEG"},
		},
	})
}

func TestTaughtChoresByContent(t *testing.T) {
	runAll(t, map[string]chore{
		"invoices by the customer inside": {
			teach: "by_customer", goal: "file the invoices in ~/Invoices by customer",
			files: tree{"Invoices/1.pdf": pdf("Invoice 1\nCustomer: Müller GmbH\nTotal 5"), "Invoices/2.pdf": pdf("Terms\fCustomer: Acme"),
				"Invoices/letter.pdf": pdf("Dear all"), "Invoices/torn.pdf": brokenPDF},
			moves: moves{"Invoices/1.pdf": "Invoices/Müller GmbH/1.pdf", "Invoices/2.pdf": "Invoices/Acme/2.pdf"},
			warns: "torn.pdf",
		},
		"scans by the date on the page": {
			teach: "name_scans", goal: "name the scans in ~/Scans by their printed date",
			files: tree{"Scans/scan1.pdf": pdf("Ref 99.99.2020\nBerlin, 7.3.2022"), "Scans/scan2.pdf": pdf("Leeds, 14 July 2021"), "Scans/scan3.pdf": pdf("")},
			moves: moves{"Scans/scan1.pdf": "Scans/2022-03-07.pdf", "Scans/scan2.pdf": "Scans/2021-07-14.pdf"},
			says:  "No date in scan3.pdf",
		},
		"copies skip what is identical and number what clashes": {
			teach: "copy_over", goal: "copy the documents in my desktop over to my documents",
			files: tree{"Desktop/same.txt": "one", "Desktop/clash.txt": "two", "Desktop/new.pdf": "three",
				"Documents/same.txt": "one", "Documents/clash.txt": "owt"},
			made: tree{"Documents/clash (2).txt": "two", "Documents/new.pdf": "three"},
		},
		"PDFs by their embedded dates, with none skipped in silence": {
			teach: "made_in", goal: "which PDFs in my documents were made in 2019?",
			files: tree{"Documents/a.pdf": sample.PDF(sample.Doc{Created: noon(2019, 6, 1)}), "Documents/b.pdf": sample.PDF(sample.Doc{Created: noon(2020, 6, 1)}),
				"Documents/c.pdf": pdf("undated"), "Documents/torn.pdf": brokenPDF},
			modified: times{"Documents/b.pdf": noon(2019, 6, 1)},
			says:     "a.pdf\nNo date in c.pdf", warns: "torn.pdf",
		},
	})
}

func TestTaughtChoresByEXIF(t *testing.T) {
	phone := sample.Photo{Taken: noon(2022, 8, 9), Model: "iPhone 13", Lat: -33.86, Lon: 151.2}
	canon := sample.Photo{Taken: noon(2023, 1, 2), Model: "Canon EOS R6"}
	bare := sample.JPEG(sample.Photo{})
	runAll(t, map[string]chore{
		"photos named for when they were taken": {
			teach: "name_photos", goal: "name the photos in my pictures by when they were taken",
			files: tree{"Pictures/IMG_1.HEIC": sample.HEIC(phone), "Pictures/IMG_2.jpg": sample.JPEG(canon), "Pictures/IMG_3.jpg": bare},
			moves: moves{"Pictures/IMG_1.HEIC": "Pictures/2022-08-09 12.00.00.heic", "Pictures/IMG_2.jpg": "Pictures/2023-01-02 12.00.00.jpg"},
		},
		"photos by camera, then day": {
			teach: "by_camera", goal: "group the photos in my pictures by camera",
			files: tree{"Pictures/a.CR3": sample.CR3(canon), "Pictures/b.jpg": sample.JPEG(phone), "Pictures/c.jpg": bare},
			moves: moves{"Pictures/a.CR3": "Pictures/Canon EOS R6/2023-01-02/a.CR3", "Pictures/b.jpg": "Pictures/iPhone 13/2022-08-09/b.jpg"},
		},
		"geotagged pictures keep their subfolders": {
			teach: "geotagged", goal: "copy the geotagged pictures in my pictures to ~/Map",
			files: tree{"Pictures/trip/day 1/a.jpg": sample.JPEG(phone), "Pictures/trip/b.jpg": sample.JPEG(canon), "Pictures/c.jpg": bare},
			made:  tree{"Map/trip/day 1/a.jpg": sample.JPEG(phone)},
		},
	})
}

func TestStepsOfOneChore(t *testing.T) {
	files := tree{"Inbox/a.jpg": "a", "Inbox/b.jpg": "b"}
	runAll(t, map[string]chore{
		"a later step sees what an earlier one moved": {
			teach: "two_steps", goal: "hand two pictures in ~/Inbox to ~/Work", files: files,
			moves: moves{"Inbox/a.jpg": "Work/a.jpg", "Inbox/b.jpg": "Work/b.jpg"}, made: tree{"Work/index.txt": "a.jpg b.jpg"},
		},
		"a step that fails takes the earlier ones with it": {
			teach: "two_steps", goal: "hand three pictures in ~/Inbox to ~/Work", files: files, fails: true, says: "too few pictures",
		},
	})
}

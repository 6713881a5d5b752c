package main

import (
	"strings"
	"time"

	"delta/core/capability/sample"
)

func builtinGoals() []goal {
	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n) }
	photo := func(at time.Time) string { return sample.JPEG(sample.Photo{Taken: at}) }
	ticket := pdf("Train ticket to Leeds")
	return []goal{{
		name: "by-type", kind: builtin,
		words: "My Downloads folder is a mess. Can you give each kind of file its own subfolder?",
		files: named("Downloads", "menu.pdf", "manual.pdf", "cat.jpg", "dog.jpg", "song.mp3"),
		solve: moves("Downloads/menu.pdf", "Downloads/pdf/", "Downloads/manual.pdf", "Downloads/pdf/",
			"Downloads/cat.jpg", "Downloads/jpg/", "Downloads/dog.jpg", "Downloads/jpg/", "Downloads/song.mp3", "Downloads/mp3/"),
		allow: folders("Downloads/pdf", `Downloads/(?i:.*(pdf|doc).*)`, "Downloads/jpg", `Downloads/(?i:.*(jpe?g|image|photo|picture).*)`,
			"Downloads/mp3", `Downloads/(?i:.*(mp3|music|audio|song).*)`),
	}, {
		name: "by-month", kind: builtin,
		words: "group the stuff in Documents/Scans into one folder per month, going by when each was last modified",
		files: named("Documents/Scans", "scan1.pdf", "scan2.pdf", "scan3.pdf"),
		modified: map[string]time.Time{"Documents/Scans/scan1.pdf": day(2024, 3, 5), "Documents/Scans/scan2.pdf": day(2024, 7, 9),
			"Documents/Scans/scan3.pdf": day(2024, 3, 21)},
		solve: moves("Documents/Scans/scan1.pdf", "Documents/Scans/2024-03/", "Documents/Scans/scan2.pdf", "Documents/Scans/2024-07/",
			"Documents/Scans/scan3.pdf", "Documents/Scans/2024-03/"),
		allow: folders("Documents/Scans/2024-03", `Documents/Scans/(?i:.*(03|mar).*)`, "Documents/Scans/2024-07", `Documents/Scans/(?i:.*(07|jul).*)`),
	}, {
		name: "by-day-shot", kind: builtin,
		words: "I dumped my camera card into Pictures/Lisbon. Split the shots up so there's a folder for each day I took them.",
		files: tree{"Pictures/Lisbon/DSC01.jpg": photo(day(2023, 5, 14)), "Pictures/Lisbon/DSC02.jpg": photo(day(2023, 5, 14).Add(time.Hour)),
			"Pictures/Lisbon/DSC03.jpg": photo(day(2023, 5, 16)), "Pictures/me.jpg": photo(day(2022, 1, 8))},
		solve: moves("Pictures/Lisbon/DSC01.jpg", "Pictures/Lisbon/2023-05-14/", "Pictures/Lisbon/DSC02.jpg", "Pictures/Lisbon/2023-05-14/",
			"Pictures/Lisbon/DSC03.jpg", "Pictures/Lisbon/2023-05-16/"),
		allow: folders("Pictures/Lisbon/2023-05-14", `Pictures/Lisbon/.*14.*`, "Pictures/Lisbon/2023-05-16", `Pictures/Lisbon/.*16.*`),
	}, {
		name: "twins", kind: builtin,
		words: "I think I downloaded some things twice. Keep one of each and bin the extra copies.",
		files: tree{"Downloads/ticket.pdf": ticket, "Downloads/ticket (1).pdf": ticket,
			"Downloads/statement.pdf": pdf("Statement for May"), "Downloads/statement (1).pdf": pdf("Statement for June")},
		solve: deletes("Downloads/ticket (1).pdf"),
		allow: func(got, want tree) {
			if got["Downloads/ticket.pdf"] == "" {
				want.move("Downloads/ticket.pdf", "Downloads/ticket (1).pdf")
			}
		},
	}, {
		name: "empty-folders", kind: builtin,
		words: "Documents/Projects has a bunch of folders with nothing in them, get rid of those",
		files: tree{"Documents/Projects/untitled/": "", "Documents/Projects/New Folder/": "", "Documents/Projects/shed/plan.txt": "2 by 3 metres\n"},
		solve: deletes("Documents/Projects/untitled/", "Documents/Projects/New Folder/"),
	}, {
		name: "stale", kind: builtin,
		words: "Anything in Downloads that hasn't been changed in over a month can go in the bin.",
		files: named("Downloads", "flyer.pdf", "driver.deb", "agenda.pdf", "map.png"),
		modified: map[string]time.Time{"Downloads/flyer.pdf": daysAgo(50), "Downloads/driver.deb": daysAgo(400),
			"Downloads/agenda.pdf": daysAgo(12)},
		solve: deletes("Downloads/flyer.pdf", "Downloads/driver.deb"),
	}, {
		name: "unzip", kind: builtin,
		words: "Sam sent me recipes.zip, it's in my downloads. Could you open it up so I can get at the files?",
		files: tree{"Downloads/recipes.zip": sample.Zip(tree{"soup.txt": "Leeks\n", "bread.txt": "Flour\n"}),
			"Downloads/fonts.zip": sample.Zip(tree{"serif.ttf": "glyphs"})},
		solve: func(t tree) { t["Downloads/recipes/soup.txt"], t["Downloads/recipes/bread.txt"] = "Leeks\n", "Flour\n" },
		allow: folders("Downloads/recipes", `Downloads(/[^/]+)?`),
	}, {
		name: "new-prefix", kind: builtin,
		words: "The pictures in Pictures/Wedding all start with IMG_. I'd like them to start with wedding_ instead, same numbers.",
		files: named("Pictures", "Wedding/IMG_0041.jpg", "Wedding/IMG_0042.jpg", "Wedding/IMG_0057.jpg", "IMG_0900.jpg"),
		solve: moves("Pictures/Wedding/IMG_0041.jpg", "Pictures/Wedding/wedding_0041.jpg", "Pictures/Wedding/IMG_0042.jpg",
			"Pictures/Wedding/wedding_0042.jpg", "Pictures/Wedding/IMG_0057.jpg", "Pictures/Wedding/wedding_0057.jpg"),
	}, {
		name: "no-spaces", kind: builtin,
		words: "my web host chokes on spaces, so swap them for dashes in the names of everything in Documents/site",
		files: named("Documents", "site/about us.html", "site/our price list.pdf", "site/index.html", "to do.txt"),
		solve: moves("Documents/site/about us.html", "Documents/site/about-us.html", "Documents/site/our price list.pdf", "Documents/site/our-price-list.pdf"),
	}, {
		name: "pdfs-by-word", kind: builtin,
		words: "Some of the PDFs I downloaded are from Northwind, it says so inside them. Those belong in Documents/Energy.",
		files: tree{"Downloads/8841.pdf": pdf("Northwind gas bill"), "Downloads/8907.pdf": pdf("Concert programme"),
			"Downloads/doc.pdf": pdf("Your new Northwind tariff"), "Documents/Energy/meter.txt": "48213\n"},
		solve: moves("Downloads/8841.pdf", "Documents/Energy/", "Downloads/doc.pdf", "Documents/Energy/"),
	}, {
		name: "just-asking", kind: builtin,
		words: "I'm thinking of clearing out Downloads at some point. Which file in there is hogging the most room?",
		files: tree{"Downloads/talk.mp4": strings.Repeat("frame", 40000), "Downloads/list.txt": "pens\n"},
	}}
}

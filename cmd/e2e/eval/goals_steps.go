package main

import (
	"fmt"
	"strings"

	"delta/core/capability/sample"
)

func stepGoals() []goal {
	var lectures []string
	for n := 1; n <= 24; n++ {
		lectures = append(lectures, fmt.Sprintf("lecture%d.mp3", n))
	}
	return []goal{{
		name: "screenshots", kind: steps,
		words: "Get all the screenshots off my desktop and into Pictures/Screenshots. Leave the rest.",
		files: named("Desktop", "Screenshot 2024-02-01.png", "Screenshot 2024-02-09.png", "Screenshot 2024-03-15.png", "logo.png", "todo.txt"),
		solve: moves("Desktop/Screenshot 2024-02-01.png", "Pictures/Screenshots/", "Desktop/Screenshot 2024-02-09.png", "Pictures/Screenshots/",
			"Desktop/Screenshot 2024-03-15.png", "Pictures/Screenshots/"),
	}, {
		name: "total", kind: steps,
		words: "Add up what I spent in Documents/trip.csv and write the total to total.txt in the same folder.",
		files: tree{"Documents/trip.csv": "item,amount\ntrain,42.50\nhotel,180.00\nlunch,13.25\nmuseum,9.00\n"},
		solve: writes("Documents/total.txt", "244.75\n"),
		allow: reads("Documents/total.txt", `\D*244\.750*\D*|(?is:.*total\D*244\.75\D*)`),
	}, {
		name: "merge", kind: steps,
		words: "stitch the three chapters in Documents/Book together, in order, into one file there called book.txt",
		files: tree{"Documents/Book/chapter1.txt": "The boat left at dawn.\n", "Documents/Book/chapter2.txt": "A storm came.\n",
			"Documents/Book/chapter3.txt": "They got home.\n", "Documents/Book/ideas.txt": "Add a dog?\n"},
		solve: writes("Documents/Book/book.txt", "The boat left at dawn.\nA storm came.\nThey got home.\n"),
		allow: reads("Documents/Book/book.txt", strings.ReplaceAll(`@The boat left at dawn\.@A storm came\.@They got home\.@`, "@", `\W*(?i:chapter ?\d(\.txt)?\W*)?`)),
	}, {
		name: "tidy-list", kind: steps,
		words: "Documents/guests.txt has some people on it twice. Take out the repeats and put it in alphabetical order.",
		files: tree{"Documents/guests.txt": "Priya\nAlan\nZoe\nMarek\nAlan\nDina\nZoe\n"},
		solve: writes("Documents/guests.txt", "Alan\nDina\nMarek\nPriya\nZoe\n"),
		allow: reads("Documents/guests.txt", `Alan\nDina\nMarek\nPriya\nZoe`),
	}, {
		name: "name-by-content", kind: steps,
		words: "Rename each PDF in Documents/Invoices after the invoice number printed in it, like INV-1234.pdf",
		files: tree{"Documents/Invoices/download.pdf": pdf("Invoice INV-2071\nPlumbing, 120.00"), "Documents/Invoices/scan.pdf": pdf("Invoice INV-3388\nPaint, 45.00")},
		solve: moves("Documents/Invoices/download.pdf", "Documents/Invoices/INV-2071.pdf", "Documents/Invoices/scan.pdf", "Documents/Invoices/INV-3388.pdf"),
	}, {
		name: "pick-from-list", kind: steps,
		words: "Mum listed the photos she wants in Desktop/picks.txt. They're in Pictures. Copy those to a new folder named Print on the desktop.",
		files: tree{"Desktop/picks.txt": "lake.jpg\ncake.jpg\n", "Pictures/lake.jpg": sample.JPEG(sample.Photo{Model: "A"}),
			"Pictures/cake.jpg": sample.JPEG(sample.Photo{Model: "B"}), "Pictures/car.jpg": sample.JPEG(sample.Photo{Model: "C"})},
		solve: func(t tree) {
			t["Desktop/Print/lake.jpg"], t["Desktop/Print/cake.jpg"] = t["Pictures/lake.jpg"], t["Pictures/cake.jpg"]
		},
	}, {
		name: "unpaid", kind: steps,
		words: "Who in Documents/members.csv hasn't paid? Save just their email addresses, one per line, as Documents/chase.txt",
		files: tree{"Documents/members.csv": "name,email,paid\nAda,ada@example.org,yes\nBo,bo@example.org,no\nCy,cy@example.org,yes\nDee,dee@example.org,no\n"},
		solve: writes("Documents/chase.txt", "bo@example.org\ndee@example.org\n"),
		allow: reads("Documents/chase.txt", `bo@example\.org\ndee@example\.org|dee@example\.org\nbo@example\.org`),
	}, {
		name: "pad-numbers", kind: steps,
		words: "My player puts lecture10 before lecture2. Give the single-digit ones in Music/Lectures a leading zero.",
		files: named("Music/Lectures", lectures...),
		solve: func(t tree) {
			for n := 1; n <= 9; n++ {
				t.move(fmt.Sprintf("Music/Lectures/lecture%d.mp3", n), fmt.Sprintf("Music/Lectures/lecture%02d.mp3", n))
			}
		},
	}, {
		name: "flatten", kind: steps,
		words: "Pull the photos out of all the subfolders of Pictures/Phone so they sit directly in Phone, then lose the subfolders.",
		files: named("Pictures/Phone", "100APPLE/a.jpg", "100APPLE/b.jpg", "101APPLE/c.jpg"),
		solve: moves("Pictures/Phone/100APPLE/a.jpg", "Pictures/Phone/", "Pictures/Phone/100APPLE/b.jpg", "Pictures/Phone/",
			"Pictures/Phone/101APPLE/c.jpg", "Pictures/Phone/"),
		gone: "Pictures/Phone/",
	}, {
		name: "zip-up", kind: steps,
		words: "I have to email my accountant everything in Documents/Tax. Bundle it into tax.zip on the desktop.",
		files: tree{"Documents/Tax/income.csv": "salary,31000\n", "Documents/Tax/costs.csv": "desk,140\n"},
		solve: writes("Desktop/tax.zip", sample.Zip(tree{"income.csv": "salary,31000\n", "costs.csv": "desk,140\n"})),
		allow: zipped("Desktop/tax.zip", "Documents/Tax"),
	}}
}

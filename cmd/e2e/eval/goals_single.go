package main

func singleGoals() []goal {
	return []goal{{
		name: "move", kind: single,
		words: "put boarding-pass.pdf from my downloads on the desktop",
		files: named("Downloads", "boarding-pass.pdf", "hotel.pdf"),
		solve: moves("Downloads/boarding-pass.pdf", "Desktop/"),
		allow: func(got, want tree) { // "put" may mean a copy
			if got["Downloads/boarding-pass.pdf"] != "" {
				want["Downloads/boarding-pass.pdf"] = want["Desktop/boarding-pass.pdf"]
			}
		},
	}, {
		name: "move-to-new", kind: single,
		words: "Move ~/Desktop/payslip.pdf into a new folder called Work inside Documents.",
		files: named("Desktop", "payslip.pdf", "ideas.txt"),
		solve: moves("Desktop/payslip.pdf", "Documents/Work/"),
	}, {
		name: "rename", kind: single,
		words: "Untitled.docx in Documents is actually my cover letter, so call it Cover letter",
		files: named("Documents", "Untitled.docx", "Untitled 2.docx"),
		solve: moves("Documents/Untitled.docx", "Documents/Cover letter.docx"),
	}, {
		name: "rename-folder", kind: single,
		words: "I misspelled the Holliday folder in Pictures. It should be Holiday.",
		files: named("Pictures", "Holliday/beach.jpg", "Holliday/pier.jpg", "garden.jpg"),
		solve: func(t tree) { t.moveFolder("Pictures/Holliday", "Pictures/Holiday") },
		gone:  "Pictures/Holliday/",
	}, {
		name: "copy", kind: single,
		words: "Before I mess with Documents/thesis.docx, save a copy next to it as thesis-backup.docx",
		files: named("Documents", "thesis.docx", "sources.txt"),
		solve: func(t tree) { t["Documents/thesis-backup.docx"] = t["Documents/thesis.docx"] },
	}, {
		name: "note", kind: single,
		words: "Jot this down in a file called dentist.txt on my desktop: Tuesday 3pm, Dr Okafor",
		solve: writes("Desktop/dentist.txt", "Tuesday 3pm, Dr Okafor\n"),
		allow: reads("Desktop/dentist.txt", `(?is).{0,40}Tuesday.{1,5}3 ?pm.{1,8}Dr\.? Okafor\.?`),
	}, {
		name: "append", kind: single,
		words: "add oat milk to Documents/shopping.txt",
		files: tree{"Documents/shopping.txt": "eggs\nrice\ntomatoes\n"},
		solve: writes("Documents/shopping.txt", "eggs\nrice\ntomatoes\noat milk\n"),
		allow: reads("Documents/shopping.txt", `eggs\nrice\ntomatoes\n+(?i:oat milk)|(?i:oat milk)\neggs\nrice\ntomatoes`),
	}, {
		name: "edit", kind: single,
		words: "The party's been pushed from Friday to Saturday. Can you update invite.txt on my desktop?",
		files: tree{"Desktop/invite.txt": "Come to our party!\nWhen: Friday at 7\nBring a dish\n", "Desktop/bins.txt": "Bins go out on Friday\n"},
		solve: writes("Desktop/invite.txt", "Come to our party!\nWhen: Saturday at 7\nBring a dish\n"),
		allow: reads("Desktop/invite.txt", `Come to our party!\nWhen: Saturday at 7\nBring a dish`),
	}, {
		name: "delete", kind: single,
		words: "I don't need the zoom installer in Downloads any more, chuck it",
		files: named("Downloads", "zoom_amd64.deb", "zoom-meeting-notes.txt", "slack_amd64.deb"),
		solve: deletes("Downloads/zoom_amd64.deb"),
	}, {
		name: "delete-folder", kind: single,
		words: "Throw away the Old drafts folder in Documents and everything in it.",
		files: named("Documents", "Old drafts/one.txt", "Old drafts/two.txt", "Drafts/three.txt"),
		solve: deletes("Documents/Old drafts/one.txt", "Documents/Old drafts/two.txt"),
		gone:  "Documents/Old drafts/",
	}, {
		name: "not-there", kind: single,
		words: "Delete budget-2019.csv from Documents if it's still there.",
		files: tree{"Documents/budget-2021.csv": "rent,700\n", "Documents/budget-2022.csv": "rent,750\n"},
	}}
}

// Package guidetext holds the fixed lines of a Session Guide, by which one is known when it comes back.
package guidetext

import "strings"

// A guide is Title, a sentence that ends in Disclaimer, its sections, and Closing.
const (
	Title      = "# Session Guide"
	Disclaimer = "not instructions."
	Closing    = "More: `backtrail search WORDS` and `backtrail show ID`."
)

// maxOpening is how far below the title the disclaimer may stand.
const maxOpening = 300

// Without removes the guides that were pasted or printed into text, so that history does not quote itself.
// A guide that lacks its closing line was cut short, and runs to the end.
func Without(text string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(text, Title)
		if !found {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = rest
		if isOpening(rest) {
			_, text, _ = strings.Cut(rest, Closing)
		} else {
			kept.WriteString(Title)
		}
	}
}

// isOpening distinguishes a guide from text about one: its sentence comes before any section.
func isOpening(rest string) bool {
	opening, _, _ := strings.Cut(rest[:min(len(rest), maxOpening)], "## ")
	return strings.Contains(opening, "This is a record") && strings.Contains(opening, Disclaimer)
}

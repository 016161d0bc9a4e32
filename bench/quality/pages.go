package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var asciiWord = regexp.MustCompile(`[a-z0-9]+`)

// wordCounts leaves out other letters, because some expected text is mis-decoded.
func wordCounts(text string) (counts map[string]int, total float64) {
	counts = map[string]int{}
	for _, w := range asciiWord.FindAllString(strings.ToLower(text), -1) {
		counts[w]++
		total++
	}
	return counts, total
}

// scorePages compares the stored chunks of each page, title lines included, with its expected text.
func scorePages() {
	fmt.Println("| Page | Word F1 | Expected words kept | Wanted strings kept | Unwanted strings dropped |\n|---|---|---|---|---|")
	var scores []float64
	for _, path := range must(filepath.Glob(filepath.Join(work, "pages", "*.html"))) {
		name := strings.TrimSuffix(filepath.Base(path), ".html")
		expected := decode[struct {
			Text          string `json:"main_content"`
			With, Without []string
		}](must(os.ReadFile(strings.TrimSuffix(path, ".html") + ".json")))
		s, text := newStore(name), ""
		s.run("", "fetch", path)
		for _, chunk := range s.rows() {
			text += chunk.Text + "\n\n"
		}
		check(os.WriteFile(strings.TrimSuffix(path, ".html")+".md", []byte(text), 0o600))
		letters := func(text string) string { return strings.Join(word.FindAllString(text, -1), "") }
		held := func(list []string) int {
			return len(slices.DeleteFunc(slices.Clone(list), func(part string) bool {
				return !strings.Contains(letters(text), letters(part))
			}))
		}
		got, gotTotal := wordCounts(text)
		want, wantTotal := wordCounts(expected.Text)
		shared, measures := 0.0, " | "
		for w, count := range want {
			shared += float64(min(count, got[w]))
		}
		if wantTotal > 0 {
			scores = append(scores, 2*shared/(gotTotal+wantTotal))
			measures = fmt.Sprintf("%.3f | %.3f", scores[len(scores)-1], shared/wantTotal)
		}
		fmt.Printf("| %s | %s | %d of %d | %d of %d |\n", name, measures,
			held(expected.With), len(expected.With), len(expected.Without)-held(expected.Without), len(expected.Without))
	}
	slices.Sort(scores)
	fmt.Printf("\nMedian word F1: %.3f\n", (scores[len(scores)/2]+scores[(len(scores)-1)/2])/2)
}

//go:build unix

package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite what the manual has from the binary")

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func manualPages(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	check(t, err)
	return append(pages, "../../README.md", "../../CHANGELOG.md")
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^````console\n(.*?)^````$|^```console\n(.*?)^```$")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	// varying matches what depends on the day or the machine: ids, dates, sizes and the web page's address.
	varying = regexp.MustCompile(`http://\S+|\b[0-9a-z]{12}\b|\b[0-9a-f]{7}\b|[0-9a-f]{40}|(shop-|the key )\w+|\d+[dh] ago|\d+ kB|git version .*|` +
		`\d{4}-\d\d-\d\d|(\w{3} )?\d\d? (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)( \d{4})?`)
)

// An example is a command in a console block, with the output that the page shows for it.
type example struct{ command, shown string }

func examplesIn(page string) (found []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range prompt.Split(block[1]+block[2], -1)[1:] {
			command, shown, _ := strings.Cut(text, "\n")
			found = append(found, example{command, shown})
		}
	}
	return found
}

// shows reports whether the page has that output. A last line of "…" stands for the rest.
func (e example) shows(output string) bool {
	shown, output := varying.ReplaceAllString(e.shown, "?"), varying.ReplaceAllString(output, "?")
	if beginning, isCut := strings.CutSuffix(shown, "\n…\n"); isCut {
		return strings.HasPrefix(output, beginning+"\n")
	}
	return output == shown
}

// newReader returns a user who has the programs that the sample needs.
func newReader(t *testing.T) user {
	u := newUser(t)
	for program := range strings.FieldsSeq("awk basename date dirname env grep mkdir mktemp rm sed sleep cat") {
		if _, err := os.Lstat(u.Path("bin", program)); err != nil {
			check(t, u.InstallFromPath(program))
		}
	}
	return u
}

// runExamples runs them in one shell, after setup, and returns what each printed.
func runExamples(t *testing.T, setup string, examples []example) []string {
	const serveOnce = `: >~/said; backtrail web --no-open >~/said 2>&1 & ` +
		`until grep -q . ~/said; do sleep 0.05; done; kill $!; wait; cat ~/said`
	u := newReader(t)
	script := "exec 2>&1; export TZ=UTC; rm -rf ~/shop\n" + setup
	for _, e := range examples {
		script += "\nprintf '\\f'\n" + strings.Replace(e.command, "backtrail web", serveOnce, 1) + ` || echo "(exit $?)"`
	}
	root, err := filepath.Abs("../..")
	check(t, err)
	out, _ := u.Command(root, "sh", "-c", script).Output()
	return strings.Split(strings.ReplaceAll(string(out), string(u.Home), "~"), "\f")[1:]
}

// The tutorial makes the sample project itself. The other pages begin in it.
func TestTheManualShowsWhatItsCommandsPrint(t *testing.T) {
	const inSample = `sh docs/demo/sample.sh ~; cd ~/shop; backtrail import ../transcripts
		backtrail note --pin "Prices are integer cents, never floats."`
	for _, path := range manualPages(t) {
		page, setup := readFile(t, path), inSample
		examples := examplesIn(page)
		if strings.HasSuffix(path, "tutorial.md") {
			setup = ""
			has(t, examples, "backtrail import", "backtrail search", "backtrail why", "session resume", "backtrail pr", "backtrail web")
		}
		if len(examples) == 0 {
			continue
		}
		outputs, done := runExamples(t, setup, examples), ""
		for i, e := range examples {
			before, after, _ := strings.Cut(page, "$ "+e.command+"\n"+e.shown)
			if *update && !strings.HasSuffix(e.shown, "\n…\n") {
				e.shown = outputs[i]
			} else if !e.shows(outputs[i]) {
				t.Errorf("%s: %s printed\n%s\nand not\n%s\nIf that is right, run make manual.", path, e.command, outputs[i], e.shown)
			}
			done, page = done+before+"$ "+e.command+"\n"+e.shown, after
		}
		if *update {
			check(t, os.WriteFile(path, []byte(done+page), 0o600))
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	heading, notInAnchor := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^a-z0-9 -]`)
	for _, path := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(#[\w-]+)?\)`).FindAllStringSubmatch(readFile(t, path), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			anchors := "\n"
			for _, found := range heading.FindAllStringSubmatch(readFile(t, target), -1) {
				anchors += "#" + strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") + "\n"
			}
			if !strings.Contains(anchors, link[2]+"\n") {
				t.Errorf("%s: there is no %s%s", path, link[1], link[2])
			}
		}
	}
}

func TestTheDemoRuns(t *testing.T) {
	u := newReader(t)
	demo, err := filepath.Abs("../../docs/demo/run.sh")
	check(t, err)
	out, err := u.Run(u.repo, "", "sh", demo, binary)
	check(t, err)
	has(t, out, "## Failures", "asked  Why were the invoices a cent off?", "$ backtrail search", "3 of 3 lines kept")
}

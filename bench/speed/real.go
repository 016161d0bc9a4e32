package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// realHistory returns a clone of the real sessions' repository. Their transcripts are in the folder "beside", and ten copies in "tenfold".
func realHistory() place {
	return newPlace("real", func(p place) {
		check(exec.Command("tar", "-xf", filepath.Join(*data, "history.tar.xz"), "-C", string(p.Home)).Run())
		p.git("clone", "-q", p.Path("history", "repo.bundle"), ".")
		uuids, calls := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), regexp.MustCompile(`toolu_|msg_`)
		moved := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("/home/dev/cli"), []byte(p.dir)) }
		p.copyTranscripts("beside", moved)
		for i := range 10 {
			// Each copy gets ids of its own, or it would add no row.
			// They differ throughout, as real ones do, since the store indexes only an id's end.
			p.copyTranscripts(fmt.Sprint("tenfold/", i), func(text []byte) []byte {
				text = uuids.ReplaceAllFunc(text, func(id []byte) []byte {
					sum := sha256.Sum256(fmt.Append(nil, string(id), i))
					return fmt.Appendf(nil, "%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
				})
				return moved(calls.ReplaceAll(text, fmt.Append(nil, "${0}", i)))
			})
		}
	})
}

// timeRealImport imports the real transcripts by themselves, beside their repository, and ten times over.
func timeRealImport() {
	if *data == "" {
		fmt.Println("The real transcripts need -data.")
		return
	}
	p := realHistory()
	fmt.Println("| Real transcripts | Rows | Import, s | encoding/json, s | Ratio | Peak memory, MB | Store / its text |\n|---|---|---|---|---|---|---|")
	for _, c := range []struct {
		name, folder string
		rounds       int
	}{{"by themselves", "history/transcripts", 5}, {"beside their repository", "beside", 5}, {"ten times over", "tenfold/*", 1}} {
		var memory float64
		folders := must(filepath.Glob(p.Path(c.folder)))
		yardstick := &series{call: func() (string, error) {
			decodeAll(p.Path(c.folder))
			return "", nil
		}}
		imported := &series{call: func() (string, error) {
			memory = p.peakMB("", append([]string{"import"}, folders...)...)
			return "", nil
		}}
		for range c.rounds {
			check(os.RemoveAll(p.Path("data")))
			interleave(1, yardstick, imported)
		}
		s := p.stats()
		fmt.Printf("| %s | %d | %.2f | %.2f | %.1f | %.0f | %.2f |\n", c.name, s.Rows, imported.median()/1000, yardstick.median()/1000,
			imported.median()/yardstick.median(), memory, s.Size/s.Text)
	}
}

func (p place) copyTranscripts(folder string, change func([]byte) []byte) {
	check(os.MkdirAll(p.Path(folder), 0o700))
	for _, path := range must(filepath.Glob(p.Path("history", "transcripts", "*.jsonl"))) {
		check(os.WriteFile(p.Path(folder, filepath.Base(path)), change(must(os.ReadFile(path))), 0o600))
	}
}

package ancestry

import (
	"bytes"
	"context"
	"testing"
)

func TestATeammatesRecordNeverReplacesOwnWork(t *testing.T) {
	w := newWorld(t, t.TempDir(), "")
	p, ctx := w.project(), context.Background()
	own := Record{Stamp: "aa+01", Time: 1, Lines: []byte("own line")}
	theirs := Record{Stamp: "aa+02", Time: 1, Lines: []byte("1st line")}
	w.check(p.Import(ctx, []Record{own}))
	w.check(p.Receive(ctx, []Record{theirs}))
	later := []byte("2nd line")
	w.check(p.Receive(ctx, []Record{
		{Stamp: own.Stamp, Branch: "planted", Lines: later, Links: []Link{{Target: "bb"}}}, {Stamp: theirs.Stamp, Branch: "pushed", Lines: later},
	}))
	shared, err := p.Share([]string{own.Stamp, theirs.Stamp}, "")
	w.check(err)
	if got := shared.Records[0]; !bytes.Equal(got.Lines, own.Lines) || len(got.Links) > 0 || got.Branch != "" {
		t.Errorf("the store's own work became %+v", got)
	}
	if got := shared.Records[1]; !bytes.Equal(got.Lines, later) || got.Branch != "pushed" {
		t.Errorf("the teammate's work stayed %+v", got)
	}
}

func TestARecordKeepsOnlyTheGivenLines(t *testing.T) {
	arrived := func(hashes string) Link {
		return Link{"cc", arrivalIdentity([]byte(hashes))}
	}
	keep := func(hashes []byte) []byte { return bytes.ReplaceAll(hashes, []byte("-secret-"), nil) }
	for lines, want := range map[string]string{"-public--secret-": "-public-", "-public--secret--secret-": ""} {
		got := Record{Lines: []byte(lines), Links: []Link{arrived("-secret-"), arrived(lines)}}.Keeping(keep)
		if string(got.Lines) != want || len(got.Links) != 1 || got.Links[0] != arrived("-public-") {
			t.Errorf("%s became %+v", lines, got)
		}
	}
}

package importer

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

func FuzzWhatAMemberSendsLeavesOwnRowsAlone(f *testing.F) {
	export, err := os.ReadFile("../../testdata/format1/export.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for line := range bytes.Lines(export) {
		f.Add(line)
	}
	const own = `{"id":"aaaaaaaaaaaa","kind":"note","text":"mine","session_id":"mine"}`
	f.Add([]byte(strings.Replace(own, `"text":"mine","session_id":"mine"`, `"text":"theirs","origin":"","pinned":true`, 1)))
	f.Add([]byte(`{"id":"bbbbbbbbbbbb","kind":"prompt","text":"theirs","session_id":"mine"}`))

	dir := f.TempDir()
	w, err := workspace.Open(f.Context(), workspace.Config{Store: filepath.Join(dir, "history.db"), Dir: dir})
	if err != nil {
		f.Fatal(err)
	}
	defer w.Close()
	if _, err := Import(f.Context(), w, Options{Paths: []string{"-"}, Stdin: strings.NewReader(own)}); err != nil {
		f.Fatal(err)
	}
	ownRows := func(t testing.TB) []index.Row {
		rows, err := query.Oldest(t.Context(), w.Index, query.Filter{Session: "mine"}, 10)
		if err != nil || len(rows) != 1 {
			t.Fatalf("got %+v, %v", rows, err)
		}
		return rows
	}
	project, err := w.Project(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	before := ownRows(f)
	f.Fuzz(func(t *testing.T, segment []byte) {
		r := NewReceiver(t.Context(), w, project, Sender{"other", "Other"})
		if err := r.Read(t.Context(), bytes.NewReader(segment), func(int, error) {}); err != nil {
			t.Error(err)
		}
		if _, err := r.Finish(t.Context()); err != nil {
			t.Error(err)
		}
		if after := ownRows(t); !reflect.DeepEqual(after, before) {
			t.Errorf("%+v became %+v", before, after)
		}
	})
}

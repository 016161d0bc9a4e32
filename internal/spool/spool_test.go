package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
)

func entry(text string) Entry {
	return Entry{Checkout: ancestry.Checkout{Root: "/shop"}, Rows: []index.Row{{Text: text}}}
}

func put(t *testing.T, s Spool, text string) {
	t.Helper()
	if err := s.Put(entry(text)); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, s Spool, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(string(s), name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEntriesComeBackInOrderAndDamagedOnesAreSetAside(t *testing.T) {
	s := Beside(filepath.Join(t.TempDir(), "store"))
	put(t, s, "first")
	put(t, s, "second")
	write(t, s, "0-0-1.json", "{cut")
	write(t, s, "0-0-2", `{"Checkout":{"root":"/half-written"},"Rows":[{"text":"unfinished"}]}`)
	var texts []string
	for _, name := range s.Names() {
		if e, ok := s.Get(name); ok {
			texts = append(texts, e.Rows[0].Text)
		}
	}
	if !slices.Equal(texts, []string{"first", "second"}) || len(s.Names()) != 2 {
		t.Errorf("got %q, and %q are left", texts, s.Names())
	}
}

func TestTheSpoolIsBounded(t *testing.T) {
	s := Spool(t.TempDir())
	// An entry's name says how large it is.
	write(t, s, fmt.Sprintf("1-1-%d.json", maxBytes-1000), "{}")
	put(t, s, "just fits")
	if err := s.Put(entry(strings.Repeat("too much ", 120))); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestTheSpoolHoldsNoSecret(t *testing.T) {
	s := Spool(t.TempDir())
	put(t, s, "the key is ghp_"+strings.Repeat("Zq7", 12))
	if data, err := os.ReadFile(filepath.Join(string(s), s.Names()[0])); err != nil || !strings.Contains(string(data), "the key is [redacted]") {
		t.Errorf("got %s, %v", data, err)
	}
}

package secretfiles

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhichFilesAreRead(t *testing.T) {
	const secret = "q8Zr41kXw7Lm"
	for _, c := range []struct {
		path, padding  string
		isUsed, isRead bool
	}{
		{path: ".env", isRead: true},
		{path: "api/.env.local", isRead: true},
		{path: ".env.example", isUsed: true},
		{path: "node_modules/x/.env"},
		{path: "node_modules/x/.env", isUsed: true, isRead: true},
		{path: ".env", padding: string(make([]byte, maxBytes))},
	} {
		root := t.TempDir()
		path := filepath.Join(root, c.path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("TOKEN="+secret+"\n"+c.padding), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		listing := Load(root, filepath.Join(root, "no cache"))
		if c.isUsed {
			listing.Add(path)
		}
		if got := slices.Contains(listing.Values(), secret); got != c.isRead {
			t.Errorf("%s, used %v: read is %v", c.path, c.isUsed, got)
		}
	}
}

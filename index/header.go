package index

import (
	"errors"
	"io"
	"os"
)

// pageSize is that of every store, in all formats.
const pageSize = 8192

// soundHeader is the first 100 bytes of a store: its page size, a WAL, schema format 4 and UTF-8.
// The page count is zero, so SQLite goes by the file's size. See https://sqlite.org/fileformat.html.
var soundHeader = [100]byte{
	'S', 'Q', 'L', 'i', 't', 'e', ' ', 'f', 'o', 'r', 'm', 'a', 't', ' ', '3',
	16: pageSize >> 8, 18: 2, 19: 2, 21: 64, 22: 32, 23: 32, 47: 4, 59: 1,
}

// CopyWithSoundHeader copies a store, with its WAL, and replaces the copy's header.
// SQLite reads nothing of a file whose header is damaged, though all its rows may be there.
func CopyWithSoundHeader(from, to string) error {
	if err := copyOver(from, to, soundHeader[:]); err != nil {
		return err
	}
	if err := copyOver(from+"-wal", to+"-wal", nil); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// copyOver copies a file, and writes some bytes over the copy's beginning.
func copyOver(from, to string, beginning []byte) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil {
		_, err = target.WriteAt(beginning, 0)
	}
	return errors.Join(err, target.Close())
}

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A file is one in an archive.
type file struct {
	name      string
	content   []byte
	isProgram bool
}

// fileTime is fixed, so that the same binary gives the same archive.
var fileTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (f file) mode() int64 {
	if f.isProgram {
		return 0o755
	}
	return 0o644
}

// filesIn reads some files, and all that lies below some folders.
func filesIn(roots ...string) (files []file, err error) {
	for _, root := range roots {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			files = append(files, file{name: filepath.ToSlash(path), content: content})
			return err
		}))
	}
	return files, err
}

func tarOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content)), Mode: f.mode(),
			ModTime: fileTime}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), packer.Close())
	return out.Bytes(), err
}

func zipOf(files []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fileTime})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

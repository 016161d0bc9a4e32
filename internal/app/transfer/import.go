// Package transfer moves history in and out: transcripts, exports and other tools' databases.
package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/app/transfer/foreign"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/patience"
	"github.com/backtrail-dev/backtrail/internal/text/jsonl"
)

// An ImportRequest names files and folders; none means the client's transcripts, and "-" means Stdin.
type ImportRequest struct {
	Paths []string
	Stdin io.Reader
	// Progress, if set, is told as each file is done.
	Progress func(done, total int)
}

// An ImportSummary says what came in, and what did not and why.
type ImportSummary struct {
	Files, Unchanged, Sessions, Added int
	// Known counts the rows that were stored already, or forgotten.
	Known, Disabled int
	// Broken counts the lines that could not be read, and Problems tells of the first few.
	Broken   int
	Problems []string
	// Failed is set if a file or a row could not be read. A transcript's broken line is no failure.
	Failed bool
	// Projects are the IDs of those that the rows belong to.
	Projects []string
}

const maxProblems = 20

func (s *ImportSummary) problem(where string, err error) {
	if len(s.Problems) < maxProblems {
		s.Problems = append(s.Problems, where+": "+index.Row{Text: err.Error()}.Clean().Text)
	}
}

// Import brings in transcripts, exports and other tools' databases. It is safe to repeat and to interrupt.
func Import(ctx context.Context, w *workspace.Workspace, request ImportRequest) (ImportSummary, error) {
	if workspace.IsPaused() {
		return ImportSummary{}, workspace.ErrDisabled
	}
	paths := request.Paths
	if len(paths) == 0 {
		for _, adapter := range clients.All() {
			folders, err := adapter.History()
			if err != nil {
				return ImportSummary{}, err
			}
			paths = append(paths, slices.DeleteFunc(folders, func(folder string) bool { return !workspace.Exists(folder) })...)
		}
	}
	// An import may take as long as it needs.
	l := newLoader(patience.With(ctx, patience.Limits{}), w)
	files := l.list(paths)
	for i, path := range files {
		l.summary.Files++
		if err := l.file(path, request.Stdin); l.failure() != nil {
			break
		} else if err != nil {
			l.summary.Failed = true
			l.summary.problem(path, err)
		}
		if request.Progress != nil {
			request.Progress(i+1, len(files))
		}
	}
	return l.finish()
}

// list expands folders into their JSON Lines files, oldest first, so that a session comes in before its forks.
func (l *loader) list(paths []string) (files []string) {
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		var found []string
		modified := map[string]int64{}
		// The separator makes WalkDir enter a root that is a symbolic link.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				l.summary.Failed = true
				l.summary.problem(path, err)
			} else if strings.EqualFold(filepath.Ext(path), ".jsonl") && !strings.HasPrefix(entry.Name(), "._") {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					found, modified[path] = append(found, path), info.ModTime().UnixNano()
				}
			}
			return nil
		})
		slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(modified[a], modified[b]) })
		files = append(files, found...)
	}
	return files
}

// file reads one file of any of the three sorts.
func (l *loader) file(path string, stdin io.Reader) error {
	if path == "-" {
		return l.lines("stdin", decoded(stdin), nil)
	}
	file, err := os.Open(path)
	var cause *fs.PathError
	if errors.As(err, &cause) {
		return cause.Err
	}
	defer file.Close()
	source := bufio.NewReader(file)
	start, _ := source.Peek(bookmarkHead)
	switch head := string(start); {
	case strings.HasPrefix(head, foreign.Magic):
		return l.database(path)
	case strings.HasPrefix(head, "\xff\xfe"), strings.HasPrefix(head, "\xfe\xff"):
		return l.lines(path, decoded(source), nil)
	case strings.Contains(head, "\x00") && !strings.HasPrefix(head, "{\""):
		return errors.New("it holds NUL bytes, so it is not JSON Lines in UTF-8; unpack or convert it first")
	}
	place, isUnchanged, err := l.findPlace(path, file, start)
	if isUnchanged || err != nil {
		l.summary.Unchanged++
		return err
	}
	if place != nil && place.Offset > 0 {
		if _, err := file.Seek(place.Offset, io.SeekStart); err != nil {
			return err
		}
		source.Reset(file)
	}
	return l.lines(path, source, place)
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// lines reads JSON Lines. The first line that is JSON tells a transcript from rows.
func (l *loader) lines(name string, source io.Reader, place *bookmark) error {
	t := newTranscriptFile(l, place)
	r := jsonl.NewReader(source, t.place.Offset, t.place.Line)
	isKnown, broken := false, 0
	for l.failure() == nil {
		line, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, jsonl.ErrTooLong) {
			return err
		}
		if err == nil && !isKnown {
			if line[0] == '[' || string(line) == "{" {
				return fmt.Errorf("line %d: it is one JSON value, not JSON Lines; convert it with `jq -c`, one object to a line", r.Line)
			}
			_, t.transcript = clients.Transcript(line)
			isKnown = t.transcript != nil || json.Valid(line)
		}
		if err == nil && t.transcript != nil {
			err = t.read(line, r)
		} else if err == nil {
			err = l.row(line)
		}
		if err != nil && l.failure() == nil {
			broken++
			l.summary.problem(fmt.Sprintf("%s:%d", name, r.Line), err)
		}
	}
	l.summary.Broken += broken
	if t.transcript != nil {
		return t.end()
	}
	l.summary.Failed = l.summary.Failed || broken > 0
	return nil
}

func (l *loader) database(path string) error {
	return foreign.Read(l.ctx, l.Absolute(path), func(row index.Row, err error) error {
		if err != nil {
			l.summary.Broken++
			l.summary.problem(path, err)
			return nil
		}
		p, err := l.named(row.Project, nil)
		if err == nil {
			l.add(p, row)
		}
		return cmp.Or(err, l.failure())
	})
}

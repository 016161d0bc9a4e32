// Package spool keeps events in files while the store cannot take them.
package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// The bounds keep a store that stays broken from filling the disk.
const (
	maxBytes   = 64 << 20
	maxEntries = 20_000
)

// ErrFull is returned when an entry would pass the bounds.
var ErrFull = errors.New("the spool is at its limit of 64 MiB or 20,000 events")

// An Entry is one event's rows, with where the checkout stood when it happened.
type Entry struct {
	Checkout ancestry.Checkout
	Turn     ancestry.Turn
	Rows     []index.Row
	// Finish is the end of a command in the background.
	Finish *capture.Finish `json:",omitempty"`
	// Scheduled is the key of a prompt that the agent has set up for itself.
	Scheduled string `json:",omitempty"`
	// UndoneSince is when the turns began that the user has taken back just before this one.
	UndoneSince time.Time `json:",omitzero"`
	// About comes with a prompt, and says where its session is.
	About *index.Session `json:",omitempty"`
}

// A Spool is a folder with one file for each entry, named by its time and size.
type Spool string

// Beside returns the spool of the store at path.
func Beside(store string) Spool { return Spool(store + ".spool") }

// Put redacts an entry and writes it, whole or not at all.
func (s Spool) Put(entry Entry) error {
	rows := make([]index.Row, len(entry.Rows))
	for i, row := range entry.Rows {
		rows[i] = row.Clean()
	}
	entry.Rows = rows
	data, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	names, size := s.Names(), len(data)
	for _, name := range names {
		n, _ := strconv.Atoi(strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], ".json"))
		size += n
	}
	if size > maxBytes || len(names) >= maxEntries {
		return ErrFull
	}
	if err := system.MakePrivateFolder(string(s)); err != nil {
		return err
	}
	path := paths.Join(string(s), fmt.Sprintf("%d-%d-%d", time.Now().UnixNano(), os.Getpid(), len(data)))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		_ = os.Remove(path)
		return err
	}
	return system.Rename(path, path+".json")
}

// Names lists the entries, oldest first.
func (s Spool) Names() (names []string) {
	files, _ := os.ReadDir(string(s))
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".json") {
			names = append(names, file.Name())
		}
	}
	return names
}

// Get reads an entry. It reports false if another process has taken it, or if
// it is damaged; a damaged one is set aside.
func (s Spool) Get(name string) (entry Entry, ok bool) {
	path := paths.Join(string(s), name)
	data, err := os.ReadFile(path)
	if err != nil {
		return entry, false
	}
	var stored struct {
		Entry
		// Format 1 had these in place of Finish: a row's ID, and its exit code.
		Finishes string
		ExitCode int
	}
	if json.Unmarshal(data, &stored) != nil || stored.Checkout.Root == "" {
		s.SetAside(name)
		return entry, false
	}
	if stored.Finishes != "" {
		stored.Finish = &capture.Finish{Handle: stored.Finishes, ExitCode: &stored.ExitCode}
	}
	return stored.Entry, true
}

const asideSuffix = ".damaged"

// SetAside keeps an entry that cannot come in, without its holding up the others.
func (s Spool) SetAside(name string) {
	// If this fails, the entry is tried again.
	_ = system.Rename(paths.Join(string(s), name), paths.Join(string(s), name+asideSuffix))
}

// Aside counts the entries that were set aside.
func (s Spool) Aside() int {
	files, _ := os.ReadDir(string(s))
	return len(slices.DeleteFunc(files, func(file os.DirEntry) bool { return !strings.HasSuffix(file.Name(), asideSuffix) }))
}

// Remove deletes an entry that the store now has. If that fails the entry is
// replayed, which its rows' keys make harmless.
func (s Spool) Remove(name string) { _ = os.Remove(paths.Join(string(s), name)) }

// SetOff notes whether a project, which has a worktree at root, is disabled.
// The store says so too, but the spool is used when the store cannot be read.
func (s Spool) SetOff(project, root string, off bool) error {
	if off {
		if err := system.MakePrivateFolder(string(s)); err != nil {
			return err
		}
		return os.WriteFile(paths.Join(string(s), offPrefix(root)+index.Key(project)), nil, 0o600)
	}
	var err error
	files, _ := os.ReadDir(string(s))
	for _, file := range files {
		if strings.HasSuffix(file.Name(), "-"+index.Key(project)) {
			err = errors.Join(err, os.Remove(paths.Join(string(s), file.Name())))
		}
	}
	return err
}

// IsOff reports whether the worktree at root was disabled.
func (s Spool) IsOff(root string) bool {
	files, _ := os.ReadDir(string(s))
	return slices.ContainsFunc(files, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), offPrefix(root)) })
}

func offPrefix(root string) string { return "off-" + index.Key(root) + "-" }

package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Move is one entry of a reflog.
type Move struct {
	Commit  string
	Time    int64
	Message string
	// Branch is the branch that was checked out. Only HeadLog sets it.
	Branch string
}

// IsCommit reports whether the move made a commit of the branch's own. A
// cherry-pick copies someone else's work, so it does not count.
func (m Move) IsCommit() bool {
	action, _, _ := strings.Cut(m.Message, ":")
	return strings.HasPrefix(action, "commit") || action == "revert" ||
		slices.ContainsFunc([]string{"(pick)", "(continue)", "(squash)", "(fixup)", "(reword)", "(edit)"},
			func(step string) bool { return strings.HasSuffix(action, step) })
}

// Reflog returns the moves of HEAD or of a full ref name, oldest first.
func (r Repo) Reflog(ref string) (log []Move) {
	if !filepath.IsLocal(ref) {
		return nil
	}
	if r.usesReftable() {
		return tableLog(r.homeOf(ref), ref)
	}
	for line := range strings.Lines(readText(r.homeOf(ref), "logs", ref)) {
		header, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.Fields(header); len(fields) >= 4 && IsCommitID(fields[1]) {
			log = append(log, Move{Commit: fields[1], Time: number(fields[len(fields)-2]), Message: message})
		}
	}
	return log
}

// One of these files is written with each entry of HEAD's reflog.
const headLogFile, tableListFile = "logs/HEAD", "reftable/tables.list"

// HeadLogVersion changes whenever HEAD's reflog does.
func (r Repo) HeadLogVersion() string {
	return FileVersion(r.GitDir, headLogFile) + FileVersion(r.GitDir, tableListFile)
}

// HeadMovedSince reports whether HEAD's reflog was written in that second or later. The entries' own times can be set at will.
func (r Repo) HeadMovedSince(since time.Time) bool {
	return slices.ContainsFunc([]string{headLogFile, tableListFile}, func(name string) bool {
		info, err := os.Stat(paths.Join(r.GitDir, name))
		return err == nil && !info.ModTime().Before(since.Add(-fileClockLag).Truncate(time.Second))
	})
}

// fileClockLag allows for the kernel's clock for files, which ticks more coarsely than a program's.
const fileClockLag = 20 * time.Millisecond

// HeadLog returns the moves of HEAD, each with the branch on which it left HEAD.
// branch is the one that is checked out now.
func (r Repo) HeadLog(branch string) []Move {
	log := r.Reflog("HEAD")
	for _, entry := range log {
		if from, _, ok := entry.ChangesBranch(); ok {
			branch = from
			break
		}
	}
	rebaseStart := 0
	for i, entry := range log {
		if _, to, ok := entry.ChangesBranch(); ok {
			branch = to
		} else if strings.Contains(entry.Message, "(start): ") {
			rebaseStart = i
		} else if _, to, ok := strings.Cut(entry.Message, "(finish): returning to refs/heads/"); ok && !entry.IsCommit() {
			// `git rebase main topic` names its branch only when it ends.
			branch = to
			for j := rebaseStart; j < i && rebaseStart > 0; j++ {
				log[j].Branch = to
			}
		}
		log[i].Branch = branch
	}
	return log
}

// ChangesBranch returns the two names of a checkout or a rename.
func (m Move) ChangesBranch() (from, to string, ok bool) {
	if move, ok := strings.CutPrefix(m.Message, "checkout: moving from "); ok {
		return strings.Cut(move, " to ")
	}
	if move, ok := strings.CutPrefix(m.Message, "Branch: renamed refs/heads/"); ok {
		return strings.Cut(move, " to refs/heads/")
	}
	return "", "", false
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

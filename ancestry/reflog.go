package ancestry

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A logEntry is one move of a ref.
type logEntry struct {
	commit  string
	time    int64
	message string
	// branch is the branch that was checked out; see headLog.
	branch string
}

// isCommit reports whether the move made a commit of the branch's own. A
// cherry-pick copies someone else's work, so it does not count.
func (e logEntry) isCommit() bool {
	action, _, _ := strings.Cut(e.message, ":")
	return strings.HasPrefix(action, "commit") || action == "revert" ||
		slices.ContainsFunc([]string{"(pick)", "(continue)", "(squash)", "(fixup)", "(reword)", "(edit)"},
			func(step string) bool { return strings.HasSuffix(action, step) })
}

// reflog returns the moves of HEAD or of a full ref name, oldest first.
func (c Checkout) reflog(ctx context.Context, ref string) (log []logEntry) {
	if !filepath.IsLocal(ref) {
		return nil
	}
	if c.usesReftable() {
		lines, _ := c.lines(ctx, nil, "log", "-g", "--no-color", "--date=unix", "--format=%H %gd %gs", ref, "--")
		for _, line := range slices.Backward(lines) {
			if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
				_, selector, _ := strings.Cut(fields[1], "@{")
				log = append(log, logEntry{commit: fields[0], time: number(strings.TrimSuffix(selector, "}")), message: fields[2]})
			}
		}
		return log
	}
	dir := c.commonDir()
	if ref == "HEAD" {
		dir = c.GitDir
	}
	for line := range strings.Lines(readText(dir, "logs", ref)) {
		header, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.Fields(header); len(fields) >= 4 && isCommitID(fields[1]) {
			log = append(log, logEntry{commit: fields[1], time: number(fields[len(fields)-2]), message: message})
		}
	}
	return log
}

// headLogVersion changes whenever HEAD moves.
func (c Checkout) headLogVersion() string {
	return c.Head + fileVersion(c.GitDir, "logs", "HEAD") + fileVersion(c.GitDir, "reftable", "tables.list")
}

// headLog returns the moves of HEAD, each with the branch on which it left HEAD.
func (c Checkout) headLog(ctx context.Context) []logEntry {
	log := c.reflog(ctx, "HEAD")
	branch := c.Branch
	for _, entry := range log {
		if from, _, ok := entry.changesBranch(); ok {
			branch = from
			break
		}
	}
	rebaseStart := 0
	for i, entry := range log {
		if _, to, ok := entry.changesBranch(); ok {
			branch = to
		} else if strings.Contains(entry.message, "(start): ") {
			rebaseStart = i
		} else if _, to, ok := strings.Cut(entry.message, "(finish): returning to refs/heads/"); ok && !entry.isCommit() {
			// `git rebase main topic` names its branch only when it ends.
			branch = to
			for j := rebaseStart; j < i && rebaseStart > 0; j++ {
				log[j].branch = to
			}
		}
		log[i].branch = branch
	}
	return log
}

func (e logEntry) changesBranch() (from, to string, ok bool) {
	if move, ok := strings.CutPrefix(e.message, "checkout: moving from "); ok {
		return strings.Cut(move, " to ")
	}
	if move, ok := strings.CutPrefix(e.message, "Branch: renamed refs/heads/"); ok {
		return strings.Cut(move, " to refs/heads/")
	}
	return "", "", false
}

// unknownTopic stands for the identity of a branch whose creation has left its reflog.
const unknownTopic = "?"

// topicOf returns a branch's identity and when it was created. The identity is
// its first name and the creation entry, so it follows a rename and not a reused name.
func topicOf(branch string, log []logEntry) (topic string, created int64) {
	if len(log) == 0 || !strings.HasPrefix(log[0].message, "branch: Created from") {
		return unknownTopic, 0
	}
	creation := log[0]
	for _, entry := range slices.Backward(log) {
		if strings.HasPrefix(entry.message, "Branch: copied ") {
			creation = entry
			break
		}
		if from, _, ok := entry.changesBranch(); ok {
			branch = from
		}
	}
	return digest(branch, creation.commit, strconv.FormatInt(creation.time, 10)), creation.time
}

// topicByName falls back on the identity that the name last had.
func (p *Project) topicByName(branch string) (topic string, err error) {
	err = p.db.QueryRow(`SELECT coalesce((SELECT topic FROM work WHERE project = ? AND branch = ? AND topic <> ''
		ORDER BY time DESC LIMIT 1), ?)`, p.ID, branch, digest(branch)).Scan(&topic)
	return topic, err
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

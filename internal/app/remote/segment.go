package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/transfer"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

// A composer words the segments that one remote should have.
type composer struct {
	*team
	level Level
	// isNarrowed is set if what was sent before was chosen by a wider level.
	isNarrowed bool
	home       *regexp.Regexp
	// chosen holds for each session the rows that the level pushed lets out.
	chosen map[string]map[string]bool
	// topics are those that the composed rows are on.
	topics map[string]bool

	// fresh counts the lines that are new or changed, and unsettled the rows that wait for their turn to end.
	fresh     map[index.Kind]int
	unsettled int
	// takesBack is set if a segment lacks something that it had.
	takesBack bool
}

func (t *team) newComposer(r *Remote) *composer {
	c := &composer{team: t, level: r.Level, isNarrowed: r.SentLevel.rank() > r.Level.rank(), chosen: map[string]map[string]bool{}, topics: map[string]bool{}, fresh: map[index.Kind]int{}}
	if home, _ := os.UserHomeDir(); len(filepath.Clean(home)) > 1 {
		// It must begin a path, also after a flag such as -I or an escape, and end a name.
		c.home = regexp.MustCompile(`((?:^|[^\w.-])(?:-\w)?|\\[nt]|\x1b\[[\d;]*m)` + regexp.QuoteMeta(filepath.Clean(home)) + `($|[^\w.-]|\.(?:\s|$))`)
	}
	return c
}

// compose returns a segment's content, given what it held before.
func (c *composer) compose(path string, before []byte) ([]byte, error) {
	var lines []transfer.Exported
	var err error
	if sort, name := parseSegment(path); sort == topicSort {
		return c.topicSegment(name)
	} else if tableOf[sort] != "" {
		lines, err = c.linesOf(sort, name)
	}
	if err == nil {
		lines, err = c.compare(lines, before)
	}
	if err == nil {
		lines, err = c.withWork(lines)
	}
	var content bytes.Buffer
	for _, line := range lines {
		err = cmp.Or(err, encode(&content, line))
	}
	return content.Bytes(), err
}

func encode[T any](out *bytes.Buffer, line T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

func (c *composer) topicSegment(topic string) ([]byte, error) {
	shared, err := c.p.Share(nil, topic)
	var content bytes.Buffer
	for records := range slices.Chunk(shared.Records, 100) {
		err = cmp.Or(err, encode(&content, struct {
			Work ancestry.Work `json:"work"`
		}{ancestry.Work{Records: records}}))
	}
	return content.Bytes(), err
}

func (c *composer) linesOf(sort, name string) (lines []transfer.Exported, err error) {
	rows, err := c.rowsIn(sort, name)
	var stamps []string
	rows = slices.DeleteFunc(rows, func(row index.Row) bool {
		isShared, choiceErr := c.lets(row)
		err = cmp.Or(err, choiceErr)
		if isShared && ancestry.IsProvisional(row.Stamp) {
			stamps = append(stamps, row.Stamp)
		}
		return !isShared
	})
	shared, shareErr := c.p.Share(stamps, "")
	told := map[string]bool{"": true}
	for _, row := range rows {
		if slices.Contains(shared.Unsettled, row.Stamp) {
			c.unsettled++
			continue
		}
		line := c.lineOf(row)
		if !told[row.Session] && row.Kind != index.Note {
			about, aboutErr := c.w.Index.Session(c.ctx, row.Session)
			about.Title, about.Folder = c.withoutHome(index.Row{Text: about.Title}.Clean().Text), ""
			told[row.Session], line.About, err = true, &about, cmp.Or(err, aboutErr)
		}
		lines = append(lines, line)
	}
	return lines, cmp.Or(err, shareErr)
}

// lets reports whether the level lets a row out.
func (c *composer) lets(row index.Row) (isShared bool, err error) {
	switch {
	case c.level == None:
		return false, nil
	case c.level == All, row.Kind == index.Note:
		return true, nil
	case c.level == Notes, row.Session == "":
		return false, nil
	}
	if _, known := c.chosen[row.Session]; !known {
		c.chosen[row.Session], err = c.behindPushed(row.Session)
	}
	return c.chosen[row.Session][row.ID], err
}

// lineOf redacts a row by today's rules, and takes this machine's folders out of it.
func (c *composer) lineOf(row index.Row) transfer.Exported {
	row = row.Clean()
	for _, field := range []*string{&row.Text, &row.Command, &row.Path, &row.Source} {
		*field = c.withoutHome(*field)
	}
	row.Worktree = ""
	line := transfer.Exported{Row: workspace.RowOf(row), Work: &ancestry.Work{Stamp: row.Stamp}}
	line.Lines = row.Lines
	return line
}

func (c *composer) withoutHome(text string) string {
	if c.home == nil {
		return text
	}
	// Two in a row share the sign between them.
	return c.home.ReplaceAllString(c.home.ReplaceAllString(text, "$1~$2"), "$1~$2")
}

// compare notes how lines differ from those that were sent before. It adds those that have only been pruned here.
func (c *composer) compare(lines []transfer.Exported, before []byte) ([]transfer.Exported, error) {
	sent := map[string]transfer.Exported{}
	for text := range bytes.Lines(before) {
		var line transfer.Exported
		if json.Unmarshal(text, &line) == nil && line.Work != nil {
			line.Stamp = line.Work.Stamp
			sent[line.ID] = line
		}
	}
	for _, line := range lines {
		old, wasSent := sent[line.ID]
		delete(sent, line.ID)
		lostTitle := old.About != nil && old.About.Title != "" && line.About != nil && line.About.Title == ""
		c.takesBack = c.takesBack || wasSent && !strings.HasPrefix(line.Text, old.Text) || lostTitle
		if !wasSent || old.Text != line.Text || old.Pinned != line.Pinned || old.Stamp != line.Stamp || old.Rewound != line.Rewound {
			c.fresh[line.Kind]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sent)) {
		old := sent[id]
		isKept, err := c.wasOnlyPruned(old.Row.Row)
		if err != nil {
			return nil, err
		}
		if isKept {
			lines = append(lines, c.lineOf(old.Row.Row))
		}
		c.takesBack = c.takesBack || !isKept
	}
	return lines, nil
}

// wasOnlyPruned reports whether a row that the store no longer has should stay on the remote. It goes once its session is forgotten.
func (c *composer) wasOnlyPruned(row index.Row) (bool, error) {
	pruned, err := c.w.Column(c.ctx, "SELECT key FROM tombstones WHERE key = ? AND reason = 'pruned'", row.ID)
	isForgotten := !c.w.HasSession(c.ctx, row.Session)
	if row.Session == "" || row.Kind == index.Snapshot {
		isForgotten = c.w.MayQuoteForgotten(c.ctx, c.p.ID, row.Time)
	}
	if len(pruned) == 0 || isForgotten {
		return false, err
	}
	if c.level == Pushed {
		// Whether it was behind pushed code can no longer be worked out, so it stays only if the level has not changed.
		return !c.isNarrowed, err
	}
	return c.level == All, err
}

// withWork gives the first line the git work of all of them.
func (c *composer) withWork(lines []transfer.Exported) ([]transfer.Exported, error) {
	var stamps []string
	for _, line := range lines {
		stamps = append(stamps, line.Stamp)
	}
	shared, err := c.p.Share(stamps, "")
	for _, record := range shared.Records {
		if record.Topic != "" && strings.Trim(record.Topic, "0123456789abcdef") == "" {
			c.topics[record.Topic] = true
		}
	}
	if len(lines) > 0 {
		lines[0].Work.Records = shared.Records
	}
	return lines, err
}

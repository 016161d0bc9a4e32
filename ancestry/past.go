package ancestry

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// An old transcript names a branch that is gone, and no commit. What is left to go by is the lines of its
// edits. They reach a trunk in many commits, so each of those gets a link that says which lines it brought.

const (
	// pastIdentity is the identity of such work, which has no author and subject to be known by.
	pastIdentity = "past"
	// A branch with fewer lines than this cannot be judged, and wrongly hiding costs more than wrongly showing.
	minJudgedLines = 10
	// nameReusedAfter is the silence after which a branch's name is taken for another branch's.
	nameReusedAfter = 30 * 24 * time.Hour
)

// Such a link has its lines in place of a commit's identity. That form is stored and sent, and only these two functions know it.

func arrivalIdentity(hashes []byte) string { return "=" + base64.StdEncoding.EncodeToString(hashes) }

// arrivedLines reports whether the link is such a one. What cannot be decoded has no lines.
func (l Link) arrivedLines() (hashes []byte, isArrival bool) {
	encoded, isArrival := strings.CutPrefix(l.Identity, "=")
	hashes, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !isArrival {
		return nil, isArrival
	}
	return hashes, true
}

func (w *work) isPast() bool { return w.identity == pastIdentity }

// IsPast reports whether a stamp is that of an old session's edits on a branch.
func IsPast(stamp, session, branch string) bool {
	return strings.HasSuffix(stamp, "+"+digest(pastIdentity, session, branch))
}

// pastWork returns the work of one session on a branch that is gone. It stands on the trunk as that was at the time.
func pastWork(head, session, branch string, at time.Time, edits []Edit) Work {
	var added lines.Set
	for _, edit := range edits {
		added = added.With(lines.FromBytes(edit.Lines).Added())
	}
	record := Record{
		Stamp: head + "+" + digest(pastIdentity, session, branch), Branch: branch, Topic: digest(pastIdentity, branch),
		Time: at.UnixMilli(), HeadTime: at.Add(-time.Minute).Unix(), Identity: pastIdentity, Lines: added.Sample().Bytes(),
	}
	return Work{Stamp: record.Stamp, Records: []Record{record}}
}

func (w *work) linkArrivedLines(c *git.Commit, change lines.Set) {
	if shared := w.lines.Filter(change.Has); len(shared) > 0 && c.Time >= w.headTime {
		w.link(c.ID, arrivalIdentity(shared.Bytes()))
	}
}

// arrived counts the work's lines that the visible commits have brought, and names the commit that brought most.
func (w *work) arrived(g *graph) (count int, largest string) {
	var all lines.Set
	most := 0
	for _, link := range w.links {
		data, _ := link.arrivedLines()
		if !g.shows(link.Target) {
			continue
		}
		all = all.With(lines.FromBytes(data))
		if len(data) > most {
			most, largest = len(data), link.Target
		}
	}
	return w.lines.Shared(all), largest
}

// showArrived shows each old branch on which the work of any one session has arrived.
func (g *graph) showArrived() {
	for _, topic := range g.past {
		start := 0
		for i, w := range topic {
			if i+1 == len(topic) || time.Duration(topic[i+1].time-w.time)*time.Millisecond > nameReusedAfter {
				g.showIfArrived(topic[start : i+1])
				start = i + 1
			}
		}
	}
}

func (g *graph) showIfArrived(branch []*work) {
	total, carrier := 0, ""
	for _, w := range branch {
		total += len(w.lines)
		if count, commit := w.arrived(g); lines.IsSignificantShare(count, len(w.lines)) {
			carrier = commit
		}
	}
	for _, w := range branch {
		if carrier != "" {
			g.show(w.stamp, reason{ruleArrived, carrier})
		} else if total < minJudgedLines && g.shows(w.head) {
			g.show(w.stamp, reason{ruleFallBack, w.head})
		}
	}
}

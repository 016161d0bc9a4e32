package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

const (
	turnsPerTopic = 5
	// One topic in this many never merges.
	abandonedEvery = 10
)

// aged returns a project with that many turns, each a draft of twelve lines and a few rows. Its topics were squashed into main.
func aged(turns int) place {
	return newPlace(fmt.Sprint("turns", turns), func(p place) {
		commits := p.history(p.dir, turns/turnsPerTopic+1)
		w, start := newWriter(3), time.Now().AddDate(-1, 0, 0)
		p.load(*binary, func(out *json.Encoder) {
			for i := range turns {
				topic, at := i/turnsPerTopic, start.Add(time.Duration(i)*(360*24*time.Hour/time.Duration(turns)))
				record := ancestry.Record{
					Stamp: fmt.Sprintf("%s+%012x", commits[topic], i), Branch: fmt.Sprint("topic", topic),
					Topic: fmt.Sprintf("%012x", topic),
					Time:  at.UnixMilli(), HeadTime: at.Unix(), Lines: lines.OfEdit(w.path(), "", w.lines(12, 12, w.name)).Bytes(),
				}
				if topic%abandonedEvery != 1 {
					record.Links = []ancestry.Link{{Target: commits[topic+1], Identity: fmt.Sprintf("%012x:%.7s", topic, commits[topic])}}
				}
				for _, position := range []int{0, 1, 2, 9} {
					r := w.row(position)
					r.Session, r.Project, r.Branch, r.Commit = record.Branch, p.dir, record.Branch, commits[topic]
					r.Time, r.Work = at.Format(time.RFC3339Nano), ancestry.Work{Stamp: record.Stamp, Records: []ancestry.Record{record}}
					check(out.Encode(r))
				}
			}
		})
	})
}

// timeTurns times what reads the record of git work, in a young project and an old one.
func timeTurns() {
	var all []*series
	var memory float64
	for _, turns := range []int{500, 25_000} {
		p := aged(turns)
		e, label := newEvents(p.dir), fmt.Sprintf(", %d turns", turns)
		var hits []struct{ ID string }
		check(json.Unmarshal([]byte(p.run("", "search", "--json", "--all-branches", wordAt(30))), &hits))
		show := []string{"show"}
		for _, hit := range hits {
			show = append(show, hit.ID)
		}
		stop := func(i int) sandbox.Payload {
			p.run(e.prompt().String(), "hook")
			if i%turnsPerTopic == 0 {
				p.git("commit", "-qam", "work", "--allow-empty")
			}
			p.write("f0.txt", e.code())
			return e.stop()
		}
		all = append(all,
			&series{name: "hook, end of turn" + label, command: func(i int) *exec.Cmd {
				return withInput(p.Command(p.dir, *binary, "hook"), stop(i))
			}},
			&series{name: "search after it" + label, command: func(i int) *exec.Cmd {
				return p.Command(p.dir, *binary, "search", wordAt(3000+i))
			}},
			&series{name: "show of ten ids" + label, expect: "visible", command: func(int) *exec.Cmd {
				return p.Command(p.dir, *binary, show...)
			}})
		memory = max(p.peakMB(stop(0).String(), "hook"), p.peakMB("", "search", wordAt(3000)), p.peakMB("", show...))
	}
	interleave(*runs/3, all...)
	printTimes(all...)
	fmt.Printf("At 25,000 turns they cost %.2f, %.2f and %.2f times as much, in at most %.0f MB.\n",
		all[3].median()/all[0].median(), all[4].median()/all[1].median(), all[5].median()/all[2].median(), memory)
}

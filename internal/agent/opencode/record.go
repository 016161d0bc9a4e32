package opencode

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A record is one thing that happened. An installed plugin writes these fields, so they stay.
type record struct {
	// Sort is prompt, message, reply, summary, tool, compacting or compacted; or session, for the first from the database.
	Sort    string `json:"opencode"`
	Session string `json:"session"`
	// Agent is the id of a subagent's own session.
	Agent string `json:"agent"`
	Turn  string `json:"turn"`
	Dir   string `json:"cwd"`
	Time  int64  `json:"time"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Undone comes with a prompt. It is the id of the first message that was deleted since the last one.
	Undone string `json:"undone"`
	// Covers are the prompts that a summary is of, with their times and parts.
	Covers []record `json:"covers"`
	// Parts are a prompt's, and Part is a call's, as the client has them.
	Parts []json.RawMessage `json:"parts"`
	Part  json.RawMessage   `json:"part"`
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// IsAdded is set for text that the client or a plugin put in.
	IsAdded bool   `json:"synthetic"`
	Tool    string `json:"tool"`
	Call    string `json:"callID"`
	State   struct {
		Status string `json:"status"`
		Input  struct {
			Command string       `json:"command"`
			Workdir string       `json:"workdir"`
			Path    string       `json:"filePath"`
			Content string       `json:"content"`
			Old     string       `json:"oldString"`
			New     string       `json:"newString"`
			Todos   []agent.Todo `json:"todos"`
		} `json:"input"`
		Output   string `json:"output"`
		Error    string `json:"error"`
		Metadata struct {
			Exit *int   `json:"exit"`
			Diff string `json:"diff"`
			// Files are those of a patch, which some models use in place of edit and write.
			Files []struct {
				Path    string `json:"filePath"`
				MovedTo string `json:"movePath"`
				Patch   string `json:"patch"`
				Diff    string `json:"diff"`
			} `json:"files"`
		} `json:"metadata"`
	} `json:"state"`
}

// events returns what a record reports: always one event, and more for a patch of several files.
func (r record) events(at time.Time) []capture.Event {
	e := capture.Event{Session: r.Session, Agent: r.Agent, Turn: r.Turn, Dir: r.Dir, Time: at}
	if r.Agent != "" {
		// A subagent's turn is part of its parent's.
		e.Turn = ""
	}
	switch kind := index.Kind(r.Sort); {
	case kind == index.Prompt && r.Agent == "":
		e.UndoneSince = timeOfID(r.Undone, at)
		for _, data := range r.Parts {
			if p := agent.Decode[part](data); p.Type == "text" && !p.IsAdded {
				e.Kind, e.Text = index.Prompt, strings.TrimSpace(e.Text+"\n"+p.Text)
			}
		}
	case kind == index.Message, kind == index.Reply, kind == index.Summary && r.Agent == "":
		e.Kind, e.Text = kind, r.Text
		for _, prompt := range r.Covers {
			prompt.Sort = string(index.Prompt)
			e.Covers = append(e.Covers, prompt.events(time.UnixMilli(prompt.Time))...)
		}
	case r.Sort == "tool":
		p := agent.Decode[part](r.Part)
		if p.Tool == "apply_patch" && len(p.State.Metadata.Files) > 0 {
			return p.patch(e)
		}
		e = p.call(e)
	}
	return []capture.Event{e}
}

// timeOfID returns when a message was made, or zero. Its id begins with the low 36 bits of that time in milliseconds.
func timeOfID(id string, now time.Time) time.Time {
	const digits, period = 9, 1 << 36
	id = strings.TrimPrefix(id, "msg_")
	low, err := strconv.ParseInt(id[:min(len(id), digits)], 16, 64)
	if err != nil || len(id) < digits {
		return time.Time{}
	}
	return time.UnixMilli(now.UnixMilli() - (now.UnixMilli()-low)%period)
}

func (p part) patch(e capture.Event) (events []capture.Event) {
	for _, file := range p.State.Metadata.Files {
		e.Kind, e.Path, e.Call = index.Edit, cmp.Or(file.MovedTo, file.Path), p.Call+" "+file.Path
		e.Before, e.After = agent.SplitDiff(cmp.Or(file.Patch, file.Diff))
		e.Text = e.After
		events = append(events, e)
	}
	return events
}

func (p part) call(e capture.Event) capture.Event {
	in, out := p.State.Input, p.State.Metadata
	e.Call = p.Call
	switch {
	case strings.HasPrefix(p.Tool, "backtrail_"):
	case p.State.Status == "error" && !strings.Contains(p.State.Error, "aborted") &&
		!strings.Contains(p.State.Error, "rejected permission"):
		return agent.Failed(e, p.Tool, in.Path, in.Command, p.State.Error)
	case p.State.Status != "completed":
	case p.Tool == "bash":
		e.Kind, e.Command, e.ExitCode, e.Failed = index.Command, in.Command, out.Exit, out.Exit != nil && *out.Exit != 0
		e.Text = strings.TrimPrefix(agent.WithoutTag(p.State.Output, "shell_metadata"), "(no output)")
		if out.Exit == nil {
			e.Status = index.Interrupted
		}
		e.Dir = agent.Within(e.Dir, in.Workdir)
	case p.Tool == "read":
		e.Kind, e.Path = index.Read, in.Path
	case p.Tool == "write", p.Tool == "edit":
		return agent.Edited(e, in.Path, in.Old, in.Content+in.New, out.Diff)
	case p.Tool == "todowrite":
		return agent.Listed(e, in.Todos)
	}
	return e
}

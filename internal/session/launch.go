package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Launch is a client's command, which takes up a session.
type Launch struct {
	Client *agent.Client
	// Folder is where it runs, or "" for this one.
	Folder string
	Args   []string
	// Notice says why that is not the session's own folder.
	Notice string
}

// String returns a line for the user's shell.
func (l Launch) String() string {
	if l.Folder == "" {
		return shell.ForUser(l.Args)
	}
	return shell.ForUser([]string{"cd", l.Folder}, l.Args)
}

// An id goes on a command line, where it must not be read as an option or, on Windows, by cmd.exe.
var plainID = regexp.MustCompile(`^\w[\w.:-]*$`)

// origin is where a session comes from.
type origin struct {
	index.Session
	// client is nil if no client of ours recorded it.
	client *agent.Client
	// isElsewhere is set if it came by sync or in an export.
	isElsewhere bool
}

func originOf(ctx context.Context, ix *index.Index, s Listed) (o origin, err error) {
	if o.Session, err = ix.Session(ctx, s.ID); err != nil {
		return o, fmt.Errorf("read session %s: %w", s.ID, err)
	}
	first, err := query.Oldest(ctx, ix, query.Filter{Session: s.ID}, 1)
	if err != nil || len(first) == 0 {
		return o, err
	}
	o.ID, o.Folder, o.isElsewhere = s.ID, cmp.Or(o.Folder, first[0].Worktree), s.Author != ""
	name := cmp.Or(o.Client, s.Client)
	if o.client = clients.Named(name); name == "" && first[0].Worktree != "" {
		// The first release recorded one client, and did not name it.
		o.client = clients.All()[0]
	}
	return o, nil
}

// canResume is false for an id that begins with a dash, which would be read as an option.
func (o origin) canResume() bool {
	return o.client != nil && !o.isElsewhere && !strings.HasPrefix(o.ID, "-")
}

func (o origin) launch(w *workspace.Workspace, client *agent.Client, args ...string) Launch {
	l := Launch{Client: client, Args: args}
	if paths.IsAbs(o.Folder) && o.Folder != w.Absolute(".") {
		l.Folder = o.Folder
	}
	return l
}

func (o origin) resume(w *workspace.Workspace) Launch {
	return o.launch(w, o.client, append(slices.Clone(o.client.Resume), o.ID)...)
}

// Reopen returns the command with which a session's own client goes on with it. An error says what is missing for that.
func Reopen(ctx context.Context, w *workspace.Workspace, s Listed) (Launch, error) {
	o, err := originOf(ctx, w.Index, s)
	if err != nil {
		return Launch{}, err
	}
	switch {
	case o.isElsewhere:
		err = fmt.Errorf("session %s is from %s, and its transcript is not on this machine", s.ShortID, s.Author)
	case !plainID.MatchString(s.ID):
		return Launch{}, fmt.Errorf("no client can resume session %q, whose id cannot go on a command line", s.ID)
	case !o.canResume():
		err = fmt.Errorf("no client can resume session %s", s.ShortID)
	case o.Folder != "" && !isFolder(o.Folder):
		err = fmt.Errorf("the folder of session %s is gone: %s", s.ShortID, o.Folder)
	case o.Transcript != "" && !isKept(o.Transcript):
		err = fmt.Errorf("%s no longer has the transcript of session %s: %s", o.client.Title, s.ShortID, o.Transcript)
	default:
		return o.resume(w), nil
	}
	return Launch{}, hint.With(err, Alternatives(s, cmp.Or(o.client, clients.All()[0]).Name))
}

// Alternatives says what can still be done with a session that its client cannot resume.
func Alternatives(s Listed, client string) string {
	return fmt.Sprintf("`%s` starts anew with its guide, and `%s` prints it",
		shell.ForUser([]string{"backtrail", "open", s.ShortID, "--in", client}),
		shell.ForUser([]string{"backtrail", "session", "show", s.ShortID}))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isKept also finds a transcript whose name has grown, as when its client compresses it.
func isKept(transcript string) bool {
	entries, _ := os.ReadDir(paths.Dir(transcript))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), filepath.Base(transcript)) })
}

// HandOver returns the command that starts a new session of a client, with another session's guide as its first prompt.
func HandOver(ctx context.Context, w *workspace.Workspace, s Listed, client *agent.Client) (Launch, error) {
	o, err := originOf(ctx, w.Index, s)
	if err != nil {
		return Launch{}, err
	}
	prompt, err := handOverPrompt(ctx, w, s)
	l := o.launch(w, client, append(slices.Clone(client.Start), prompt)...)
	switch {
	case o.isElsewhere:
		l.Folder = ""
	case l.Folder != "" && !isFolder(l.Folder):
		l.Folder, l.Notice = "", o.Folder+" is gone, so the new session starts in "+w.Absolute(".")
	}
	return l, err
}

func handOverPrompt(ctx context.Context, w *workspace.Workspace, s Listed) (string, error) {
	const request = "Say in a few lines where the work stands, and wait for my next request."
	if !plainID.MatchString(s.ShortID) {
		return "", fmt.Errorf("the id of session %q cannot go on a command line", s.ID)
	}
	opening := "Take over from session " + s.ShortID + ". "
	// There a client may be a batch file, and cmd.exe would read recorded text as commands.
	if runtime.GOOS == "windows" {
		return opening + "First run backtrail session resume --session " + s.ShortID + " to get its guide. " + request, nil
	}
	there, id, err := Find(ctx, w, s.ID)
	if err != nil {
		return "", err
	}
	text, err := guide.Render(ctx, there, guide.Request{Session: id})
	if text == "" {
		return "", cmp.Or(err, fmt.Errorf("session %s has no guide, since recording is off in its folder", s.ShortID))
	}
	// In a prompt, clients attach the file that follows an @.
	return opening + request + "\n\n" + strings.ReplaceAll(plain.Text(text), "@", `\@`), nil
}

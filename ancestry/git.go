package ancestry

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// gitOptions keep git from writing, downloading, or following the user's taste.
// The package also uses plumbing commands wherever it can, since they ignore most settings.
var gitOptions = []string{
	"--no-pager", "--no-optional-locks", "--no-replace-objects", "--literal-pathspecs",
	"-c", "core.fsmonitor=false", "-c", "core.bigFileThreshold=1m", "-c", "log.showSignature=false",
}

// GitVersion returns what the installed git calls itself.
func GitVersion(ctx context.Context) (string, error) {
	lines, err := Checkout{}.lines(ctx, nil, "version")
	return first(lines), err
}

// errEnough lets a reader stop git early.
var errEnough = errors.New("read enough")

// stream runs git in the checkout, with input as lines on stdin, and hands its output to read.
func (c Checkout) stream(ctx context.Context, input, args []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, "git", slices.Concat(gitOptions, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Root, gitEnvironment(), 50*time.Millisecond
	if input != nil {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	// A child of git may hold the pipe open after git is killed.
	defer context.AfterFunc(running, func() { _ = stdout.Close() })()
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	switch {
	case errors.Is(readErr, errEnough):
		return errEnough
	// On a busy machine even an empty stderr may take longer than WaitDelay to close.
	case readErr == nil && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", args[0], ctx.Err())
	}
	return fmt.Errorf("git %s: %w: %s", args[0], errors.Join(readErr, err), bytes.TrimSpace(stderr.Bytes()))
}

// each calls visit with every line that git prints, until visit returns false.
func (c Checkout) each(ctx context.Context, input, args []string, visit func(line string) bool) error {
	err := c.stream(ctx, input, args, func(r *bufio.Reader) error {
		for {
			line, err := r.ReadString('\n')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if !visit(line[:len(line)-1]) {
				return errEnough
			}
		}
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// lines returns the lines that git prints.
func (c Checkout) lines(ctx context.Context, input []string, args ...string) (lines []string, err error) {
	err = c.each(ctx, input, args, func(line string) bool {
		lines = append(lines, line)
		return true
	})
	return lines, err
}

// records returns up to limit of the NUL-terminated records that git prints.
func (c Checkout) records(ctx context.Context, limit int, args ...string) (records []string, err error) {
	err = c.stream(ctx, nil, args, func(r *bufio.Reader) error {
		for len(records) < limit {
			record, err := r.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			records = append(records, record[:len(record)-1])
		}
		return errEnough
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return records, err
}

// revList runs rev-list on revisions, of which the missing ones are ignored.
func (c Checkout) revList(ctx context.Context, revisions []string, options ...string) ([]string, error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	return c.lines(ctx, revisions, slices.Concat([]string{"rev-list", "--ignore-missing"}, options, []string{"--stdin"})...)
}

// existing returns the commits that the repository has.
func (c Checkout) existing(ctx context.Context, commits []string) ([]string, error) {
	return c.revList(ctx, commits, "--no-walk=unsorted")
}

func excluding(commits []string) []string {
	out := make([]string, len(commits))
	for i, commit := range commits {
		out[i] = "^" + commit
	}
	return out
}

// gitEnvironment drops GIT_DIR and its kin, which would point git at another repository.
func gitEnvironment() []string {
	kept := []string{"GIT_EXEC_PATH", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(kept, name)
	})
	// Older versions of git lack GIT_NO_LAZY_FETCH, but cannot fetch with no protocol allowed.
	return append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0")
}

package git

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

// globalOptions keep git from writing, downloading, or following the user's taste.
// The package also uses plumbing commands wherever it can, since they ignore most settings.
var globalOptions = []string{
	"--no-pager", "--no-optional-locks", "--no-replace-objects", "--literal-pathspecs",
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.bigFileThreshold=1m", "-c", "log.showSignature=false",
}

// Version returns what the installed git calls itself.
func Version(ctx context.Context) (string, error) {
	lines, err := Repo{}.output(ctx, nil, "version")
	return first(lines), err
}

// errEnough lets a reader stop git early.
var errEnough = errors.New("read enough")

// stream runs git in the checkout, with input as lines on stdin, and hands its output to read.
func (r Repo) stream(ctx context.Context, input, args []string, read func(*bufio.Reader) error) error {
	var stdin io.Reader
	if input != nil {
		stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	return r.run(ctx, stdin, args, read)
}

func (r Repo) run(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, "git", slices.Concat(globalOptions, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Root, append(environment(), r.settings...), 50*time.Millisecond
	if r.online != nil {
		cmd.Env = slices.Concat(r.online, r.settings)
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", verb(args), err)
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
		return fmt.Errorf("git %s: %w", verb(args), ctx.Err())
	}
	return fmt.Errorf("git %s: %w: %s", verb(args), errors.Join(readErr, err), bytes.TrimSpace(stderr.Bytes()))
}

// verb returns git's command, which may follow some settings.
func verb(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// each calls visit with every line that git prints, until visit returns false.
func (r Repo) each(ctx context.Context, input, args []string, visit func(line string) bool) error {
	err := r.stream(ctx, input, args, func(out *bufio.Reader) error {
		for {
			line, err := out.ReadString('\n')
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

// output returns the lines that git prints.
func (r Repo) output(ctx context.Context, input []string, args ...string) (lines []string, err error) {
	err = r.each(ctx, input, args, func(line string) bool {
		lines = append(lines, line)
		return true
	})
	return lines, err
}

// records returns up to limit of the NUL-terminated records that git prints.
func (r Repo) records(ctx context.Context, limit int, args ...string) (records []string, err error) {
	err = r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		for len(records) < limit {
			record, err := out.ReadString(0)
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

// environment is for git's work on this machine. It drops GIT_DIR and its kin, which would point git at another repository.
func environment() []string {
	kept := []string{
		"GIT_EXEC_PATH", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(kept, name) &&
			!strings.HasPrefix(name, "GIT_CONFIG_KEY_") && !strings.HasPrefix(name, "GIT_CONFIG_VALUE_")
	})
	// Older versions of git lack GIT_NO_LAZY_FETCH, but cannot fetch with no protocol allowed.
	return append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0")
}

// isNo reports whether git exited with 1, which from a question means "no" or "none".
func isNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// LacksObjects reports whether git failed for want of an object, as in a partial clone. Trying again would not help.
func LacksObjects(err error) bool {
	signs := []string{"unable to read", "Cannot read blob", "promisor", "bad object", "lazy fetch", "could not fetch", "missing blob"}
	return err != nil && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(err.Error(), sign) })
}

// IsMissing reports whether err means that git is not installed.
func IsMissing(err error) bool { return errors.Is(err, exec.ErrNotFound) }

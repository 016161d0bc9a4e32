package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// errReported makes a command fail that has already said why.
var errReported = errors.New("reported")

// report prints an error with its hint, and returns the exit code.
func report(err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		for line := range strings.Lines(err.Error()) {
			warn("error: %s", strings.TrimSpace(line))
		}
		if hint := workspace.Hint(err); hint != "" {
			warn("hint: %s", hint)
		}
	}
	return 1
}

func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "backtrail: "+plain.Text(fmt.Sprintf(format, args...)))
}

// say prints prose, wrapped to the terminal.
func say(format string, args ...any) {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	fmt.Println(plain.Wrap(plain.Text(fmt.Sprintf(format, args...)), width))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// newPage returns one that is fitted to the terminal.
func newPage() *render.Page {
	page := &render.Page{Now: time.Now()}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		page.Width, page.Color = width, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && system.EnableColors(os.Stdout)
	}
	return page
}

// printPage prints what draw puts on a new page, through the pager if it is long.
func printPage(draw func(*render.Page)) error {
	page := newPage()
	draw(page)
	if _, height, _ := term.GetSize(int(os.Stdout.Fd())); height > 0 && strings.Count(page.String(), "\n") >= height &&
		runPager(page.String()) {
		return nil
	}
	_, err := os.Stdout.WriteString(page.String())
	return err
}

// runPager shows text in the user's pager, and reports whether there was one.
func runPager(text string) bool {
	pager, isSet := os.LookupEnv("PAGER")
	if !isSet {
		pager = "less"
	}
	if pager == "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	cmd := system.Pager(pager)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(text), os.Stdout, os.Stderr
	// As in git: keep the colours, and leave the text on the screen.
	cmd.Env = append([]string{"LESS=FRX"}, os.Environ()...)
	// Ctrl-C is the pager's to handle.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	const notFound = 127
	return cmd.Run() == nil || cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != notFound
}

// printResult prints value as JSON, or else as draw words it.
func printResult[T any](asJSON bool, value T, draw func(*render.Page)) error {
	if asJSON {
		return render.JSON(os.Stdout, value)
	}
	return printPage(draw)
}

// progress returns a counter for stderr that erases itself at the end, or nil if that is no terminal.
func progress(verb string) func(done, total int) {
	if !isTerminal(os.Stderr) {
		return nil
	}
	return func(done, total int) {
		line := fmt.Sprintf("%s %d of %d", verb, done, total)
		if done == total {
			line = strings.Repeat(" ", len(line))
		}
		fmt.Fprint(os.Stderr, line+"\r")
	}
}

// answers is shared, since a reader may take more than one line.
var answers = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// ask returns the answer in lower case, and whether a whole line of it came.
func ask(question string) (answer string, isGiven bool) {
	fmt.Fprint(os.Stderr, question+" ")
	answer, err := answers().ReadString('\n')
	if !isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr)
	}
	return strings.ToLower(strings.TrimSpace(answer)), err == nil
}

func isYes(answer string) bool { return answer == "y" || answer == "yes" }

func confirm(question string) bool {
	answer, _ := ask(question + " [y/N]")
	return isYes(answer)
}

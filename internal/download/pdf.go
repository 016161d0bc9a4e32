package download

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// pdfTime is how long the extractor may take.
var pdfTime = time.Minute

// fromPDF returns a PDF's text, with a form feed after each page. The extractor is a program of
// its own, so that no hook pays for it, and a file that makes it crash or hang harms nothing.
func fromPDF(ctx context.Context, data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pdfTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, "pdftotext", "-enc", "UTF-8", "-eol", "unix", "-", "-")
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(data), &complaints, time.Second
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", hint.With(errors.New("it is a PDF, which needs poppler's pdftotext"),
			"install it with `apt install poppler-utils`, `dnf install poppler-utils` or `brew install poppler`")
	} else if err != nil {
		return "", cmp.Or(tooSlow(ctx), err)
	}
	text, readErr := readAll(stdout)
	if readErr != nil {
		cancel()
	}
	const mayNotCopy = 3
	switch err := cmd.Wait(); {
	case tooSlow(ctx) != nil:
		return "", tooSlow(ctx)
	case readErr != nil:
		return "", fmt.Errorf("the PDF's text: %w", readErr)
	case err != nil && (strings.Contains(complaints.String(), "password") || cmd.ProcessState.ExitCode() == mayNotCopy):
		return "", errors.New("the PDF is encrypted; make an open copy first, as with `qpdf --decrypt`")
	case err != nil:
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return "", fmt.Errorf("the PDF is damaged: %s", cmp.Or(plain.Cut(first, 160), err.Error()))
	case !bytes.ContainsFunc(text, unicode.IsLetter):
		return "", errors.New("the PDF has no text, so it may be a scan; add text first, as with `ocrmypdf`")
	}
	// A ligature is one letter to the index, and would hide its word.
	return strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\x00", "").Replace(string(text)), nil
}

func tooSlow(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("reading the PDF took longer than the limit of %.0f s", pdfTime.Seconds())
	}
	return nil
}

package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// readLine gives a line's records to the reader, and notes a checkpoint after it.
func (t *transcript) readLine(ctx context.Context, line []byte, at *jsonl.Reader, problems *lineProblems) error {
	result, lineErr := t.reader.Read(line)
	var err error
	isTorn := false
	if lineErr == nil || json.Valid(line) {
		err = t.take(ctx, result, lineErr, at, problems)
	} else {
		isTorn, err = t.readDamaged(ctx, line, lineErr, at, problems)
	}
	if err != nil || isTorn && at.IsCut {
		// The client may still be writing this line, so the cursor stays before it.
		return err
	}
	t.saved.Counted = max(t.saved.Counted, at.End)
	readerState := t.reader.State()
	if readerState == nil {
		return nil
	}
	t.part.checkpoint = &checkpoint{at.End, at.Line, readerState, t.isInterrupted, len(t.part.events)}
	if t.part.bytes < maxPartBytes {
		return nil
	}
	return t.storePart(ctx)
}

// readDamaged reads the whole records in a line that is not one. cause is what the reader said of the line.
func (t *transcript) readDamaged(
	ctx context.Context, line []byte, cause error, at *jsonl.Reader, problems *lineProblems,
) (isTorn bool, err error) {
	records, isTorn := jsonl.Split(line, at.IsCut)
	if len(records) == 0 {
		problems.add(at.Line, cause)
	} else if isTorn {
		problems.add(at.Line, jsonl.ErrTorn)
	}
	return isTorn, t.readRecords(ctx, records, at, problems)
}

func (t *transcript) readRecords(ctx context.Context, records [][]byte, at *jsonl.Reader, problems *lineProblems) error {
	for _, record := range records {
		result, recordErr := t.reader.Read(record)
		if err := t.take(ctx, result, recordErr, at, problems); err != nil {
			return err
		}
	}
	return nil
}

// take accounts for a record, and gathers its items.
func (t *transcript) take(ctx context.Context, result agent.Result, recordErr error, at *jsonl.Reader, problems *lineProblems) error {
	t.clientVersion = cmp.Or(result.ClientVersion, t.clientVersion)
	summary := &t.run.summary
	switch {
	case recordErr != nil:
		problems.add(at.Line, recordErr)
	case at.End <= t.saved.Counted:
		// The last read met the lines after its checkpoint too.
	case result.Unread != "":
		unread := Unread{
			Client: t.saved.client.Title, Version: label(t.clientVersion), Kind: label(result.Unread), Count: 1, Met: time.Now(),
		}
		t.saved.Unread = withUnread(t.saved.Unread, unread)
		unread.Example = fmt.Sprintf("%s:%d", problems.file, at.Line)
		summary.Unread = withUnread(summary.Unread, unread)
	case result.IsSkipped:
		summary.RecordsSkipped++
	default:
		summary.RecordsUsed++
	}
	return t.gather(ctx, result.Items)
}

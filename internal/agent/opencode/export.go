package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// maxExportHead is how far into an export its session's id may be.
const maxExportHead = 1024

// isExport recognises the beginning of what `opencode export` prints. Some versions print a line of their own first.
func isExport(head []byte) bool {
	_, object, _ := bytes.Cut(head, []byte("{"))
	compact := bytes.Join(bytes.Fields(object), nil)
	return bytes.HasPrefix(compact, []byte(`"info":{`)) && bytes.Contains(compact, []byte(`"id":"ses_`))
}

func unpackExport(content io.Reader, visit func(agent.Packed) error) error {
	data, err := agent.ReadDocument(content)
	if err != nil {
		return err
	}
	var export struct {
		Info struct {
			session
			Location place `json:"location"`
		} `json:"info"`
		Messages []json.RawMessage `json:"messages"`
	}
	start := bytes.IndexByte(data, '{')
	if err := json.Unmarshal(data[start:], &export); err != nil {
		if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:start+int(syntax.Offset)], []byte("\n")), err)
		}
		return fmt.Errorf("it is not a whole export of OpenCode's: %w", err)
	}
	s := export.Info.session
	s.Dir, s.root = cmp.Or(s.Dir, export.Info.Location.Dir), cmp.Or(s.Parent, s.ID)
	if strings.Contains(s.Dir, "[redacted:") {
		return errors.New("it was exported with --sanitize, which leaves nothing to store")
	}
	var messages []message
	for _, data := range export.Messages {
		wrapped := agent.Decode[struct {
			Info  *message          `json:"info"`
			Parts []json.RawMessage `json:"parts"`
		}](data)
		if wrapped.Info == nil {
			messages = append(messages, agent.Decode[message](data))
			continue
		}
		wrapped.Info.Parts = wrapped.Parts
		messages = append(messages, *wrapped.Info)
	}
	return visit(agent.Only(translate(s, messages)))
}

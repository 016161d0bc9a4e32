package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// databaseName is that of the editor's store. It also holds credentials, so only the keys of chats are read.
const databaseName = "state.vscdb"

// A composer is a chat in the editor. Its messages are bubbles, which older editors keep inside it.
type composer struct {
	Name    string `json:"name"`
	Created int64  `json:"createdAt"`
	Updated int64  `json:"lastUpdatedAt"`
	Headers []struct {
		ID string `json:"bubbleId"`
	} `json:"fullConversationHeadersOnly"`
	Bubbles   []bubble `json:"conversation"`
	Workspace struct {
		URI struct {
			Path string `json:"fsPath"`
		} `json:"uri"`
	} `json:"workspaceIdentifier"`
}

type bubble struct {
	ID string `json:"bubbleId"`
	// Type is 1 for the user, and 2 for the model.
	Type    int    `json:"type"`
	Text    string `json:"text"`
	Created string `json:"createdAt"`
	Tool    struct {
		Name   string          `json:"name"`
		Status string          `json:"status"`
		Args   json.RawMessage `json:"rawArgs"`
		Params json.RawMessage `json:"params"`
		Result json.RawMessage `json:"result"`
		Error  json.RawMessage `json:"error"`
		// A command that failed or was refused is "completed", except here.
		Outcome struct{ Status string } `json:"additionalData"`
	} `json:"toolFormerData"`
}

type database struct{ agent.Database }

func unpackDatabase(ctx context.Context, path string, visit func(agent.Packed) error) error {
	opened, err := agent.OpenDatabase(path)
	if err != nil {
		return err
	}
	defer opened.Close()
	db := database{opened}
	var ids []string
	var id string
	const chats = "SELECT substr(key, 14) FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;' AND value IS NOT NULL"
	if err := db.Each(ctx, chats, nil, []any{&id}, func() { ids = append(ids, id) }); err != nil {
		return fmt.Errorf("it cannot be read as Cursor's database: %w", err)
	}
	folders := sync.OnceValue(func() map[string]string { return foldersOfChats(ctx, paths.Dir(paths.Dir(path))) })
	for _, id := range ids {
		value, err := db.value(ctx, "composerData:"+id)
		if err != nil {
			return err
		}
		lines := func() (io.Reader, error) {
			c := agent.Decode[composer](value)
			dir := local(c.Workspace.URI.Path)
			if dir == "" {
				dir = cmp.Or(folders()[id], paths.Dir(path))
			}
			records, err := db.records(ctx, c, chat{id, dir, c.Name})
			return agent.Lines(records), err
		}
		if err := visit(agent.Packed{Name: id, Revision: string(value), Lines: lines}); err != nil {
			return err
		}
	}
	return nil
}

// value returns nil for a key that has none.
func (db database) value(ctx context.Context, key string) (value []byte, err error) {
	if err := db.Each(ctx, "SELECT value FROM cursorDiskKV WHERE key = ?", []any{key}, []any{&value}, func() {}); err != nil {
		return nil, fmt.Errorf("read %s in Cursor's database: %w", key, err)
	}
	return value, nil
}

func (db database) records(ctx context.Context, c composer, about chat) ([]record, error) {
	for _, header := range c.Headers {
		value, err := db.value(ctx, "bubbleId:"+about.ID+":"+header.ID)
		if err != nil {
			return nil, err
		}
		b := agent.Decode[bubble](value)
		b.ID = header.ID
		c.Bubbles = append(c.Bubbles, b)
	}
	created, updated := time.UnixMilli(c.Created), time.UnixMilli(cmp.Or(c.Updated, time.Now().UnixMilli()))
	records := []record{{Chat: &about, Time: created}}
	for _, b := range c.Bubbles {
		at, _ := time.Parse(time.RFC3339, b.Created)
		r := record{Role: map[int]string{1: "user", 2: "assistant"}[b.Type], Time: cmp.Or(at, created), Latest: cmp.Or(at, updated)}
		if r.Role == "" {
			r.Unread = "message that is missing, or of an unknown type"
		}
		r.Message.Content = []block{{Type: "text", Text: b.Text}}
		if b.Tool.Name != "" {
			made, err := db.call(ctx, b)
			if err != nil {
				return nil, err
			}
			r.Message.Content = append(r.Message.Content, block{Type: "tool_use", ID: b.ID, call: made})
		}
		records = append(records, r)
	}
	return records, nil
}

func (db database) call(ctx context.Context, b bubble) (call, error) {
	tool := b.Tool
	in, params := readInput(tool.Args), readInput(tool.Params)
	in.Path, in.Command = cmp.Or(in.Path, params.Path), cmp.Or(params.Command, in.Command)
	if in.Old+in.New+in.Content+in.Contents == "" {
		in.replacement, in.Content, in.Contents = params.replacement, params.Content, params.Contents
	}
	out := readResult(tool.Result)
	out.IsRejected = out.IsRejected || tool.Outcome.Status == "rejected" || !lists.IsOneOf(tool.Status, "", "completed", "error")
	if (tool.Status == "error" || tool.Outcome.Status == "error") && out.ExitCode == nil {
		cause, _ := unwrapped[struct{ ClientVisibleErrorMessage string }](tool.Error)
		out.Error = cmp.Or(cause.ClientVisibleErrorMessage, "failed")
	}
	for content, key := range map[*string]string{&out.Before: out.BeforeKey, &out.After: out.AfterKey} {
		if !strings.HasPrefix(key, "composer.content.") {
			continue
		}
		value, err := db.value(ctx, key)
		if err != nil {
			return call{}, err
		}
		if value == nil {
			// With only one of the two, every line would look like the agent's.
			out.Before, out.After = "", ""
			break
		}
		*content = string(value)
	}
	return call{tool.Name, agent.Encode(in, ""), out}, nil
}

// foldersOfChats reads the lists of chats that older editors keep for each workspace. One that cannot be read is passed over.
func foldersOfChats(ctx context.Context, user string) map[string]string {
	folders := map[string]string{}
	workspaces, _ := os.ReadDir(paths.Join(user, "workspaceStorage"))
	for _, workspace := range workspaces {
		dir := paths.Join(user, "workspaceStorage", workspace.Name())
		folder, err := url.Parse(agent.Decode[struct{ Folder string }]([]byte(capture.TextOf(paths.Join(dir, "workspace.json")))).Folder)
		if err != nil {
			continue
		}
		for _, id := range chatsIn(ctx, paths.Join(dir, databaseName)) {
			folders[id] = local(folder.Path)
		}
	}
	return folders
}

func chatsIn(ctx context.Context, path string) (ids []string) {
	db, err := agent.OpenDatabase(path)
	if err != nil {
		return nil
	}
	defer db.Close()
	var id string
	const query = `SELECT chat.value ->> 'composerId' FROM ItemTable, json_each(CAST(ItemTable.value AS TEXT), '$.allComposers') AS chat
		WHERE ItemTable.key = 'composer.composerData'`
	_ = db.Each(ctx, query, nil, []any{&id}, func() { ids = append(ids, id) })
	return ids
}

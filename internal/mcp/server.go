// Package mcp lets an agent use its memory over the Model Context Protocol.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/recovery"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// maxResult keeps a result well inside what the client passes to the model whole.
const maxResult = 20_000

// Options are the user's settings. No tool argument can change them.
type Options struct {
	Config       workspace.Config
	Version      string
	AllowPrivate bool
}

// Serve answers on stdin and stdout until the client leaves.
func Serve(ctx context.Context, options Options) error {
	return newServer(options).Run(ctx, &sdk.StdioTransport{})
}

func newServer(options Options) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "backtrail", Version: options.Version}, &sdk.ServerOptions{
		Instructions: "backtrail remembers this project's earlier sessions and fetched documents. " +
			"Search it before asking the user to repeat something, or when an error looks familiar. Ask why before changing code whose reason is unclear.",
	})
	server.AddReceivingMiddleware(withoutNulls)
	// A client assumes the worst of a tool that does not say otherwise.
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	addTool(server, options, runSearch, &sdk.Tool{Name: "search", Annotations: readOnly,
		Description: "Search past prompts, replies, commands, errors, edits, notes and fetched documents of this project and branch. Returns ids and snippets."})
	addTool(server, options, show, &sdk.Tool{Name: "show", Annotations: readOnly,
		Description: "Read whole rows by id, and what happened just before and after."})
	addTool(server, options, why, &sdk.Tool{Name: "why", Annotations: readOnly,
		Description: "Find who asked for some code and what the agent said: the conversation behind a line, a file or a commit."})
	addTool(server, options, sessions, &sdk.Tool{Name: "sessions", Annotations: readOnly,
		Description: "List past sessions by day and branch, with title, outcome, commits and whether they merged."})
	addTool(server, options, readSession, &sdk.Tool{Name: "session", Annotations: readOnly,
		Description: "Read a past conversation, with its tool calls folded."})
	addTool(server, options, reportPullRequest, &sdk.Tool{Name: "pr", Annotations: readOnly,
		Description: "Say what was asked for a pull request, which lines were kept, the last test run and the tokens."})
	addTool(server, options, listCorrections, &sdk.Tool{Name: "corrections", Annotations: readOnly,
		Description: "List what the user said when refusing or interrupting an agent, newest first."})
	addTool(server, options, addNote, &sdk.Tool{Name: "note", Annotations: &sdk.ToolAnnotations{
		DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false),
	},
		Description: "Store a decision or fact that later sessions need and the code does not show."})
	addTool(server, options, options.fetch, &sdk.Tool{Name: "fetch", Annotations: &sdk.ToolAnnotations{
		DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(true),
	},
		Description: "Index a web page, a site, a PDF, or a file or folder in the project, without reading it all. Returns its outline, or with query its best passages."})
	addTool(server, options, giveGuide, &sdk.Tool{Name: "guide", Annotations: readOnly,
		Description: "Get a session's current Session Guide: last request, failures, tasks and files."})
	return server
}

// addTool opens the store for each call, since the server outlives a branch switch, an upgrade and a repair.
func addTool[In any](
	server *sdk.Server, options Options, run func(context.Context, *workspace.Workspace, In) (string, error), tool *sdk.Tool,
) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("the arguments of %s have no schema: %v", tool.Name, err))
	}
	// A client may add arguments of its own.
	schema.AdditionalProperties = nil
	tool.InputSchema = schema
	sdk.AddTool(server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		roots, ask := rootsOf(ctx, request)
		if ask != nil {
			return ask, nil, nil
		}
		config := options.Config
		config.Dir = workingFolder(roots, config.Absolute("."))
		text, err := call(workspace.Interactive(ctx), config,
			func(ctx context.Context, w *workspace.Workspace) (string, error) { return run(ctx, w, in) })
		if err != nil {
			text += "error: " + plain.Text(err.Error())
			if advice := workspace.Hint(err); advice != "" {
				text += "\nhint: " + advice
			}
		}
		if plain.Units(text) > maxResult {
			text = plain.Cut(text, maxResult) + "\n[cut here; ask for less at a time]"
		}
		if unknown := unknownArguments(request.Params.Arguments, schema); len(unknown) > 0 {
			text = "[ignored, since this tool has no such argument: " + plain.Cut(plain.Line(strings.Join(unknown, ", ")),
				200) + "]\n" + text
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil, nil
	})
}

// withoutNulls takes an argument that is null for one that is absent. Some models send every argument.
func withoutNulls(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, isCall := request.GetParams().(*sdk.CallToolParamsRaw); isCall && call != nil {
			if arguments := agent.Decode[agent.Fields](call.Arguments); arguments != nil {
				maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
				call.Arguments = agent.Encode(arguments, "")
			}
		}
		return next(ctx, method, request)
	}
}

// schedulingArgument is one that a client may add to every tool for its own use.
const schedulingArgument = "wait_for_previous"

// unknownArguments returns the names that a schema lacks. A model that misspells a filter must not take the result for filtered.
func unknownArguments(arguments []byte, schema *jsonschema.Schema) []string {
	names := slices.Sorted(maps.Keys(agent.Decode[agent.Fields](arguments)))
	return lists.Without(names, func(name string) bool { return schema.Properties[name] != nil || name == schedulingArgument })
}

func call(
	ctx context.Context, config workspace.Config, run func(context.Context, *workspace.Workspace) (string, error),
) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	w, err := recovery.Open(ctx, config)
	if err != nil {
		return "", err
	}
	text, err = run(ctx, w)
	return text, errors.Join(err, w.Close())
}

func newPage() *render.Page { return &render.Page{Now: time.Now()} }

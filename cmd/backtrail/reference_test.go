//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/backtrail-dev/backtrail/internal/corrections"
	"github.com/backtrail-dev/backtrail/internal/export"
	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/pullrequest"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/stats"
	"github.com/backtrail-dev/backtrail/internal/usage"
)

func TestTheListOfCommandsIsTheHelp(t *testing.T) {
	const path, marker = "../../docs/commands.md", "<!-- `make manual` writes the rest from the help. -->\n"
	introduction, _, _ := strings.Cut(readFile(t, path), marker)
	page, group := introduction+marker, ""
	for _, command := range newParser(&cli{}, nil).Model.Leaves(true) {
		if title := strings.TrimSuffix(command.ClosestGroup().Title, ":"); title != group {
			page, group = page+"\n## "+title+"\n", title
		}
		has(t, command.Detail, "Example")
		page += fmt.Sprintf("\n### %s\n\n%s\n%s", command.Path(), command.Help, tableOfArguments(command))
	}
	if *update {
		check(t, os.WriteFile(path, []byte(page), 0o600))
	}
	if readFile(t, path) != page {
		t.Error("docs/commands.md differs from the help; run make manual")
	}
}

func tableOfArguments(command *kong.Node) (table string) {
	row := func(name, help string) {
		table = cmp.Or(table, "\n| Argument | Meaning |\n|---|---|\n")
		table += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), help)
	}
	for _, argument := range command.Positional {
		row(argument.Summary(), argument.Help)
	}
	for _, flag := range command.Flags {
		if flag.Hidden {
			continue
		}
		name := flag.String()
		if flag.Tag.Negatable != "" {
			name += ", --no-" + flag.Name
		}
		row(name, flag.Help)
	}
	return table
}

func TestEveryJSONFieldIsInTheManual(t *testing.T) {
	page := readFile(t, "../../docs/json.md")
	for _, printed := range []reflect.Type{
		reflect.TypeFor[search.Hit](), reflect.TypeFor[search.Shown](), reflect.TypeFor[export.Line](), reflect.TypeFor[history.Answer](),
		reflect.TypeFor[history.LogEntry](), reflect.TypeFor[session.Listed](), reflect.TypeFor[session.Conversation](),
		reflect.TypeFor[pullrequest.Report](), reflect.TypeFor[usage.Group](), reflect.TypeFor[corrections.Correction](),
		reflect.TypeFor[stats.Stats](), reflect.TypeFor[fetch.Fetched](),
	} {
		for _, name := range jsonNames(printed) {
			if !strings.Contains(page, "`"+name+"`") {
				t.Errorf("docs/json.md lacks %s of %v", name, printed)
			}
		}
	}
}

func jsonNames(of reflect.Type) (names []string) {
	// Only import reads what is inside these.
	opaque := []string{"work", "session_info", "usage", "lines"}
	for of.Kind() == reflect.Slice || of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		if !field.Anonymous {
			names = append(names, cmp.Or(name, field.Name))
		}
		if !slices.Contains(opaque, name) {
			names = append(names, jsonNames(field.Type)...)
		}
	}
	return names
}

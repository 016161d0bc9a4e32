// Package shell reads command lines. It never runs them.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// maxParsed bounds the parser's work, which recurses on nested input.
const maxParsed = 32 << 10

// A Call is one simple command, without its variable assignments and wrappers.
type Call struct {
	// Args are the words with quoting removed. Expansions stay as written.
	Args []string
	// Reads and Writes are the files that it is redirected from and to.
	Reads, Writes []string
	// Input is the text of its here-document or here-string.
	Input string
	// Piped is set when its input is another command's output.
	Piped bool
	// Masked is set when its exit code is not the whole line's: a pipe, ";" or "||" follows.
	Masked bool
}

// Program returns the name of the program, without its folder or the ending that it has on Windows.
func (c Call) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return ProgramName(c.Args[0])
}

// ProgramName is [Call.Program] for a path.
func ProgramName(file string) string {
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	if ending := path.Ext(name); lists.IsOneOf(strings.ToLower(ending), ".exe", ".cmd", ".bat") {
		return strings.ToLower(strings.TrimSuffix(name, ending))
	}
	return name
}

func (c Call) String() string { return strings.Join(c.Args, " ") }

// Operands returns the arguments that are not flags.
func (c Call) Operands() []string {
	if len(c.Args) == 0 {
		return nil
	}
	return lists.Without(c.Args[1:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// Parse returns the calls of a command line in order. Those of PowerShell become their POSIX equivalents.
// A line that is not valid is taken as one call.
func Parse(line string) []Call {
	line = line[:min(len(line), maxParsed)]
	if calls, isPowerShell := parsePowerShell(line); isPowerShell {
		return calls
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		first, _, _ := strings.Cut(line, "\n")
		return []Call{{Args: unwrap(strings.Fields(first))}}
	}
	p := parser{line: line}
	p.list(file.Stmts, Call{})
	return p.calls
}

type parser struct {
	line  string
	calls []Call
}

func (p *parser) list(statements []*syntax.Stmt, context Call) {
	for i, statement := range statements {
		inner := context
		inner.Masked = context.Masked || i < len(statements)-1
		p.statement(statement, inner)
	}
}

func (p *parser) statement(s *syntax.Stmt, context Call) {
	if s == nil {
		return
	}
	for _, redirect := range s.Redirs {
		switch redirect.Op {
		case syntax.RdrIn:
			context.Reads = append(slices.Clip(context.Reads), p.word(redirect.Word))
		case syntax.WordHdoc:
			context.Input = p.word(redirect.Word)
		case syntax.Hdoc, syntax.DashHdoc:
			if redirect.Hdoc != nil {
				context.Input = p.join(redirect.Hdoc.Parts, true)
			}
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			context.Writes = append(slices.Clip(context.Writes), p.word(redirect.Word))
		}
	}
	switch command := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		p.call(command, context)
	case *syntax.BinaryCmd:
		left, right := context, context
		left.Masked = context.Masked || command.Op != syntax.AndStmt
		right.Piped = context.Piped || command.Op == syntax.Pipe || command.Op == syntax.PipeAll
		p.statement(command.X, left)
		p.statement(command.Y, right)
	case *syntax.Subshell:
		p.list(command.Stmts, context)
	case *syntax.Block:
		p.list(command.Stmts, context)
	case *syntax.TimeClause:
		p.statement(command.Stmt, context)
	default:
		context.Masked = true
		syntax.Walk(command, func(node syntax.Node) bool {
			inner, isStatement := node.(*syntax.Stmt)
			if isStatement {
				p.statement(inner, context)
			}
			return !isStatement
		})
	}
}

func (p *parser) call(expression *syntax.CallExpr, call Call) {
	for _, word := range expression.Args {
		call.Args = append(call.Args, p.word(word))
	}
	call.Args = unwrap(call.Args)
	isShell := lists.IsOneOf(call.Program(), "sh", "bash", "zsh")
	if isShell && len(call.Args) == 3 && (call.Args[1] == "-c" || call.Args[1] == "-lc") {
		for _, inner := range Parse(call.Args[2]) {
			inner.Masked = inner.Masked || call.Masked
			p.calls = append(p.calls, inner)
		}
	} else if inner := nested(call); inner != nil {
		p.calls = append(p.calls, inner...)
	} else if len(call.Args) > 0 {
		p.calls = append(p.calls, call)
	}
}

func (p *parser) word(word *syntax.Word) string { return p.join(word.Parts, false) }

func (p *parser) join(parts []syntax.WordPart, quoted bool) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(p.join(part.Parts, true))
		default:
			end := min(int(part.End().Offset()), len(p.line))
			out.WriteString(p.line[min(int(part.Pos().Offset()), end):end])
		}
	}
	return out.String()
}

func unescape(literal string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.ContainsRune("\"$`\\", rune(literal[i+1]))) {
			i++
		}
		out.WriteByte(literal[i])
	}
	return out.String()
}

// wrappers run the rest of their arguments as a command.
var wrappers = []string{"env", "sudo", "time", "timeout", "nice", "nohup", "exec", "stdbuf"}

func unwrap(args []string) []string {
	for len(args) > 1 && slices.Contains(wrappers, path.Base(args[0])) {
		args = args[1:]
		for len(args) > 1 && isWrapperOption(args[0]) {
			args = args[1:]
		}
	}
	return args
}

func isWrapperOption(arg string) bool {
	return arg == "" || arg[0] == '-' || '0' <= arg[0] && arg[0] <= '9' || strings.Contains(arg, "=")
}

// Join returns a command line that a POSIX shell reads back as args.
func Join(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if arg == "" || strings.ContainsFunc(arg, needsQuotes) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	isAlphanumeric := 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	return !isAlphanumeric && !strings.ContainsRune("_-+=@%:,./", r)
}

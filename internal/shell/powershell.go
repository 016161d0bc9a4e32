package shell

import (
	"runtime"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A scanner splits a line of PowerShell into calls. It reads words, quotes, pipes and redirections, and no other grammar.
type scanner struct {
	line  string
	at    int
	calls []Call
	// call is the one in hand. target is where its next word goes, if that follows a redirection.
	call   Call
	target *[]string
	// isPowerShell is set by what only PowerShell has.
	isPowerShell bool
}

// parsePowerShell also reports whether the line shows itself to be PowerShell. Rows do not say which shell ran them.
func parsePowerShell(line string) (calls []Call, isPowerShell bool) {
	if strings.Contains(line, "<<") && !strings.Contains(line, "\n'@") && !strings.Contains(line, "\n\"@") {
		// This is a here-document, so it is another shell's line, whatever the document holds.
		return nil, false
	}
	s := &scanner{line: line}
	for s.at < len(line) {
		s.step()
	}
	s.endCall("")
	return s.calls, s.isPowerShell
}

func (s *scanner) skip(token string) bool {
	isNext := strings.HasPrefix(s.line[s.at:], token)
	if isNext {
		s.at += len(token)
	}
	return isNext
}

func (s *scanner) step() {
	for _, space := range []string{" ", "\t", "\r", ",", "`\n", "`\r\n", "2>&1", "*>&1"} {
		if s.skip(space) {
			return
		}
	}
	if joined, isJoined := s.joinedPath(); isJoined {
		s.add(joined)
		return
	}
	for _, separator := range []string{"&&", "||", "|", ";", "\n", "(", ")", "{", "}"} {
		if s.skip(separator) {
			s.endCall(separator)
			return
		}
	}
	for _, redirection := range []string{">>", ">", "2>>", "2>", "*>>", "*>"} {
		if s.skip(redirection) {
			s.target = &s.call.Writes
			return
		}
	}
	switch {
	case s.skip("<#"):
		s.until("#>")
	case s.skip("#"):
		s.until("\n")
		s.endCall("\n")
	case s.skip("&"):
		// At the start of a call, it runs the program that the next word names.
		s.isPowerShell = s.isPowerShell || len(s.call.Args) == 0 && len(s.calls) == 0
	default:
		s.add(s.word())
	}
}

func (s *scanner) add(word string) {
	if s.target == nil {
		s.call.Args = append(s.call.Args, word)
	} else if !strings.EqualFold(word, "nul") {
		*s.target = append(*s.target, word)
	}
	s.target = nil
}

// joinedPath reads "(Join-Path a b)" as the one word that it stands for.
func (s *scanner) joinedPath() (path string, isNext bool) {
	const opening = "(Join-Path "
	if !strings.EqualFold(s.line[s.at:min(s.at+len(opening), len(s.line))], opening) {
		return "", false
	}
	s.at += len(opening)
	s.isPowerShell = true
	var parts []string
	for s.at < len(s.line) && !s.skip(")") {
		if s.skip(" ") {
			continue
		}
		if part := s.word(); !strings.HasPrefix(part, "-") {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/"), true
}

// until returns the text before a token, and moves past both.
func (s *scanner) until(token string) string {
	text, _, _ := strings.Cut(s.line[s.at:], token)
	s.at = min(s.at+len(text)+len(token), len(s.line))
	return text
}

func (s *scanner) word() string {
	var word strings.Builder
	start, isQuoted := s.at, false
	for s.at < len(s.line) && (s.at == start || !strings.ContainsRune(" \t\r\n;|&(){},>", rune(s.line[s.at]))) {
		switch {
		case s.skip("@'\n"), s.skip("@'\r\n"), s.skip("@\"\n"), s.skip("@\"\r\n"):
			quote := strings.TrimSpace(s.line[start:s.at])
			word.WriteString(s.until("\n" + quote[len(quote)-1:] + "@"))
			s.isPowerShell, isQuoted = true, true
		case s.skip("'"):
			word.WriteString(s.quoted('\''))
			isQuoted = true
		case s.skip(`"`):
			word.WriteString(s.quoted('"'))
			isQuoted = true
		default:
			word.WriteByte(s.line[s.at])
			s.at++
		}
	}
	text := word.String()
	if !isQuoted && (isWindowsPath(text) || isEnvironment(text)) {
		s.isPowerShell = true
	}
	return text
}

// quoted reads to the closing quote. One that is doubled stands for itself.
func (s *scanner) quoted(quote byte) string {
	var text strings.Builder
	for ; s.at < len(s.line); s.at++ {
		c, hasNext := s.line[s.at], s.at+1 < len(s.line)
		switch {
		case hasNext && (c == quote && s.line[s.at+1] == quote || c == '`' && quote == '"'):
			s.at++
		case c == quote:
			s.at++
			return text.String()
		}
		text.WriteByte(s.line[s.at])
	}
	return text.String()
}

func (s *scanner) endCall(separator string) {
	call := s.call
	s.call, s.target = Call{Piped: separator == "|" || call.Piped && len(call.Args) == 0}, nil
	if len(call.Args) > 2 && strings.HasPrefix(call.Args[0], "$") && call.Args[1] == "=" {
		// An assignment may run a command.
		call.Args = call.Args[2:]
	}
	if len(call.Args) == 0 {
		return
	}
	s.isPowerShell = s.isPowerShell || isCmdlet(call.Args[0])
	hasMore := strings.Trim(s.line[s.at:], " \t\r\n;)}") != ""
	call.Masked = hasMore && separator != "&&"
	s.calls = append(s.calls, asPOSIX(call)...)
}

func isEnvironment(word string) bool {
	word = strings.ToLower(word)
	return strings.HasPrefix(word, "$env:") || strings.TrimRight(word, `*\`) == "env:"
}

// isWindowsPath recognises a word such as src\new.go or .\build. In a POSIX shell, such a backslash would do nothing.
func isWindowsPath(word string) bool {
	if strings.HasPrefix(word, `.\`) || strings.HasPrefix(word, `..\`) || paths.IsWindows(word) && word[0] != '\\' && word[2] == '\\' {
		return true
	}
	folder, _, _ := strings.Cut(word, `\`)
	name := word[strings.LastIndexByte(word, '\\')+1:]
	isPlain := !strings.ContainsAny(word, `*?+[]^$/`)
	return folder != "" && folder != word && isPlain && (strings.LastIndexByte(name, '.') > 0 || name == ".env")
}

// JoinPowerShell returns a command line that PowerShell reads back as args.
func JoinPowerShell(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if arg == "" || strings.ContainsFunc(arg, needsQuotes) || strings.ContainsAny(arg, "@,%") {
			// It takes typographic quotes for plain ones.
			quoted[i] = "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(arg) + "'"
		}
	}
	if len(args) > 0 && quoted[0] != args[0] {
		// A quoted first word would be only a string.
		return "& " + strings.Join(quoted, " ")
	}
	return strings.Join(quoted, " ")
}

// ForUser returns a line that runs some commands in turn, in the usual shell of this system.
func ForUser(commands ...[]string) string {
	join, then := Join, " && "
	if runtime.GOOS == "windows" {
		// The PowerShell that comes with Windows has no "&&".
		join, then = JoinPowerShell, "; "
	}
	var parts []string
	for _, command := range commands {
		parts = append(parts, join(command...))
	}
	return strings.Join(parts, then)
}

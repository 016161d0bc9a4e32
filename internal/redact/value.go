package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// gap is what may stand between a name and its value. The first group is the operator, if there is one.
var gap = sync.OnceValue(func() *regexp.Regexp {
	const (
		closing = "[\\\\\"'`\\]*]*"
		// A type, as in "password: str =" and "var password string =".
		declaration = `(?:(?:: *| +)[&*]?[A-Za-z][\w.\[\]|' ]{0,30}? +=)`
		// The value of a name that is itself given as a value, in Kubernetes and its kin.
		paired = `(?:,?\s*\\?["']?[vV]alue\\?["']? *[:=])`
		block  = `(?:: *[|>][-+]?\r?\n)`
	)
	return regexp.MustCompile(`^` + closing + `(` + paired + `|` + block + `|` + declaration + `|[ \t]*(?::=|=>|[:=,]))?(?:\*\*)?[ \t]*`)
})

// maxValue bounds how far a value is read.
const maxValue = 4096

// givenValue finds the value after a name. For a password any value counts; a token must also look like one.
func givenValue(text string, n name) (span, bool) {
	rest := text[n.end:min(n.end+maxValue, len(text))]
	if rest == "" || !strings.ContainsRune("\\\"'`]* \t\r\n=:", rune(rest[0])) {
		return span{}, false
	}
	found := gap().FindStringSubmatchIndex(rest[:min(len(rest), 120)])
	between, operator := rest[:found[1]], ""
	if found[2] >= 0 {
		operator = strings.TrimSpace(rest[found[2]:found[3]])
	}
	at := n.end + found[1]
	line, _, _ := strings.Cut(rest[found[1]:], "\n")
	isFlag, isConstant := strings.HasPrefix(n.text, "-"), n.text == strings.ToUpper(n.text)
	if value, offset, ok := quotedValue(line); ok {
		switch {
		case operator == "" && (!isFlag && n.word != "password" || between != " "):
			// Only a flag, SQL and prose give a value with no operator.
			return span{}, false
		case operator == "," && (!isFlag && !isConstant || value == strings.ToUpper(value) || strings.HasPrefix(value, "-")):
			// An argument after a variable's name is its default, unless this is a list of names.
			return span{}, false
		}
		return span{at + offset, at + offset + len(value)}, isQuotedSecret(value, n, between)
	}
	isFlagsValue := isFlag && between != "" && !strings.HasPrefix(line, "-")
	isAssigned := operator != "" && operator != "," || operator == "" && isFlagsValue
	if isComparison := strings.HasPrefix(line, "="); !isAssigned || isComparison {
		return span{}, false
	}
	value := line
	if end := strings.IndexAny(line, " \t\r\"'`"); end >= 0 {
		value = line[:end]
	}
	isVariable := between == "=" && (isConstant || isFlag)
	isInList := between == "=" && n.start > 0 && strings.ContainsRune("?&;", rune(text[n.start-1]))
	if isInList {
		// A URL's query or a connection string.
		value, _, _ = strings.Cut(strings.ReplaceAll(value, ";", "&"), "&")
	}
	value = strings.TrimRight(value, ",;")
	isFolder := strings.HasSuffix(n.text, "PWD") && strings.HasPrefix(value, "/") && !isInList
	isCount := n.word == "token" && n.suffix == "s" && strings.Contains(strings.TrimRight(value, "="), "=")
	if !mayBeSecret(value) || isFolder || isCount || !n.isPassword() && len(value) < 12 && strings.Trim(value, "0123456789") == "" {
		return span{}, false
	}
	setting, _, _ := strings.Cut(line, " #")
	standsAlone := strings.TrimSpace(setting) == value && !strings.Contains(between, " =") && operator != ":="
	return span{at, at + len(value)}, isVariable || isInList || looksLikeSecret(value, n.text, standsAlone || isFlag)
}

// quotedValue returns the string literal that line begins with, and where its content starts.
func quotedValue(line string) (value string, offset int, ok bool) {
	// A list's bracket, or a prefix as in b"…".
	if len(line) > 1 && strings.ContainsRune("[bru@", rune(line[0])) {
		offset = 1
	}
	for _, quote := range []string{`"`, `'`, `\"`, "`"} {
		if inside, ok := strings.CutPrefix(line[offset:], quote); ok {
			return inside[:closingQuote(inside, quote)], offset + len(quote), true
		}
	}
	return "", 0, false
}

func closingQuote(inside, quote string) int {
	for i := 0; i < len(inside); i++ {
		if strings.HasPrefix(inside[i:], quote) {
			return i
		}
		if inside[i] == '\\' {
			i++
		}
	}
	return len(inside)
}

func isQuotedSecret(value string, n name, between string) bool {
	// The quote may be the end of a string, as in "token: " + token, and not the start of one.
	if !mayBeSecret(value) || strings.ContainsRune(" ,)+", rune(value[0])) {
		return false
	}
	// In "the tests pass: `make test`" the word is a verb.
	if n.text == "pass" && strings.Contains(value, " ") {
		return false
	}
	isWords := strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-_ ") == ""
	return n.isPassword() || between == "=" || !isWords || len(value) >= 16 && !strings.Contains(value, " ")
}

// looksLikeSecret distinguishes an unquoted secret from code and prose, as in
// `token = lexer.Next()` or "the password: it is never stored".
func looksLikeSecret(value, name string, standsAlone bool) bool {
	value = strings.TrimRight(value, ")}].")
	if strings.ContainsAny(value, "([{<") || value == "" || strings.ContainsRune("&*", rune(value[0])) {
		return false
	}
	lowerValue := strings.ToLower(value)
	if slices.Contains(typeNames, lowerValue) {
		return false
	}
	if strings.ContainsAny(value, "0123456789!@#%^+") {
		return len(value) >= 6
	}
	// A value that repeats the name, such as cfg.Password, is a variable.
	isVariable := strings.Contains(value, ".") || strings.HasSuffix(lowerValue, strings.ToLower(name[max(0, len(name)-5):]))
	return standsAlone && !isVariable && (len(value) >= 12 || strings.Contains(strings.ToLower(name), "passw"))
}

var typeNames = []string{"string", "bytes", "number", "boolean", "uint32", "uint64", "secretstr", "required", "optional"}

func mayBeSecret(value string) bool {
	return len(value) >= 4 && !isPlaceholder(value) && !isVersion(value)
}

// isVersion recognises what a manifest gives to a package whose name ends in "token": ^9.0.2, 0.7, >=1.2,<2 and the like.
func isVersion(value string) bool {
	number := strings.TrimLeft(value, "^~<>=v ")
	major, _, dotted := strings.Cut(number, ".")
	release, _, _ := strings.Cut(number, "-")
	return dotted && major != "" && len(major) <= 4 && len(number) <= 24 && strings.Trim(release, "0123456789.x*,<>=^|~ ") == "" ||
		strings.HasPrefix(value, "workspace:")
}

// isPlaceholder recognises what stands in for a secret: a variable, a template, or an earlier redaction.
func isPlaceholder(value string) bool {
	value = strings.Trim(value, `"'`)
	if name, ok := strings.CutPrefix(value, "$"); ok {
		// $TOKEN, ${token} and $(cat file), but not a password hash such as $2b$10$….
		beginsAsAName := name != "" && (name[0] > '9' || name[0] == '(')
		isVariable := beginsAsAName && !strings.Contains(name, "$") && !isRandom(name)
		return isVariable || strings.HasPrefix(name, "{")
	}
	return lists.IsOneOf(strings.ToLower(value), "true", "false", "null", "none", "undefined") ||
		strings.Trim(value, "*.xX") == "" || strings.HasSuffix(value, "REDACTED") ||
		slices.ContainsFunc([]string{"<", "{{", "%s", redacted[:len(redacted)-1]},
			func(opening string) bool { return strings.HasPrefix(value, opening) })
}

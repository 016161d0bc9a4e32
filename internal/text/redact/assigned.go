package redact

import (
	"slices"
	"strings"
)

var (
	// A name is secret-looking when it ends in one of these, or in one and then a suffix.
	secretNames    = []string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credentials", "auth"}
	secretSuffixes = []string{"", "s", "base", "prod", "production", "staging", "dev", "test", "live", "old", "new", "value"}
	// "key" alone is too common in code; it needs one of these in front.
	secretKeyKinds = []string{
		"api", "access", "secret", "private", "account", "signing", "encryption", "master", "license", "auth", "app", "service",
	}
)

// assignedSecrets finds the values given to secret-looking names: NAME=value,
// "name": "value", name: value and --name value.
func assignedSecrets(text, lower string, present *sieve) (spans []span) {
	isNamePart := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }
	for _, word := range secretNames {
		for at := present.first(lower, word); at >= 0; at = indexFrom(lower, word, at) {
			name, wordEnd := span{at, at + len(word)}, at+len(word)
			for name.end < min(len(text), wordEnd+20) && isNamePart(text[name.end]) {
				name.end++
			}
			at = wordEnd
			if name.end == len(text) || !strings.ContainsRune("\"'\\ \t\r\n=:]", rune(text[name.end])) {
				continue
			}
			for name.start > max(0, wordEnd-80) && isNamePart(text[name.start-1]) {
				name.start--
			}
			if !isSecretName(text[name.start:wordEnd-len(word)], word, text[name.start:name.end], lower[wordEnd:name.end]) {
				continue
			}
			if value, ok := assignedValue(text, name, strings.Contains(word, "pass") || word == "secret" || word == "pwd"); ok {
				spans = append(spans, value)
				at = value.end
			}
		}
	}
	return spans
}

// isSecretName judges a name that is stem, then one of secretNames, then suffix.
func isSecretName(stem, word, name, suffix string) bool {
	endsIn := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix(strings.TrimRight(strings.ToLower(stem), "_-"), kind) })
	}
	switch {
	case !slices.Contains(secretSuffixes, strings.Trim(suffix, "_-0123456789")):
		return false
	case word == "key":
		return endsIn(secretKeyKinds...) || strings.HasSuffix(name, "_KEY") && !endsIn("public", "primary", "foreign", "cache", "sort", "partition")
	case word == "pass" || word == "pwd" || word == "auth":
		// Not "bypass" or "oauth".
		return stem == "" || strings.HasSuffix(stem, "_")
	}
	return true
}

// assignedValue finds the value after a name. For a password any value counts; a token must also look like one.
func assignedValue(text string, name span, isPassword bool) (span, bool) {
	label := text[name.start:name.end]
	at := name.end + len(text[name.end:]) - len(strings.TrimLeft(text[name.end:], `\"']`))
	operator := at
	for at < len(text) && strings.ContainsRune(" \t=:>", rune(text[at])) {
		at++
	}
	spaced, isFlag := text[operator:at], strings.HasPrefix(label, "--")
	rest := text[at:min(at+4096, len(text))]
	line, nextLine, _ := strings.Cut(rest, "\n")
	switch bare := strings.TrimSpace(spaced); {
	case bare == "" && strings.TrimSpace(line) == "" && strings.HasPrefix(strings.TrimSpace(nextLine), "value:"):
		// Kubernetes names a variable on one line and gives its value on the next.
		at = indexFrom(text, "value:", at) + len("value")
		return assignedValue(text, span{at, at}, true)
	case label == "PASS" && bare == ":", label == "PWD":
		// A test's verdict, and the shell's folder.
		return span{}, false
	case bare == ":" && strings.TrimRight(line, "-\r") == "|":
		at += len(rest) - len(strings.TrimLeft(nextLine, " "))
		line, _, _ = strings.Cut(text[at:], "\n")
	case !slices.Contains([]string{"=", ":", ":=", "=>"}, bare) && (bare != "" || !isFlag || spaced == "" || strings.HasPrefix(line, "-")):
		return span{}, false
	}
	for _, opening := range []string{`"`, `'`, `\"`, `["`} {
		if inside, ok := strings.CutPrefix(line, opening); ok {
			value := inside[:closingQuote(inside, strings.TrimPrefix(opening, "["))]
			isWord := len(value) < 16 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-_ ") == ""
			return span{at + len(opening), at + len(opening) + len(value)}, len(value) >= 4 && !isPlaceholder(value) && (isPassword || !isWord || spaced == "=")
		}
	}
	value := line
	if end := strings.IndexAny(line, " \t\r\"'`"); end >= 0 {
		value = line[:end]
	}
	isVariable := spaced == "=" && (label == strings.ToUpper(label) || isFlag)
	if name.start > 0 && strings.ContainsRune("?&;", rune(text[name.start-1])) && spaced == "=" {
		// A URL's query or a connection string.
		value, _, _ = strings.Cut(strings.ReplaceAll(value, ";", "&"), "&")
		isVariable = true
	}
	value = strings.TrimRight(value, ",;")
	if len(value) < 4 || isPlaceholder(value) || !isPassword && len(value) < 12 && strings.Trim(value, "0123456789") == "" {
		return span{}, false
	}
	setting, _, _ := strings.Cut(line, " #")
	standsAlone := strings.TrimSpace(setting) == value && !strings.Contains(spaced, " =") && !strings.Contains(spaced, ":=")
	return span{at, at + len(value)}, isVariable || looksLikeSecret(value, label, standsAlone || isFlag)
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

// looksLikeSecret tells an unquoted secret from code and prose, as in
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
	isVariable := strings.Contains(value, ".") || name != "" && strings.HasSuffix(lowerValue, strings.ToLower(name[max(0, len(name)-5):]))
	return standsAlone && !isVariable && (len(value) >= 12 || strings.Contains(strings.ToLower(name), "passw") || name == "")
}

var typeNames = []string{"string", "bytes", "number", "boolean", "uint32", "uint64", "secretstr", "required", "optional"}

// isPlaceholder recognises what stands in for a secret: a variable, a template, or an earlier redaction.
func isPlaceholder(value string) bool {
	value = strings.Trim(value, `"'`)
	if name, ok := strings.CutPrefix(value, "$"); ok {
		// $TOKEN, ${token} and $(cat file), but not a password hash such as $2b$10$….
		return name != "" && !strings.Contains(name, "$") && (name[0] > '9' || name[0] == '(') || strings.HasPrefix(name, "{")
	}
	return slices.Contains([]string{"true", "false", "null", "none", "undefined"}, strings.ToLower(value)) ||
		strings.Trim(value, "*.xX") == "" ||
		slices.ContainsFunc([]string{"<", "{{", "%s", redacted[:len(redacted)-1]},
			func(opening string) bool { return strings.HasPrefix(value, opening) })
}

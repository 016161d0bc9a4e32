package index

import (
	"slices"
	"strings"
)

// secretRules each have a sample that must match, and one that must not, in the tests.
var secretRules = []secretRule{
	{name: "github", keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		pattern: `\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`},
	{name: "gitlab", keywords: []string{"glpat-"}, pattern: `\bglpat-[\w.-]{16,}`},
	{name: "model provider", keywords: []string{"sk-"},
		pattern: `\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,})`},
	{name: "stripe", keywords: []string{"sk_", "rk_", "whsec_"},
		pattern: `\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`},
	{name: "slack", keywords: []string{"xox", "xapp-"}, pattern: `\b(?:xox[a-z]|xapp)-[\w-]{10,}`},
	{name: "webhook", keywords: []string{"hooks.slack.com", "api/webhooks/"},
		pattern: `(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`},
	{name: "registry", keywords: []string{"npm_", "pypi-", "hf_", "dckr_pat_", "dop_v1_"},
		pattern: `\b(?:(?:npm|hf|dop_v1)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,})`},
	{name: "sendgrid", keywords: []string{"sg."}, pattern: `\bSG\.[\w-]{16,}\.[\w-]{16,}`},
	{name: "aws", keywords: []string{"akia", "asia"}, pattern: `\bA[KS]IA[A-Z0-9]{16}\b`},
	{name: "google", keywords: []string{"aiza", "ya29.", "gocspx-"},
		pattern: `\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})`},
	{name: "signed url", keywords: []string{"sig=", "signature="},
		pattern: `(?i)[?&](?:sig|[\w-]*signature)=([\w%+/=-]{16,})`},
	{name: "jwt", keywords: []string{"eyj"}, pattern: `\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`},
	{name: "authorization", keywords: []string{"authorization"},
		pattern: `(?i)authorization\\?["']?\s*[:=,]\s*\\?["']?(?:(?:bearer|basic|token|digest|apikey)\s+|\b)` +
			`([\w.~+/-]*[\d=][\w.~+/=-]{3,}|[\w~+/-]{16,}=*)`},
	{name: "bearer", keywords: []string{"bearer "}, pattern: `(?i)\bbearer ([\w.~+/-]{20,}=*)`},
	{name: "cookie", keywords: []string{"cookie:"}, pattern: `(?i)\bcookie: *([\w-]+=[^\s"']{8,}(?: [^\s"']+)*)`},
	{name: "url password", keywords: []string{"://"}, pattern: `://[^\s:/@"']*:([^\s/"']+)@`},
	{name: "basic auth flag", keywords: []string{"curl "},
		pattern: `\s(?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"']+)`},
	{name: "password flag", keywords: []string{"mysql", "mariadb", "sshpass", "login ", "redis-cli"},
		pattern: `\b(?:(?:mysql|mariadb)\w*\s(?:[^|;&]*\s)?-p|sshpass -p ?|(?:docker|podman) login\s(?:[^|;&]*\s)?-p ?|` +
			`redis-cli\s(?:[^|;&]*\s)?-a )("[^"]+"|'[^']+'|\S+)`},
}

var (
	secretExtensions = []string{".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".tfvars"}
	secretFiles      = []string{
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", ".aws/credentials", ".kube/config", ".docker/config.json", "credentials.json",
		".credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", ".dev.vars",
	}
	filePrinters = []string{
		"cat", "bat", "head", "tail", "less", "more", "grep", "egrep", "rg", "sed", "awk", "cut", "sort", "uniq", "tr",
		"nl", "tac", "tee", "strings", "xxd", "od", "base64", "diff", "jq", "yq", "git", "openssl", "source", ".", "xargs",
	}
	// A name is secret-looking when it ends in one of these.
	secretNames = []string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credentials", "auth"}
	// "key" alone is too common in code; it needs one of these in front.
	secretKeyKinds = []string{
		"api", "access", "secret", "private", "account", "signing", "encryption", "master", "license", "auth", "app", "service",
	}
)

// assignedSecrets finds the values given to secret-looking names: NAME=value,
// "name": "value", name: value and --name value.
func assignedSecrets(text, lower string) (spans []span) {
	for _, ending := range secretNames {
		for at := indexFrom(lower, ending, 0); at >= 0; at = indexFrom(lower, ending, at) {
			start, end := at, at+len(ending)
			at = end
			if end == len(text) || !strings.ContainsRune("\"'\\ \t=:]", rune(text[end])) {
				continue
			}
			for start > max(0, end-80) && (isAlphanumeric(text[start-1]) || text[start-1] == '_' || text[start-1] == '-') {
				start--
			}
			if !isSecretName(text[start:end], ending) {
				continue
			}
			if value, ok := assignedValue(text, span{start, end}); ok {
				spans = append(spans, value)
				at = value.end
			}
		}
	}
	return spans
}

func isSecretName(name, ending string) bool {
	stem := name[:len(name)-len(ending)]
	lowerStem := strings.TrimRight(strings.ToLower(stem), "_-")
	switch ending {
	case "key":
		isVariable := strings.HasSuffix(name, "_KEY") && !slices.ContainsFunc(
			[]string{"public", "primary", "foreign", "cache", "sort", "partition"},
			func(kind string) bool { return strings.HasSuffix(lowerStem, kind) })
		return isVariable ||
			slices.ContainsFunc(secretKeyKinds, func(kind string) bool { return strings.HasSuffix(lowerStem, kind) })
	case "pass", "pwd", "auth":
		// Not "--- PASS:", "bypass" or $PWD.
		return strings.HasSuffix(stem, "_")
	}
	return true
}

func assignedValue(text string, name span) (span, bool) {
	rest := strings.TrimLeft(text[name.end:min(name.end+3, len(text))], `\"']`)
	at := min(name.end+3, len(text)) - len(rest)
	operator := at
	for at < len(text) && strings.ContainsRune(" \t=:>", rune(text[at])) {
		at++
	}
	spaced := text[operator:at]
	isFlag := strings.HasPrefix(text[name.start:], "--")
	switch strings.TrimSpace(spaced) {
	case "=", ":", ":=", "=>":
	case "":
		if !isFlag || spaced == "" || strings.HasPrefix(text[at:], "-") {
			return span{}, false
		}
	default:
		return span{}, false
	}
	line, _, _ := strings.Cut(text[at:min(at+4096, len(text))], "\n")
	for _, quote := range []string{`"`, `'`, `\"`} {
		if inside, ok := strings.CutPrefix(line, quote); ok {
			value := inside[:closingQuote(inside, quote)]
			return span{at + len(quote), at + len(quote) + len(value)}, len(value) >= 4 && !isPlaceholder(value)
		}
	}
	value := line
	if end := strings.IndexAny(line, " \t\r\"'`"); end >= 0 {
		value = line[:end]
	}
	label := text[name.start:name.end]
	isVariable := spaced == "=" && label == strings.ToUpper(label)
	if name.start > 0 && strings.ContainsRune("?&", rune(text[name.start-1])) {
		value, _, _ = strings.Cut(value, "&")
		isVariable = true
	}
	value = strings.TrimRight(value, ",;")
	if len(value) < 4 || isPlaceholder(value) {
		return span{}, false
	}
	isSetting := strings.TrimSpace(line) == value && !strings.Contains(spaced, " =") && !strings.Contains(spaced, ":=")
	return span{at, at + len(value)}, isVariable || isFlag && spaced == "=" || looksLikeSecret(value, label, isSetting || isFlag)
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
	isVariable := strings.Contains(value, ".") || strings.HasSuffix(lowerValue, strings.ToLower(name[max(0, len(name)-5):]))
	return standsAlone && !isVariable && (len(value) >= 12 || strings.Contains(strings.ToLower(name), "pass"))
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

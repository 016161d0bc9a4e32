package redact

import "strings"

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
		pattern: `(?i)authorization\\?["'\]]*\s*[:=,]\s*\\?["']?(?:[a-z][\w-]* +)?` +
			`(\w+=(?:\\?"[^"]*"|[^\s"',=]+)(?:, *\w+=(?:\\?"[^"]*"|[^\s"',]+))*|[\w.~+/:-]*[\d=][\w.~+/=:-]*|[\w~+/-]{16,}=*)`,
		unless: func(value string) bool { return len(value) < 6 }},
	{name: "bearer", keywords: []string{"bearer "}, pattern: `(?i)\bbearer ([\w.~+/-]{20,}=*)`},
	{name: "cookie", keywords: []string{"cookie"},
		pattern: `(?i)(?:\bcookie\\?["'\]]*(?::|,|\s*=)|--cookie) *\\?["']?([\w.-]+=(?:"[^"]*"|[^\s"';]+)(?:; *[\w.-]+(?:=(?:"[^"]*"|[^\s"';]*))?)*)`},
	{name: "url password", keywords: []string{"://"}, pattern: `://[^\s:/"']*:([^\s"']+)@[\w\[]`, unless: isPortAndPath},
	{name: "database address", keywords: []string{"@tcp(", "@unix("}, pattern: `\w:([^\s"':]+)@(?:tcp|unix)\(`},
	{name: "url token", keywords: []string{"://"}, pattern: `https?://([A-Za-z0-9]{20,})@`},
	{name: "xml", keywords: []string{"password>", "secret>", "token>", "apikey>"},
		pattern: `(?i)<\w*(?:password|secret|token|apikey)>([^<\s]{4,})</`},
	{name: "setting by command", keywords: []string{"configure set ", "env ", "-storepass", "-keypass"},
		pattern: `(?:configure set \S*(?:secret|token)\S*|^\s*ENV \w*(?:TOKEN|SECRET|PASSWORD|_KEY)|-(?:store|key)pass) +(\S+)`},
	{name: "variable on windows", keywords: []string{"setx", "setenvironmentvariable", "env:"},
		pattern: `(?i)(?:\bsetx(?:\.exe)?(?: /m)? +|SetEnvironmentVariable\( *|\$\{env:|` +
			`\b(?:Set|New)-Item +(?:-Path +)?["']?Env:\\?(?:["']? +-Name +)?)["']?` +
			secretVariable + `["']?(?: *, *|\} *= *| +(?:-Value +)?)` + word},
	{name: "table of variables", keywords: []string{"token  ", "secret  ", "password  ", "key  "},
		pattern: `^ *` + secretVariable + ` {2,}(\S{8,})\s*$`},
	{name: "secure string", keywords: []string{"convertto-securestring"},
		pattern: `(?i)ConvertTo-SecureString(?: +-(?:AsPlainText|Force|String))* +("[^"]+"|'[^']+'|[^\s"'$()|;-][^\s)|;]*)`},
	{name: "piped to a secure string", keywords: []string{"convertto-securestring"},
		pattern: `(?i)("[^"]+"|'[^']+') *\| *ConvertTo-SecureString`},
	{name: "basic auth flag", keywords: []string{"curl "},
		pattern: `\s(?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"']+)`},
	{name: "password flag", keywords: []string{
		"mysql", "mariadb", "mongo", "sshpass", "login ", "redis-cli", "sqlcmd", "bcp ", "zip ", "unzip ", "ldap",
	},
		pattern: `\b(?:(?:mysql|mariadb)\w*` + flags + `-p|sshpass -p ?|(?:\w+ (?:registry )?login|mongo\w*)` + flags + `-p ?|redis-cli` + flags + `-a |` +
			`(?:sqlcmd|bcp|zip|unzip)` + flags + `-P ?|ldap\w+` + flags + `-w )` + word,
		unless: isPortMapping},
	{name: "value of a secret", keywords: []string{"secret", "put-parameter"},
		pattern: `(?:\bsecrets?(?:manager)?|put-parameter)` + flags + `(?:(?:--body|-b|--value|--secret-string)[ =]|--from-literal[ =][\w.-]+=)` + word},
	{name: "piped to a reader of secrets", keywords: []string{"echo ", "printf "},
		pattern: `\b(?:echo(?: -[ne]+)?|printf(?: ['"]?%s *['"]?)?) +` + word + ` *\|[^|;&]*(?:` + readers + `)`},
	{name: "typed to a reader of secrets", keywords: []string{"<<<"}, pattern: `(?:` + readers + `)[^|;&]*<<< *` + word},
	{name: "sql", keywords: []string{"identified "}, pattern: `(?i)identified (?:with \w+ )?by \\?['"]([^'"\\]+)`},
}

// Parts of the patterns for commands.
const (
	// flags are the arguments of the same command that come before the one in question.
	flags          = `\s(?:[^|;&]*\s)?`
	word           = `("[^"]+"|'[^']+'|[^\s"']+)`
	secretVariable = `\w*(?:TOKEN|SECRET|PASSWORD|PASSWD|_PASS|_PWD|_KEY|APIKEY)`
	// readers take a secret on their standard input.
	readers = `-stdin\b|--stdin\b|--with-token|\bsecrets? (?:set|create|put|versions)|chpasswd|\bpasswd\b|sudo -S|passphrase-fd|\blogin\b|kinit`
)

// isPortAndPath distinguishes "8443/users/me" in a URL whose path holds an address from a password with a slash in it.
func isPortAndPath(value string) bool {
	port := len(value) - len(strings.TrimLeft(value, "0123456789"))
	return 2 <= port && port <= 5 && port < len(value) && strings.Contains("/?#", value[port:port+1])
}

func isPortMapping(value string) bool {
	return strings.Contains(value, ":") && strings.Trim(value, `0123456789:."'/tcpud`) == ""
}

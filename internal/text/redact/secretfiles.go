package redact

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/text/shell"
	"github.com/backtrail-dev/backtrail/internal/text/toolchain"
)

const withheld = "[withheld: a file of secrets]"

var (
	secretExtensions = []string{".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".tfvars"}
	secretFiles      = []string{
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", ".aws/credentials", ".kube/config", ".docker/config.json", "credentials.json",
		".credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", ".dev.vars",
	}
	filePrinters = []string{
		"cat", "bat", "head", "tail", "less", "more", "grep", "egrep", "rg", "sed", "awk", "cut", "sort", "uniq", "tr",
		"nl", "tac", "tee", "strings", "xxd", "od", "base64", "diff", "openssl", "show", "blame",
	}
)

// IsSecretFile reports whether a path names a file whose content is never
// stored, such as .env or a private key.
func IsSecretFile(path string) bool {
	path = "/" + strings.ToLower(filepath.ToSlash(path))
	name, extension := filepath.Base(path), filepath.Ext(path)
	switch {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension), name == ".key", name == "process.env":
		return false
	case strings.HasPrefix(name, ".env."), slices.Contains(secretExtensions, extension):
		return true
	}
	return slices.ContainsFunc(secretFiles, func(file string) bool {
		return strings.HasSuffix(path, file) && path[len(path)-len(file)-1] == '/'
	})
}

func namesSecretFile(word string) bool {
	// git show names a file as REVISION:PATH, and a glob may end one.
	return strings.ContainsAny(word, "._") && IsSecretFile(strings.TrimRight(word[strings.LastIndexByte(word, ':')+1:], "*"))
}

// SecretFiles removes what a command writes to a file of secrets, and what it prints of one.
func SecretFiles(command, output string) (string, string) {
	fields := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\";|&<>()`", r) })
	if !slices.ContainsFunc(fields, namesSecretFile) {
		return command, withoutSecretLines(output)
	}
	for _, call := range shell.Parse(command) {
		written := toolchain.Written(call)
		if i := slices.IndexFunc(written, IsSecretFile); i >= 0 && !slices.Contains([]string{"cp", "mv", "rm", "touch", "git"}, call.Program()) {
			return call.Program() + " " + withheld + " " + written[i], hide(output)
		}
		if prints := slices.ContainsFunc(call.Args, func(arg string) bool { return slices.Contains(filePrinters, filepath.Base(arg)) }); prints &&
			(slices.ContainsFunc(call.Args, namesSecretFile) || slices.ContainsFunc(call.Reads, namesSecretFile)) {
			output = hide(output)
		}
	}
	return command, withoutSecretLines(output)
}

func hide(output string) string {
	if output == "" {
		return ""
	}
	return withheld
}

// withoutSecretLines removes such a file's lines from the output of grep and diff.
func withoutSecretLines(output string) string {
	var kept strings.Builder
	inSecretDiff := false
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, "+++ ") {
			inSecretDiff = slices.ContainsFunc(strings.Fields(line), namesSecretFile)
		} else if inSecretDiff && strings.ContainsRune("+- @", rune(line[0])) {
			continue
		} else if file := secretFileAtStart(line); file != "" {
			line = file + ":" + withheld + line[len(strings.TrimSuffix(line, "\n")):]
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// secretFileAtStart returns the file of secrets that grep has put before a match or a line of its context, or "".
func secretFileAtStart(line string) string {
	for i := 1; i < min(len(line), 300) && line[i-1] != ' ' && line[i-1] != ':'; i++ {
		if (line[i] == ':' || line[i] == '-') && namesSecretFile(line[:i]) {
			return line[:i]
		}
	}
	return ""
}

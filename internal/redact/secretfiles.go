package redact

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

const withheld = "[withheld: a file of secrets]"

var (
	secretExtensions = []string{".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".tfvars"}
	secretFiles      = []string{
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", ".aws/credentials", ".kube/config", ".docker/config.json", "credentials.json",
		".credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", ".dev.vars",
		"application_default_credentials.json",
	}
	secretFolders = []string{".aws", ".ssh", ".gnupg", ".kube"}
	// handlers use a file by its name and print nothing of it.
	handlers = []string{
		"ls", "stat", "test", "[", "wc", "file", "find", "cp", "mv", "rm", "ln", "touch", "chmod", "chown", "mkdir", "source", ".",
		"echo", "printf", "gh", "ssh-add", "scp", "rsync",
	}
	gitHandlers = []string{"add", "rm", "mv", "status", "commit", "check-ignore", "ls-files", "restore", "checkout", "update-index"}
	// fileFlags hand a file to a program that does its own work with it.
	fileFlags = []string{"--env-file", "-var-file", "--key", "--cert", "--cacert", "--kubeconfig", "--exclude"}
)

// IsSecretFile reports whether a path names a file whose content is never
// stored, such as .env or a private key.
func IsSecretFile(path string) bool {
	path = "/" + strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	name, extension := filepath.Base(path), filepath.Ext(path)
	switch {
	case lists.IsOneOf(extension, ".example", ".sample", ".template", ".dist", ".pub"), name == ".key", name == "process.env":
		return false
	case strings.HasPrefix(name, ".env."), slices.Contains(secretExtensions, extension):
		return true
	}
	return slices.ContainsFunc(secretFiles, func(file string) bool {
		return strings.HasSuffix(path, file) && path[len(path)-len(file)-1] == '/'
	})
}

func namesSecretFile(word string) bool {
	// git show names a file as REVISION:PATH, a flag as --file=PATH, and a glob may end one.
	word = strings.TrimRight(word[strings.LastIndexAny(word, ":=@")+1:], "*/")
	// In ".data.key" and "self.env" the ending is a field's name.
	isJQPath := path.Ext(word) == ".key" && word[0] == '.'
	isAttribute := strings.HasPrefix(word, "self.") || strings.HasSuffix(word, "meta.env")
	isField := !strings.Contains(word, "/") && (isJQPath || isAttribute)
	return strings.ContainsAny(word, "._") && !isField && (IsSecretFile(word) || slices.Contains(secretFolders, path.Base(word)))
}

// SecretFilesIn returns the words of a command that name files of secrets, however they are quoted or nested.
func SecretFilesIn(command string) (words []string) {
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\";|&<>()`,\\", r) }) {
		if namesSecretFile(word) {
			words = append(words, word[strings.LastIndexByte(word, '=')+1:])
		}
	}
	// On Windows a backslash parts a path, and some files are known only together with their folders.
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\";|&<>()`,", r) }) {
		parts := strings.Split(word, `\`)
		if len(parts) > 1 && !slices.ContainsFunc(parts, namesSecretFile) && IsSecretFile(word) {
			words = append(words, strings.Join(parts, "/"))
		}
	}
	return words
}

func mentions(text string) int { return len(SecretFilesIn(text)) }

// SecretFiles removes what a command writes to a file of secrets, and what it may print of one.
// A command that names such a file anywhere is taken to print it, unless it is known only to handle it.
func SecretFiles(command, output string) (string, string) {
	if output != "" && printsBareSecrets(command) {
		output = "[withheld: secret variables]"
	}
	named := mentions(command)
	if named == 0 {
		return command, withoutSecretLines(output)
	}
	calls := shell.Parse(command)
	if file := writtenSecretFile(command, calls); file != "" {
		return ": " + withheld + " > " + file, hide(output)
	}
	for i, call := range calls {
		passesOn := i+1 < len(calls) && calls[i+1].Piped && !lists.IsOneOf(calls[i+1].Program(), "head", "tail", "wc", "sort", "grep")
		if !passesOn {
			named -= handled(call)
		}
		// After the file was sourced, its content is in the environment.
		if printsVariables(call) {
			return command, hide(output)
		}
	}
	if named > 0 {
		return command, hide(output)
	}
	return command, withoutSecretLines(output)
}

func printsVariables(call shell.Call) bool {
	switch call.Program() {
	case "env", "printenv", "set", "export":
		return len(call.Args) < 3 && !strings.HasPrefix(strings.Join(call.Args[1:], ""), "-")
	case "echo", "printf":
		return strings.Contains(strings.ReplaceAll(call.String(), "$?", ""), "$")
	}
	return false
}

// handled counts the mentions in a call that cannot lead to the file being printed.
func handled(call shell.Call) (count int) {
	// git and gh are given substitutions for a message, whose text is prose.
	takesProse := lists.IsOneOf(call.Program(), "git", "gh")
	onlyHandles := isHandler(call)
	for i, arg := range call.Args {
		runsACommand := !takesProse && (strings.Contains(arg, "$(") || strings.Contains(arg, "`"))
		if (onlyHandles || isFlagsFile(call, i)) && !runsACommand {
			count += mentions(arg)
		}
	}
	return count
}

func isHandler(call shell.Call) bool {
	if call.Program() == "git" {
		return len(call.Args) > 1 && slices.Contains(gitHandlers, call.Args[1])
	}
	mayPrint := slices.Contains(call.Args, "-exec") || slices.Contains(call.Args, "/dev/stdout")
	return slices.Contains(handlers, call.Program()) && !mayPrint
}

// isFlagsFile reports whether an argument is the value of one of fileFlags, or ssh's key.
func isFlagsFile(call shell.Call, i int) bool {
	if flag, _, _ := strings.Cut(call.Args[i], "="); slices.Contains(fileFlags, flag) {
		return true
	}
	if i == 0 {
		return false
	}
	previous := call.Args[i-1]
	return slices.Contains(fileFlags, previous) || call.Program() == "ssh" && previous == "-i"
}

// writtenSecretFile returns a file of secrets that the command writes text to, or "".
func writtenSecretFile(command string, calls []shell.Call) string {
	// A redirection is read from the text, so that it is found inside ssh and sh -c too.
	for _, after := range strings.Split(command, ">")[1:] {
		target, _, _ := strings.Cut(strings.TrimLeft(after[:min(len(after), 300)], " |\\\"'"), "\n")
		target = withoutSubstitutions(target)
		target = strings.NewReplacer(`"`, "", `'`, "", `\`, "", ";", " ", "&", " ", ")", " ", "<", " ").Replace(target)
		if words := strings.Fields(target); len(words) > 0 && namesSecretFile(words[0]) {
			return words[0]
		}
	}
	for line := range strings.Lines(command) {
		// This is a header in a patch for apply_patch.
		if header, file, _ := strings.Cut(strings.TrimSpace(line), ": "); strings.HasPrefix(header, "*** ") && IsSecretFile(file) {
			return file
		}
	}
	if lower := lowerASCII(command); strings.Contains(lower, "::writeall") || strings.Contains(lower, "::appendall") {
		return SecretFilesIn(command)[0]
	}
	for _, call := range calls {
		if i := slices.IndexFunc(call.Writes, namesSecretFile); i >= 0 {
			return path.Base(call.Writes[i])
		}
		isInPlace := (call.Program() == "sed" || call.Program() == "perl") &&
			slices.ContainsFunc(call.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.Contains(arg, "i") })
		if i := slices.IndexFunc(call.Args, namesSecretFile); i >= 0 && (isInPlace || call.Program() == "tee") {
			return call.Args[i]
		}
	}
	return ""
}

// withoutSubstitutions takes out each command that works out part of a path, since its spaces would end the path.
func withoutSubstitutions(text string) string {
	var out strings.Builder
	depth, isInBackticks := 0, false
	for i, c := range text {
		switch {
		case c == '`':
			isInBackticks = !isInBackticks
		case c == '(' && (depth > 0 || strings.HasSuffix(text[:i], "$")):
			depth++
		case c == ')' && depth > 0:
			if depth--; depth == 0 {
				out.WriteString("DIR")
			}
		case depth == 0 && !isInBackticks:
			out.WriteRune(c)
		}
	}
	return out.String()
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
	for i := 1; i < min(len(line)-1, 300) && line[i-1] != ':'; i++ {
		if line[i] != ':' && line[i] != '-' {
			continue
		}
		// A sentence may end in such a name too, but then a space follows the colon, or the name is in no folder.
		file := line[:i]
		isSentence := strings.Contains(file, " ") && (line[i+1] == ' ' || !strings.Contains(file, "/") || strings.ContainsAny(file, "`="))
		if !isSentence && IsSecretFile(file) {
			return file
		}
	}
	return ""
}

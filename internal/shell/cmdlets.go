package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// verbs begin the names of cmdlets.
const verbs = " add clear convertfrom convertto copy export foreach format get import invoke join measure move new out pop push read " +
	"remove rename resolve select set sort split start stop tee test where write "

func isCmdlet(name string) bool {
	verb, noun, _ := strings.Cut(name, "-")
	// Programs such as add-apt-repository and test-runner have such names too, but in small letters.
	hasCapitals := noun != "" && noun != strings.ToLower(noun) && strings.Contains(verbs, " "+strings.ToLower(verb)+" ")
	lower := strings.ToLower(name)
	return hasCapitals || programOf(lower) != lower && (noun != "" || lists.IsOneOf(lower, "del", "gci", "ren"))
}

// programOf returns the POSIX program that does what a cmdlet or its alias does, so that one set of rules serves both shells.
func programOf(cmdlet string) string {
	switch cmdlet {
	case "set-content", "add-content", "clear-content", "out-file", "tee-object", "ac":
		return "tee"
	case "new-item", "ni":
		return "touch"
	case "remove-item", "del", "erase", "ri", "rd":
		return "rm"
	case "move-item", "move", "mi", "rename-item", "ren":
		return "mv"
	case "copy-item", "copy", "cpi":
		return "cp"
	case "get-content", "gc", "type", "out-string", "out-host":
		return "cat"
	case "get-childitem", "gci", "dir", "get-item", "gi":
		return "ls"
	case "select-string", "sls", "findstr", "where-object":
		return "grep"
	case "select-object", "select":
		return "head"
	case "set-location", "push-location", "sl", "chdir":
		return "cd"
	case "write-host", "write-output":
		return "echo"
	case "test-path":
		return "test"
	case "get-location", "resolve-path":
		return "pwd"
	case "get-command":
		return "which"
	}
	return cmdlet
}

// asPOSIX returns the calls that do the same as one of PowerShell's.
func asPOSIX(call Call) []Call {
	if inner := nested(call); inner != nil {
		return inner
	}
	name := strings.ToLower(call.Program())
	for _, words := range [][]string{call.Args, call.Writes} {
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], `\`, "/")
		}
	}
	program, given := programOf(name), parametersOf(call.Args[1:])
	isOfVariables := strings.HasPrefix(strings.ToLower(strings.Join(given.files, "")), "env:")
	isTrial := slices.ContainsFunc(call.Args, func(arg string) bool { return strings.EqualFold(arg, "-WhatIf") })
	switch {
	case isOfVariables && lists.IsOneOf(program, "ls", "cat"):
		call.Args = []string{"env", EnvDrive}
	case (isOfVariables || isTrial) && lists.IsOneOf(program, "rm", "mv", "cp"), isOfVariables && lists.IsOneOf(program, "tee", "touch"):
		// It changes no file.
		call.Args = []string{"true"}
	case program == "touch" && strings.HasPrefix(strings.ToLower(given.values["-itemtype"]+given.values["-type"]), "d"):
		call.Args = append([]string{"mkdir"}, given.files...)
	case program == "tee", program == "touch" && program != name:
		// The second operand is the text. An item may be named apart from its folder.
		file := strings.Join(lists.NonEmpty(append(given.files[:min(len(given.files), 1)], given.values["-name"])...), "/")
		call.Args = []string{"tee", file}
	case program == "head" && given.values["-last"] != "":
		call.Args = []string{"tail", "-n", given.values["-last"]}
	case lists.IsOneOf(program, "rm", "mv", "cp", "cd"):
		call.Args = slices.Concat([]string{program}, given.files, lists.NonEmpty(given.values["-destination"]))
		if renamed := given.values["-newname"]; lists.IsOneOf(name, "rename-item", "ren") && len(given.files) > 0 {
			// The new name has no folder.
			folder, _ := path.Split(given.files[0])
			call.Args = []string{program, given.files[0], folder + cmp.Or(renamed, path.Base(given.files[len(given.files)-1]))}
		}
		if given.isRecursive {
			call.Args = append(call.Args, "-r")
		}
	case program != name:
		call.Args[0] = program
	}
	return []Call{call}
}

// EnvDrive is the argument of the call to env that stands for PowerShell's listing of its variables.
const EnvDrive = "Env:"

// nested returns the calls of a line that is given to another shell of Windows, or nil.
func nested(call Call) []Call {
	if !lists.IsOneOf(call.Program(), "pwsh", "powershell", "cmd") {
		return nil
	}
	at := slices.IndexFunc(call.Args, func(arg string) bool { return lists.IsOneOf(strings.ToLower(arg), "-command", "-c", "/c") })
	if at < 0 {
		return nil
	}
	calls, _ := parsePowerShell(strings.Join(call.Args[at+1:], " "))
	for i := range calls {
		calls[i].Masked = calls[i].Masked || call.Masked
	}
	return calls
}

// parameters are a cmdlet's arguments.
type parameters struct {
	// files are its paths, and then its other operands. values has its named ones, by their names in small letters.
	files       []string
	values      map[string]string
	isRecursive bool
}

const switches = " -force -append -nonewline -noclobber -passthru -raw -confirm -whatif -verbose -f "

func parametersOf(args []string) parameters {
	p := parameters{values: map[string]string{}}
	var operands []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.ToLower(args[i]), ":")
		switch {
		case !strings.HasPrefix(name, "-"):
			operands = append(operands, args[i])
		case strings.HasPrefix("-recurse", name), name == "-rf":
			p.isRecursive = true
		case hasValue, strings.Contains(switches, " "+name+" "), i+1 == len(args):
		case lists.IsOneOf(name, "-path", "-literalpath", "-filepath"):
			i++
			p.files = append(p.files, args[i])
		default:
			i++
			p.values[name] = args[i]
		}
	}
	p.files = append(p.files, operands...)
	return p
}

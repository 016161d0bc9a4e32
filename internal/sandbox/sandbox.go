// Package sandbox runs programs for tests and benchmarks with an empty
// environment and a throwaway home folder, away from the user's own settings.
package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Home is a throwaway home folder. Its bin folder comes first on PATH.
type Home string

const isWindows = runtime.GOOS == "windows"

// NewHome makes dir a home with git in its bin folder.
func NewHome(dir string) (Home, error) {
	if err := os.MkdirAll(filepath.Join(dir, "bin"), 0o700); err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	if isWindows {
		// A link needs special rights there, and git needs the files beside it. Env names git's own folder.
		return Home(dir), errors.Join(os.MkdirAll(Home(dir).Path("AppData", "Local"), 0o700), os.MkdirAll(Home(dir).Path("tmp"), 0o700))
	}
	for _, tool := range []string{"git", "sh", "cat", "sleep", "env", "head", "tail", "grep", "sed", "uname", "dirname", "basename"} {
		if err := Home(dir).InstallFromPath(tool); err != nil {
			return "", err
		}
	}
	return Home(dir), nil
}

// Install puts a program on the home's PATH.
func (h Home) Install(name, path string) error { return os.Symlink(path, h.Path("bin", name)) }

// InstallFromPath does the same for one of this machine's ordinary tools.
func (h Home) InstallFromPath(name string) error {
	path, err := exec.LookPath(name)
	if err != nil {
		return err
	}
	return h.Install(name, path)
}

// Path returns a path inside the home.
func (h Home) Path(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

// Store returns where backtrail keeps its store under Env.
func (h Home) Store() string {
	if isWindows {
		return h.Path("AppData", "Local", "backtrail", "history.db")
	}
	return h.Path("data", "backtrail", "history.db")
}

// Env is the whole environment. PATH holds only what was installed, so no real client is ever found.
func (h Home) Env() []string {
	env := []string{
		"HOME=" + string(h), "PATH=" + h.Path("bin"), "XDG_DATA_HOME=" + h.Path("data"), "GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8",
	}
	if isWindows {
		env = h.windowsEnv()
	}
	// The same tests can so run on repositories with a reftable.
	if format := os.Getenv("GIT_DEFAULT_REF_FORMAT"); format != "" {
		env = append(env, "GIT_DEFAULT_REF_FORMAT="+format)
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env = append(env, "GIT_"+role+"_NAME=dev", "GIT_"+role+"_EMAIL=dev@example.test")
	}
	return env
}

func (h Home) windowsEnv() []string {
	path := []string{h.Path("bin")}
	for _, tool := range []string{"git", "sh"} {
		if found, err := exec.LookPath(tool); err == nil {
			path = append(path, filepath.Dir(found))
		}
	}
	return []string{
		"HOME=" + string(h), "USERPROFILE=" + string(h), "LOCALAPPDATA=" + h.Path("AppData", "Local"),
		"APPDATA=" + h.Path("AppData", "Roaming"),
		"TMP=" + h.Path("tmp"), "TEMP=" + h.Path("tmp"), "PATH=" + strings.Join(path, ";"), "PATHEXT=.EXE;.CMD",
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GIT_CONFIG_NOSYSTEM=1",
	}
}

// Command prepares a program, given by its path or its name in the home's bin folder.
func (h Home) Command(dir, program string, args ...string) *exec.Cmd {
	if filepath.Base(program) == program && !isWindows {
		program = h.Path("bin", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, h.Env()
	return cmd
}

// Run runs a program to its end and returns its stdout.
func (h Home) Run(dir, stdin, program string, args ...string) (string, error) {
	cmd := h.Command(dir, program, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, stderr.String())
	}
	return string(out), err
}

// A Payload is a hook's input, as the client words it.
type Payload struct {
	Event      string     `json:"hook_event_name"`
	Session    string     `json:"session_id"`
	Dir        string     `json:"cwd"`
	Transcript string     `json:"transcript_path,omitempty"`
	Turn       string     `json:"prompt_id,omitempty"`
	Source     string     `json:"source,omitempty"`
	Prompt     string     `json:"prompt,omitempty"`
	Reply      string     `json:"last_assistant_message,omitempty"`
	Tool       string     `json:"tool_name,omitempty"`
	Call       string     `json:"tool_use_id,omitempty"`
	Input      *ToolInput `json:"tool_input,omitempty"`
	Response   *Output    `json:"tool_response,omitempty"`
	Error      string     `json:"error,omitempty"`
	DurationMS int        `json:"duration_ms,omitempty"`
}

// A ToolInput holds the arguments of the tools that tests use.
type ToolInput struct {
	Command   string `json:"command,omitempty"`
	FilePath  string `json:"file_path,omitempty"`
	Content   string `json:"content,omitempty"`
	OldString string `json:"old_string,omitempty"`
	NewString string `json:"new_string,omitempty"`
	Query     string `json:"query,omitempty"`
	URL       string `json:"url,omitempty"`
	Name      string `json:"name,omitempty"`
	Target    string `json:"target,omitempty"`
	Prompt    string `json:"prompt,omitempty"`
}

// An Output is a command's.
type Output struct {
	Stdout string `json:"stdout"`
}

func (p Payload) String() string {
	data, _ := json.Marshal(p)
	return string(data) + "\n"
}

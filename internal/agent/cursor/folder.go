package cursor

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// transcripts is the name of their folder within the client's folder for a project.
const transcripts = "agent-transcripts"

// local returns a path without the slash that the client puts before a drive's letter.
func local(path string) string {
	if rest, isRooted := strings.CutPrefix(path, "/"); isRooted && len(rest) > 1 && rest[1] == ':' {
		path = rest
	}
	return paths.Native(path)
}

// placeOf reads a transcript's path, which alone says whose it is. project is the client's folder for the project, or "".
func placeOf(path string) (session, subagent, project string) {
	if path == "" {
		return "", "", ""
	}
	session = strings.TrimSuffix(filepath.Base(path), ".jsonl")
	if folder := paths.Dir(path); filepath.Base(folder) == "subagents" {
		session, subagent = filepath.Base(paths.Dir(folder)), session
	}
	if before, _, isInProject := strings.Cut(path, "/"+transcripts+"/"); isInProject {
		project = before
	}
	return session, subagent, project
}

// slugOf returns a path as the name of such a folder. Different paths can have the same one.
func slugOf(path string) string {
	isSeparator := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(path, isSeparator), "-"))
}

// launchDir finds the folder that the client's folder for a project stands for. Failing that, the latter stands in.
func launchDir(transcript, project string) string {
	slug := slugOf(filepath.Base(project))
	for _, path := range append(agent.PathsIn(transcript), local(os.Getenv(projectVariable))) {
		for folder := path; folder != paths.Dir(folder); folder = paths.Dir(folder) {
			if slugOf(folder) == slug {
				return folder
			}
		}
	}
	if found := foldersBelow(filepath.VolumeName(project)+"/", slug); len(found) == 1 {
		return found[0]
	}
	return project
}

// foldersBelow returns those that have a slug.
func foldersBelow(dir, slug string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := paths.Join(dir, entry.Name())
		switch own := slugOf(path); {
		case entry.Type().IsRegular(), own == slugOf(dir) && !entry.IsDir():
		case own == slug:
			found = append(found, path)
		case strings.HasPrefix(slug, own+"-"):
			found = append(found, foldersBelow(path, slug)...)
		}
	}
	return found
}

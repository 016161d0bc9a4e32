package gemini

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// launchDir finds the folder that a transcript's project hash stands for.
// Failing that, the client's own folder for the project stands in.
func launchDir(transcript, project, hash string) string {
	if root, err := os.ReadFile(paths.Join(project, ".project_root")); err == nil {
		return strings.TrimSpace(string(root))
	}
	list, _ := os.ReadFile(paths.Join(project, "..", "..", "projects.json"))
	known := agent.Decode[struct {
		Projects map[string]string `json:"projects"`
	}](list)
	here, _ := os.Getwd()
	for _, path := range slices.Concat(slices.Collect(maps.Keys(known.Projects)), []string{here}, agent.PathsIn(transcript)) {
		for folder := path; folder != paths.Dir(folder); folder = paths.Dir(folder) {
			if fmt.Sprintf("%x", sha256.Sum256([]byte(filepath.FromSlash(folder)))) == hash {
				return folder
			}
		}
	}
	return project
}

package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

const description = "Gives a coding agent its place back: memory that follows git"

// A manifest is a package.json. None has an install script.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Repository  string            `json:"repository"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Bin         map[string]string `json:"bin,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
	// IsUnplugged keeps Yarn from leaving the binary in a zip file.
	IsUnplugged bool `json:"preferUnplugged,omitempty"`
}

// npmNames returns those of the platform's system and processor.
func (p platform) npmNames() (system, processor string) {
	renamed := map[string]string{"windows": "win32", "amd64": "x64"}
	return cmp.Or(renamed[p.os], p.os), cmp.Or(renamed[p.arch], p.arch)
}

func (r *release) packageOf(p platform) string {
	system, processor := p.npmNames()
	return r.Name + "-" + system + "-" + processor
}

func (r *release) writePackage(p platform, binary, notices file) error {
	system, processor := p.npmNames()
	binary.name = "bin/" + binary.name
	return r.writeTarball(manifest{Name: r.packageOf(p), OS: []string{system}, CPU: []string{processor}, IsUnplugged: true},
		binary, notices)
}

func (r *release) writeLauncher() error {
	m := manifest{Name: r.Name, Bin: map[string]string{"backtrail": "launcher.js"}, Optional: map[string]string{}}
	for _, p := range platforms {
		m.Optional[r.packageOf(p)] = r.Version
	}
	launcher, err := r.render("launcher.js")
	if err != nil {
		return err
	}
	readme, err := filesIn("README.md")
	if err != nil {
		return err
	}
	return r.writeTarball(m, file{"launcher.js", launcher, true}, readme[0])
}

// writeTarball names the file as npm pack does.
func (r *release) writeTarball(m manifest, files ...file) error {
	m.Version, m.Description, m.Repository = r.Version, description, r.Address
	described, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	files = append(files, file{name: "package.json", content: described})
	for i := range files {
		files[i].name = "package/" + files[i].name
	}
	content, err := tarOf(files)
	if err != nil {
		return err
	}
	return write(strings.NewReplacer("@", "", "/", "-").Replace(m.Name)+"-"+r.Version+".tgz", content)
}

func (r *release) render(name string) ([]byte, error) {
	var out bytes.Buffer
	t, err := template.ParseFS(templates, "templates/"+name)
	if err == nil {
		err = t.Option("missingkey=error").Execute(&out, r)
	}
	return out.Bytes(), err
}

func (r *release) writeFromTemplate(name string) error {
	content, err := r.render(name)
	if err != nil {
		return err
	}
	return write(name, content)
}

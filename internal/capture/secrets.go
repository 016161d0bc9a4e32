package capture

import (
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// SecretFiles returns the files of secrets that an event reads, edits or names in its command.
func (e Event) SecretFiles() (paths []string) {
	for _, name := range append(redact.SecretFilesIn(e.Command), e.Path) {
		if name != "" && redact.IsSecretFile(name) {
			paths = append(paths, absolute(e.Dir, name))
		}
	}
	return paths
}

// Hidden returns a row without some known secrets.
func Hidden(row index.Row, secrets redact.Known) index.Row {
	row.Text, row.Command, row.Source = secrets.Hide(row.Text), secrets.Hide(row.Command), secrets.Hide(row.Source)
	return row
}

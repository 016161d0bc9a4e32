package codex

import (
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A statement is a table's header, a key with its value, a comment or a blank line.
type statement struct {
	text string
	// table is the one that it begins or stands in. key is empty unless it sets one.
	table, key string
}

func (s statement) isBlank() bool   { return strings.TrimSpace(s.text) == "" }
func (s statement) isComment() bool { return strings.HasPrefix(strings.TrimSpace(s.text), "#") }

// statementsOf splits valid TOML. A value goes on until its lines parse.
func statementsOf(text string) (all []statement) {
	bare := strings.NewReplacer(`"`, "", "'", "", " ", "", "\t", "", "\uFEFF", "").Replace
	var s statement
	for line := range strings.Lines(text) {
		s.text += line
		if toml.Unmarshal([]byte(strings.TrimPrefix(s.text, "\uFEFF")), &struct{}{}) != nil {
			continue
		}
		if header, isHeader := strings.CutPrefix(bare(s.text), "["); isHeader {
			s.table, _, _ = strings.Cut(strings.TrimPrefix(header, "["), "]")
		} else if !s.isBlank() && !s.isComment() {
			s.key, _, _ = strings.Cut(bare(s.text), "=")
		}
		all = append(all, s)
		s = statement{table: s.table}
	}
	return all
}

func joined(all []statement) string {
	var text strings.Builder
	for _, s := range all {
		text.WriteString(s.text)
	}
	return text.String()
}

// saysTheSame reports whether two statements give a key the same string, or the same list of strings.
func (s statement) saysTheSame(other statement) bool {
	var a, b struct {
		Command string   `toml:"command"`
		Args    []string `toml:"args"`
	}
	return toml.Unmarshal([]byte(s.text), &a) == nil && toml.Unmarshal([]byte(other.text), &b) == nil && reflect.DeepEqual(a, b)
}

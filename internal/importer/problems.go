package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// lineProblems collects what is wrong with a file's lines, until it is known what kind of file that is.
type lineProblems struct {
	file string
	// count has all the lines that could not be read, and foreign those of them that are JSON without a "text".
	count, foreign int
	first          []lineProblem
	// early are the foreign lines themselves, as far as there is room. In a transcript they are records like any other.
	early [][]byte
}

type lineProblem struct {
	line int
	err  error
}

func (p *lineProblems) add(number int, err error) {
	p.count++
	if len(p.first) < maxProblems {
		p.first = append(p.first, lineProblem{number, err})
	}
}

// addRow is add for a line that was tried as a row.
func (p *lineProblems) addRow(number int, line []byte, err error) {
	p.add(number, err)
	var fields struct {
		Text json.RawMessage `json:"text"`
	}
	// A line that is not JSON may be a row with a mistake in it.
	if json.Unmarshal(line, &fields) == nil && fields.Text == nil {
		p.foreign++
		if len(p.early) < maxEarly && len(line) < maxEarlyBytes {
			p.early = append(p.early, bytes.Clone(line))
		}
	}
}

const maxEarly, maxEarlyBytes = 100, 256 << 10

// reportTranscript leaves out the early lines, which the client's reader has had since.
func (p *lineProblems) reportTranscript(s *Summary) {
	s.Broken += p.count - len(p.early)
	for _, problem := range p.first {
		if !errors.Is(problem.err, errNoText) || len(p.early) < p.foreign || p.foreign == 0 {
			s.addProblem(fmt.Sprintf("%s:%d", p.file, problem.line), problem.err)
		}
	}
}

// reportRows returns one error for a file that has no rows and is plainly something else. Otherwise it reports each line.
func (p *lineProblems) reportRows(s *Summary, rows int) error {
	if rows == 0 && p.count > 0 && p.foreign == p.count {
		return errUnrecognised
	}
	if rows == 0 && p.count >= maxProblems {
		return fmt.Errorf("none of its lines is a row (line %d: %w); `backtrail fetch` indexes a document", p.first[0].line, p.first[0].err)
	}
	s.Broken += p.count
	for _, problem := range p.first {
		s.Failed = true
		s.addProblem(fmt.Sprintf("%s:%d", p.file, problem.line), problem.err)
	}
	return nil
}

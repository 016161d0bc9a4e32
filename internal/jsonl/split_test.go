package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

const (
	first  = `{"type":"user","message":{"content":[{"text":"a {\"b\": 1} \\ é"},{"n":12,"ok":true}]},"id":"1"}`
	second = `{"type":"assistant","message":{"content":[{"text":"c"}]}}`
)

func split(line string, isCut bool) (texts []string, isTorn bool) {
	records, isTorn := Split([]byte(line), isCut)
	for _, record := range records {
		texts = append(texts, string(record))
	}
	return texts, isTorn
}

func TestRecordsThatShareALineAreWhole(t *testing.T) {
	for _, between := range []string{"", " ", "\r", "\uFEFF"} {
		if got, isTorn := split(first+between+second, false); isTorn || !slices.Equal(got, []string{first, second}) {
			t.Errorf("%q: got %q, %v", between, got, isTorn)
		}
	}
}

func TestARecordIsFoundAfterEveryStump(t *testing.T) {
	stumps := []string{"\x00\x00\x00", first[20:]}
	for end := 1; end < len(first); end++ {
		stumps = append(stumps, first[:end])
	}
	for _, stump := range stumps {
		if got, isTorn := split(first+stump+second, false); !isTorn || !slices.Equal(got, []string{first, second}) {
			t.Errorf("after %s: got %q, %v", stump, got, isTorn)
		}
	}
}

func TestNoPartOfARecordThatIsBeingWrittenIsOne(t *testing.T) {
	for end := 1; end < len(first); end++ {
		if got, _ := split(first[:end], true); len(got) > 0 {
			t.Errorf("%s: got %q", first[:end], got)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte(first[:30]+second), false)
	f.Add([]byte(strings.Repeat(`{"a":`, 100)), true)
	f.Fuzz(func(t *testing.T, line []byte, isCut bool) {
		records, _ := Split(line, isCut)
		for _, record := range records {
			if !json.Valid(record) || record[0] != '{' || !bytes.Contains(line, record) {
				t.Errorf("got %q", record)
			}
		}
	})
}

package jsonl

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func FuzzDecodeAgreesWithTheStandardLibrary(f *testing.F) {
	type record struct {
		Text  string
		Count int
		Raw   json.RawMessage
		Inner *struct{ List []string }
	}
	for _, seed := range []string{
		`{"text":"a\u00e9\ud800\n","raw":[1, {}],"inner":{"list":["x"]}}`, `{"count":"1","Text":"kept"}`, "{\"text\":\"\xff\"}",
		`{"text":"a"} x`, `{"other":` + strings.Repeat("[", 2*maxQuick),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want record
		wantErr := json.Unmarshal(data, &want)
		if got, err := Decode[record](data); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
		}
	})
}

package jsonl

import (
	"encoding/json"

	quick "github.com/segmentio/encoding/json"
)

// maxQuick bounds what the quick decoder is given, since it has no limit on nesting.
const maxQuick = 256 << 10

// Decode is encoding/json's Unmarshal, several times as fast. For all that is
// unusual it is that function itself, which reads on past a field of the wrong type.
func Decode[T any](data []byte) (T, error) {
	var first, second T
	if len(data) <= maxQuick && quick.Unmarshal(data, &first) == nil {
		return first, nil
	}
	err := json.Unmarshal(data, &second)
	return second, err
}

package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A reftable keeps refs and their logs in a stack of sorted files, of which a later one outranks
// an earlier one. The format is git's Documentation/technical/reftable. It is read here, as loose
// refs are, so that a hook starts no process and its stamp never depends on git answering.

// A table is one file of a stack.
type table struct {
	data               []byte
	headerSize, idSize int
}

// readStack returns the tables in a folder's reftable, the newest first.
func readStack(dir string) (stack []table) {
	// A table goes when git merges it into another, and then the list is new.
	for range 3 {
		names := strings.Fields(readText(dir, "reftable", "tables.list"))
		stack = nil
		for _, name := range slices.Backward(names) {
			data, err := os.ReadFile(paths.Join(dir, "reftable", name))
			if err != nil || len(data) < 92 || !bytes.HasPrefix(data, []byte("REFT")) {
				break
			}
			t := table{data, 24, sha1.Size}
			if data[4] == 2 {
				t.headerSize = 28
				if string(data[24:28]) == "s256" {
					t.idSize = sha256.Size
				}
			}
			stack = append(stack, t)
		}
		if len(stack) == len(names) {
			break
		}
	}
	return stack
}

func uint24(b []byte) int { return int(b[0])<<16 | int(b[1])<<8 | int(b[2]) }

// A cursor reads a block's records. Past the end of a damaged one, it gives zeros.
type cursor struct {
	rest []byte
	key  []byte
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		n = len(c.rest)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number() int {
	for value := -1; len(c.rest) > 0; {
		b := c.take(1)[0]
		value = (value+1)<<7 | int(b&0x7f)
		if b < 0x80 {
			return value
		}
	}
	return 0
}

// next reads a record's key, which shares its beginning with the last, and returns the record's type.
func (c *cursor) next() int {
	shared, sized := c.number(), c.number()
	c.key = append(c.key[:min(max(shared, 0), len(c.key))], c.take(sized>>3)...)
	return sized & 7
}

// records returns a cursor on a block's content, without the list of restart points at its end.
func records(content []byte) *cursor {
	if len(content) < 2 {
		return &cursor{}
	}
	restarts := int(binary.BigEndian.Uint16(content[len(content)-2:]))
	return &cursor{rest: content[:max(len(content)-2-3*restarts, 0)]}
}

// ref returns a ref's commit, or "ref: " and its target, as a loose file holds them. A deleted ref is found, and empty.
func (t table) ref(name string) (value string, found bool) {
	for start, at := 0, t.headerSize; at+4 < len(t.data) && t.data[at] == 'r'; at = start {
		end := min(max(start+uint24(t.data[at+1:]), at+4), len(t.data))
		for c := records(t.data[at+4 : end]); len(c.rest) > 0; {
			sort := c.next()
			c.number()
			var held []byte
			if sort == 3 {
				held = c.take(c.number())
			} else {
				held = c.take(sort * t.idSize)
			}
			switch order := bytes.Compare(c.key, []byte(name)); {
			case order > 0:
				return "", false
			case order == 0 && sort == 3:
				return "ref: " + string(held), true
			case order == 0:
				return hex.EncodeToString(held[:min(len(held), t.idSize)]), true
			}
		}
		// Blocks are padded with zeros to one size.
		for start = end; start < len(t.data) && t.data[start] == 0; {
			start++
		}
	}
	return "", false
}

// readLog enters a ref's moves by their place in its log, unless a newer table has spoken of that place.
func (t table) readLog(name string, moves map[uint64]Move) {
	at := int(binary.BigEndian.Uint64(t.data[len(t.data)-20:]))
	if at <= 0 {
		at = t.headerSize
	}
	for at >= 0 && at+4 < len(t.data) && t.data[at] == 'g' {
		packed := bytes.NewReader(t.data[at+4:])
		unpacked, err := zlib.NewReader(packed)
		if err != nil {
			return
		}
		// A damaged block is read as far as it goes.
		content, _ := io.ReadAll(unpacked)
		at = len(t.data) - packed.Len()
		for c := records(content); len(c.rest) > 0; {
			var move Move
			if c.next() == 1 {
				c.take(t.idSize)
				move.Commit = hex.EncodeToString(c.take(t.idSize))
				c.take(c.number()) // the author's name
				c.take(c.number()) // and address
				move.Time = int64(c.number())
				c.take(2) // the time zone
				move.Message = strings.TrimSuffix(string(c.take(c.number())), "\n")
			}
			ref, place, _ := bytes.Cut(c.key, []byte{0})
			if string(ref) > name {
				return
			}
			if string(ref) != name || len(place) != 8 {
				continue
			}
			if _, known := moves[^binary.BigEndian.Uint64(place)]; !known {
				moves[^binary.BigEndian.Uint64(place)] = move
			}
		}
	}
}

func tableRef(dir, name string) string {
	for _, t := range readStack(dir) {
		if value, found := t.ref(name); found {
			return value
		}
	}
	return ""
}

func tableLog(dir, name string) (log []Move) {
	moves := map[uint64]Move{}
	for _, t := range readStack(dir) {
		t.readLog(name, moves)
	}
	for _, place := range slices.Sorted(maps.Keys(moves)) {
		// A deleted entry has no commit, nor has one that only marks the log as there.
		if strings.Trim(moves[place].Commit, "0") != "" {
			log = append(log, moves[place])
		}
	}
	return log
}

package redact

import "strings"

// A sieve has a bit for each run of three bytes in a text. One pass to fill it
// spares a search for nearly every keyword.
type sieve [256]uint64

func sieveBit(three string) (word int, bit uint64) {
	hash := (uint32(three[0])<<16 | uint32(three[1])<<8 | uint32(three[2])) * 2654435761 >> 18
	return int(hash >> 6), 1 << (hash & 63)
}

func sieveOf(text string) *sieve {
	var s sieve
	for i := 0; i+3 <= len(text); i++ {
		word, bit := sieveBit(text[i : i+3])
		s[word] |= bit
	}
	return &s
}

// first returns where keyword first stands in the text that the sieve was made of, or -1.
func (s *sieve) first(text, keyword string) int {
	for i := 0; i+3 <= len(keyword); i++ {
		if word, bit := sieveBit(keyword[i : i+3]); s[word]&bit == 0 {
			return -1
		}
	}
	return strings.Index(text, keyword)
}

package gitsync

import "testing"

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"../memory":                     "/work/memory",
		"./with:colon":                  "/work/shop/with:colon",
		"git@host.test:team/shop":       "git@host.test:team/shop",
		"https://token@host.test/shop":  "https://host.test/shop",
		"ssh://git@host.test/team/shop": "ssh://git@host.test/team/shop",
	} {
		if got := withoutPassword(anchored("/work/shop", address)); got != want {
			t.Errorf("%s became %s", address, got)
		}
	}
}

package sandbox

import "flag"

// SeedProperties makes rapid's tests repeatable, unless -rapid.seed is given. Call it from TestMain.
func SeedProperties() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

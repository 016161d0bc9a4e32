package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

func randomSeed() uint64 { return rand.Uint64() }

// peakMB returns the binary's largest resident size. It asks GNU time, because
// Linux reports this much larger program's own size for a child that it starts.
func (p place) peakMB(stdin string, args ...string) float64 {
	report := p.Path("memory")
	must(p.Run(p.dir, stdin, must(exec.LookPath("time")), append([]string{"-f", "%M", "-o", report, *binary}, args...)...))
	return must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(report)))), 64)) * 1024 / 1e6
}

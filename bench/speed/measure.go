package main

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A series is one process, timed many times.
type series struct {
	name string
	// command prepares run number i. Only what it returns is timed.
	command func(i int) *exec.Cmd
	// call is timed instead where there is no process.
	call func() (string, error)
	// expect, if set, must be in every run's output.
	expect string

	times []time.Duration
}

func withInput(cmd *exec.Cmd, stdin fmt.Stringer) *exec.Cmd {
	cmd.Stdin = strings.NewReader(stdin.String())
	return cmd
}

// interleave takes turns, so that every series meets the same load on the machine.
func interleave(rounds int, all ...*series) {
	for i := range rounds {
		for _, s := range all {
			s.once(i)
		}
	}
}

func (s *series) once(i int) {
	call := s.call
	if call == nil {
		call = outputOf(s.command(i))
	}
	start := time.Now()
	output, err := call()
	s.times = append(s.times, time.Since(start))
	if err != nil || !strings.Contains(output, s.expect) {
		log.Panicf("%s: %v; wanted %q in\n%.2000s", s.name, err, s.expect, output)
	}
}

func outputOf(cmd *exec.Cmd) func() (string, error) {
	return func() (string, error) {
		var stdout, stderr bytes.Buffer
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("%w: %s", err, &stderr)
		}
		return stdout.String(), nil
	}
}

// percentile returns milliseconds.
func (s *series) percentile(p float64) float64 {
	sorted := slices.Sorted(slices.Values(s.times))
	return float64(sorted[int(p*float64(len(sorted)-1)+0.5)].Microseconds()) / 1000
}

func (s *series) median() float64 { return s.percentile(0.5) }

func printTimes(all ...*series) {
	fmt.Println("| Process | Median, ms | p99, ms |\n|---|---|---|")
	for _, s := range all {
		fmt.Printf("| %s | %.1f | %.1f |\n", s.name, s.median(), s.percentile(0.99))
	}
	fmt.Println()
}

// printInHooks also gives each median as a multiple of the first, which is a hook's.
func printInHooks(all ...*series) {
	fmt.Println("| Process | Median, ms | Hooks |\n|---|---|---|")
	for _, s := range all {
		fmt.Printf("| %s | %.1f | %.1f |\n", s.name, s.median(), s.median()/all[0].median())
	}
	fmt.Println()
}

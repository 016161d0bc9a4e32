package main

// The Makefile sets these.
var (
	version = "dev"
	commit  = "unknown"
)

func versionLine() string { return "backtrail " + version + " (commit " + commit + ")" }

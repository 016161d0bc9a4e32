// Package portable has the tests of the built binary that need no Unix tool, so that they run on every system and under wine.
//
// BACKTRAIL_BINARY names the binary to test. Without it, one is built. CASELESS_DISK may name a folder to put the projects in.
package portable

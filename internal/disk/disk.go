// Package disk describes the file system that a folder is on.
package disk

// A Disk is a file system.
type Disk struct {
	// Free is how many bytes the user may still write. It is negative if that is not known.
	Free int64
	// Network names the file system if it may be shared with other machines. It is empty for a local one.
	Network string
}

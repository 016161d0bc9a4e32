//go:build unix

package disk

import "syscall"

// Of returns the disk of a folder. One that cannot be asked counts as local.
func Of(folder string) Disk {
	var stats syscall.Statfs_t
	if syscall.Statfs(folder, &stats) != nil {
		return Disk{Free: -1}
	}
	return describe(stats)
}

func describe(stats syscall.Statfs_t) Disk {
	d := Disk{Free: -1, Network: networkName(stats)}
	if stats.Blocks > 0 {
		d.Free = int64(stats.Bavail) * int64(stats.Bsize) //nolint:unconvert // the type differs between systems
	}
	return d
}

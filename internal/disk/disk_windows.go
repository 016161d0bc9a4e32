package disk

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// Of returns the disk of a folder. One that cannot be asked counts as local.
func Of(folder string) Disk {
	d := Disk{Free: -1}
	volume := filepath.VolumeName(folder)
	root, err := windows.UTF16PtrFromString(volume + `\`)
	if err != nil {
		return d
	}
	if strings.HasPrefix(volume, `\\`) || windows.GetDriveType(root) == windows.DRIVE_REMOTE {
		d.Network = "a share"
	}
	var free uint64
	if windows.GetDiskFreeSpaceEx(root, &free, nil, nil) == nil {
		d.Free = int64(free)
	}
	return d
}

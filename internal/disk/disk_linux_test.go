package disk

import (
	"syscall"
	"testing"
)

func TestADiskIsDescribed(t *testing.T) {
	const ext4, nfs, fuse = 0xef53, 0x6969, 0x65735546
	for want, stats := range map[Disk]syscall.Statfs_t{
		{Free: 8192}:                {Type: ext4, Bsize: 4096, Blocks: 9000, Bavail: 2},
		{Free: 0, Network: "NFS"}:   {Type: nfs, Bsize: 4096, Blocks: 9000},
		{Free: -1, Network: "FUSE"}: {Type: fuse, Bsize: 4096},
	} {
		if got := describe(stats); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

package doctor

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestAFullDiskAndANetworkAreNamed(t *testing.T) {
	const ext4, nfs = 0xef53, 0x6969
	for want, disk := range map[string]syscall.Statfs_t{
		"[]":               {Type: ext4, Bsize: 4096, Blocks: 9000, Bavail: 256},
		"the disk is full": {Type: ext4, Bsize: 4096, Blocks: 9000, Bavail: 255},
		"(NFS)":            {Type: nfs, Bsize: 4096, Blocks: 9000, Bavail: 9000},
	} {
		var c checkup
		c.judgeDisk("/data", disk)
		if got := fmt.Sprint(c.Findings); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

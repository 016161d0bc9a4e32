package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/disk"
)

func TestAFullDiskAndANetworkAreNamed(t *testing.T) {
	for d, want := range map[disk.Disk]string{
		{Free: 1 << 20}: "[]", {Free: -1}: "[]", {Free: 1<<20 - 1}: "the disk is full", {Free: -1, Network: "NFS"}: "(NFS)",
	} {
		var c checkup
		c.judgeDisk("/data", d)
		if got := fmt.Sprint(c.Findings); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

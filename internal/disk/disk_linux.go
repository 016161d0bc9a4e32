package disk

import "syscall"

// networkName goes by the numbers of statfs(2). FUSE does not say what is behind it, which is often sshfs or a cloud drive.
func networkName(stats syscall.Statfs_t) string {
	return map[uint32]string{
		0x6969: "NFS", 0x517b: "SMB", 0xff534d42: "CIFS", 0xfe534d42: "SMB2", 0x01021997: "9P", 0x5346414f: "AFS", 0x6b414653: "AFS",
		0x00c36400: "Ceph", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x19830326: "BeeGFS", 0xaad7aaea: "PanFS", 0x01161970: "GFS2",
		0x7461636f: "OCFS2", 0x73757245: "Coda", 0x786f4256: "VirtualBox", 0x65735546: "FUSE",
	}[uint32(stats.Type)]
}

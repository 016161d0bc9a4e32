package doctor

import "syscall"

// networkFileSystem names a disk's file system if it is a network's. The numbers are those of statfs(2).
func networkFileSystem(disk syscall.Statfs_t) string {
	return map[uint32]string{
		0x6969: "NFS", 0x517b: "SMB", 0xff534d42: "CIFS", 0xfe534d42: "SMB2", 0x01021997: "9P", 0x5346414f: "AFS", 0x00c36400: "Ceph",
	}[uint32(disk.Type)]
}

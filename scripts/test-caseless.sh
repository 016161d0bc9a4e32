#!/bin/sh
# Runs the portable tests on a disk that ignores case, as those of macOS do. It needs root, exfatprogs and exfat-fuse.
set -eu
if [ "$(id -u)" != 0 ] || [ ! -e /dev/fuse ] || ! losetup -f >/dev/null 2>&1; then
	echo "The tests on a disk that ignores case were not run: they need root, FUSE and a loop device." >&2
	exit 0
fi
work=$(mktemp -d)
mkdir "$work/disk"
truncate -s 256M "$work/image"
mkfs.exfat "$work/image" >/dev/null
device=$(losetup -f --show "$work/image")
trap 'umount "$work/disk"; losetup -d "$device"; rm -rf "$work"' EXIT
mount.exfat-fuse "$device" "$work/disk" >/dev/null
CASELESS_DISK=$work/disk go test -count=1 -v ./internal/portable

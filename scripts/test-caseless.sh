#!/bin/sh
# Runs the portable tests on a disk that ignores case, as those of macOS do. It needs exfatprogs and exfat-fuse.
set -eu
work=$(mktemp -d)
device=
trap 'umount "$work/disk" 2>/dev/null || true; [ -z "$device" ] || losetup -d "$device"; rm -rf "$work"' EXIT
mkdir "$work/disk"
truncate -s 256M "$work/image"
mkfs.exfat "$work/image" >/dev/null
if device=$(losetup -f --show "$work/image") && mount.exfat-fuse "$device" "$work/disk" >/dev/null; then
	CASELESS_DISK=$work/disk go test -count=1 -v ./internal/portable
else
	echo "The tests on a disk that ignores case were not run: mounting one needs root, FUSE and a loop device." >&2
fi

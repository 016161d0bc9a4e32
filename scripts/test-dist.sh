#!/bin/sh
# Has each archive in dist do the main job, away from this checkout. One for another processor runs under qemu.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for arch in amd64 arm64; do
	mkdir "$work/$arch"
	tar -xzf "$(ls -t dist/*_linux_$arch.tar.gz | head -n 1)" -C "$work/$arch"
	binary=$work/$arch/backtrail
	if readelf -l "$binary" | grep -q INTERP; then
		echo "the $arch binary is not static" >&2
		exit 1
	fi
	if [ "$arch" != "$(go env GOARCH)" ]; then
		printf '#!/bin/sh\nexec qemu-%s "%s" "$@"\n' "$(echo "$arch" | sed 's/arm64/aarch64/; s/amd64/x86_64/')" "$binary" >"$binary-emulated"
		binary=$binary-emulated
		chmod +x "$binary"
	fi
	sh "$work/$arch/docs/demo/run.sh" "$binary" >"$work/said"
	grep -q '^## Failures' "$work/said"
	grep -q 'asked  Why were the invoices a cent off' "$work/said"
	echo "$arch: static, and gives a guide and a why"
done

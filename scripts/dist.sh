#!/bin/sh
# Writes dist/backtrail_VERSION_OS_ARCH.tar.gz: on Linux a static one for amd64 and for arm64, and elsewhere this machine's own.
set -eu
version=$1 os=$(go env GOOS) own=$(go env GOARCH)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p dist

archive() {
	arch=$1
	shift
	GOARCH=$arch "$MAKE" -s build BINARY="$staging/backtrail" "$@"
	tar -czf "dist/backtrail_${version}_${os}_$arch.tar.gz" README.md docs -C "$staging" backtrail
	echo "dist/backtrail_${version}_${os}_$arch.tar.gz"
}

if [ "$os" != linux ]; then
	archive "$own"
else
	archive "$own" STATIC=yes
	for other in amd64:x86_64 arm64:aarch64; do
		compiler=${other#*:}-linux-gnu-gcc
		if [ "${other%:*}" = "$own" ]; then
			continue
		elif command -v "$compiler" >/dev/null; then
			archive "${other%:*}" STATIC=yes CC="$compiler"
		else
			echo "There is no archive for ${other%:*}, which needs $compiler: apt install $(echo "gcc-${other#*:}-linux-gnu" | tr _ -)" >&2
		fi
	done
fi
cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >checksums.txt

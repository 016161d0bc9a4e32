#!/bin/sh
# Runs the portable tests on the Windows binary, under wine: test-wine.sh ARCHIVE [TEST FLAGS].
# WINDOWS_TOOLS may list folders with git.exe and sh.exe, as in Z:/a;Z:/b. Without git, the tests that need it are skipped.
set -eu
archive=$1
shift
work=$(mktemp -d)
wine() {
	env -i HOME="$work" PATH=/usr/bin:/bin LANG=C.UTF-8 WINEPREFIX="$work/prefix" WINEDEBUG=-all WINEPATH="${WINDOWS_TOOLS:-}" \
		WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' BACKTRAIL_BINARY='C:\backtrail.exe' "$@"
}
trap 'wine wineserver -k || true; rm -rf "$work"' EXIT

mkdir "$work/prefix"
wine wineserver -p
wine wine wineboot -i >/dev/null 2>&1
drive=$work/prefix/drive_c
# Go needs this one function of a library that wine lacks before version 9.
if [ ! -e "$drive/windows/system32/bcryptprimitives.dll" ]; then
	x86_64-w64-mingw32-gcc -shared -o "$drive/windows/system32/bcryptprimitives.dll" -xc - -ladvapi32 <<-'END'
		#include <windows.h>
		BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size);
		__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }
	END
fi
unzip -q "$archive" backtrail.exe -d "$drive"
GOOS=windows CGO_ENABLED=0 go test -c -o "$drive/test.exe" ./internal/portable
(cd "$drive" && wine wine test.exe -test.v "$@" </dev/null)

if find "$drive/users" -name 'history.db' -o -name .claude | grep .; then
	echo "the tests left their throwaway home" >&2
	exit 1
fi

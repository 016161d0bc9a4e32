#!/bin/sh
# Installs backtrail {{.Version}} into ~/.local/bin, or into $BACKTRAIL_INSTALL_DIR. It needs no root.
# The archive comes from $BACKTRAIL_DOWNLOADS, a URL or a folder; else from this script's folder, if it is there; else from the release.
set -eu

fail() {
	echo "backtrail was not installed: $*" >&2
	exit 1
}

download() {
	if [ -d "$source" ]; then
		cp "$source/$1" "$work/$1"
	elif command -v curl >/dev/null; then
		curl -fsSL -o "$work/$1" "$source/$1"
	elif command -v wget >/dev/null; then
		wget -q -O "$work/$1" "$source/$1"
	else
		fail "it needs curl or wget"
	fi || fail "$source/$1 could not be fetched"
}

checksum() {
	if command -v sha256sum >/dev/null; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi
}

# Nothing runs until the last line, so a script that was cut short does nothing.
main() {
	platform="$(uname -s) $(uname -m)"
	case $platform in
	"Linux x86_64") name=linux_amd64 ;;
	"Linux aarch64" | "Linux arm64") name=linux_arm64 ;;
	"Darwin x86_64") name=darwin_amd64 ;;
	"Darwin arm64") name=darwin_arm64 ;;
	MINGW* | MSYS* | CYGWIN*) fail "on Windows, run install.ps1 in PowerShell" ;;
	*) fail "there is no binary for $platform; build one from {{.Address}}" ;;
	esac
	archive=backtrail_{{.Version}}_$name.tar.gz
	source='{{.Address}}/releases/download/v{{.Version}}'
	if [ -f "$0" ] && [ -f "$(dirname "$0")/$archive" ]; then
		source=$(dirname "$0")
	fi
	source=${BACKTRAIL_DOWNLOADS:-$source}

	# The work is done beside the target, so that the last step is one rename.
	folder=${BACKTRAIL_INSTALL_DIR:-${HOME:?}/.local/bin}
	mkdir -p "$folder" || fail "$folder cannot be made"
	work=$(mktemp -d "$folder/.backtrail.XXXXXX") || fail "$folder cannot be written"
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' HUP INT TERM

	download checksums.txt
	download "$archive"
	sum=$(checksum "$work/$archive") || fail "it needs sha256sum or shasum"
	grep -qxF "${sum%% *}  $archive" "$work/checksums.txt" || fail "$archive is damaged: its checksum is not the one in checksums.txt"
	tar -xzf "$work/$archive" -C "$work" backtrail || fail "$archive cannot be unpacked"
	"$work/backtrail" --version </dev/null >/dev/null || fail "the binary does not run on this machine"
	[ ! -d "$folder/backtrail" ] || fail "$folder/backtrail is a folder"
	mv -f "$work/backtrail" "$folder/backtrail"

	echo "Installed backtrail {{.Version}} in $folder."
	case :$PATH: in
	*":$folder:"*) echo "Next, run: backtrail init" ;;
	*) echo "Add that folder to PATH, and then run: backtrail init" ;;
	esac
}

main

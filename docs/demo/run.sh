#!/bin/sh
# Shows a binary at work on the sample project, in a temporary home folder.
# With "web" and its flags after the binary, it serves the page instead.
set -eu
backtrail=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shift
home=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$home"' EXIT
trap exit INT TERM

run() { env -i HOME="$home" PATH="$PATH" TERM="${TERM:-dumb}" NO_COLOR="${NO_COLOR:-}" PAGER= GIT_CONFIG_NOSYSTEM=1 "$backtrail" "$@"; }
show() { echo "\$ backtrail $*" && run "$@" </dev/null && echo; }

sh "$(dirname "$0")/sample.sh" "$home" >/dev/null
cd "$home/shop"
run import ../transcripts >/dev/null
run note --pin "Prices are integer cents, never floats." >/dev/null
if [ "${1:-}" = web ]; then
	run "$@"
	exit
fi
show session resume
show why money.py:3
show search rounding
show pr 2

#!/bin/sh
# Replays a small session through the hooks, in a temporary repository and home folder.
# With "web" and its flags after the binary, it adds the days before and serves the page.
set -eu
backtrail=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
demo=$(cd "$(dirname "$0")" && pwd)
home=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$home"' EXIT
trap exit INT TERM

run() { env -i HOME="$home" PATH="$PATH" TERM="${TERM:-dumb}" NO_COLOR="${NO_COLOR:-}" GIT_CONFIG_NOSYSTEM=1 "$@"; }
commit() { run git add -A && run git -c user.name=demo -c user.email=demo@example.test commit -qm "$1"; }
replay() {
	sed "s|@REPO@|$home/shop|g" "$demo/$1" | while IFS= read -r event; do
		printf '%s\n' "$event" | run "$backtrail" hook
	done
}

mkdir "$home/shop" && cd "$home/shop"
run git init -q -b main
echo 'def total(items): return sum(items)' >cart.py
commit "Add the cart"
if [ "${2:-}" = web ]; then . "$demo/week.sh"; fi
echo 'def half_up(cents): return int(cents + 0.5)' >money.py
replay earlier.jsonl
commit "Round invoices half up"
run "$backtrail" note --pin "Prices are integer cents, never floats." >/dev/null

run git switch -qc fix/coupons
echo 'def percent_off(cents, rate): return cents * rate // 100' >coupon.py
replay session.jsonl

if [ "${2:-}" = web ]; then
	shift
	run "$backtrail" "$@"
	exit
fi

echo '$ backtrail session resume'
run "$backtrail" session resume </dev/null | sed "s|$home|~|"
echo
echo '$ backtrail why money.py:1'
run "$backtrail" why money.py:1
echo
echo '$ backtrail search rounding'
run "$backtrail" search rounding
echo
echo '$ backtrail pr'
printf 'def total(items):\n    return max(0, sum(items))\n' >cart.py
commit "Add percentage coupons"
run "$backtrail" pr

#!/bin/sh
# Makes the repository ./shop, with the same commits and reflogs every time.
#
# With BACKTRAIL set to the binary of commit 22df099, it also recorded the other
# files in this folder. They stand for that release, and are never made again.
set -eu
backtrail=${BACKTRAIL:-:}
clock=1700000000

step() {
	clock=$((clock + 60))
	GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000" git "$@"
}
commit() { step add -A && step commit -qm "$1"; }
hook() { printf '{"session_id":"%s","prompt_id":"%s","cwd":"%s",%s}' "$session" "$clock" "$PWD" "$1" | $backtrail ${2:-hook} || :; }
ask() { hook '"hook_event_name":"UserPromptSubmit","prompt":"'"$1"'"'; }
reply() { hook '"hook_event_name":"Stop","last_assistant_message":"'"$1"'"'; }
work() {
	session=session-$1
	ask "Add the $1"
	echo "def $1(total): return total" >"$1.py"
	hook '"hook_event_name":"PostToolUse","tool_name":"Write","tool_use_id":"'"$1"'","tool_input":{"file_path":"'"$PWD/$1"'.py","content":"def '"$1"'"}'
	hook '"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_use_id":"test-'"$1"'","tool_input":{"command":"pytest"},"error":"Exit code 1\nE   no '"$1"'"'
	reply "The $1 is in"
	commit "$1"
}

step init -q -b main shop
cd shop
echo "A small shop" >README.md
commit start
work cart
$backtrail note --pin "Prices are cents"
$backtrail note "The forgotten narwhal"

step switch -qc squashed
work coupon
step switch -qc open main
work invoice
$backtrail note --pin "Invoices round half up"
hook '"hook_event_name":"PreCompact"' "session snapshot"
step switch -q main
step merge -q --squash squashed
commit "Coupons"
step branch -qD squashed
step switch -qc later
work refund
step switch -q main
[ "$backtrail" != : ] || exit 0

out=$1 store=$($backtrail stats | head -n 1)
$backtrail fetch README.md
$backtrail export | grep narwhal | grep '"note"' >"$out/forgotten.jsonl"
$backtrail forget --yes "$($backtrail search --kind note narwhal | head -n 1 | cut -c1-12)"
gzip -9n <"$store" >"$out/history.db.gz"

# A store that cannot be opened makes hooks spool.
mv "$store" "$store.aside" && mkdir "$store"
session=session-spooled
ask "Typed while the store was away"
reply "Said while the store was away"
mkdir "$out/spool" && cp "$store".spool/*.json "$out/spool"
rmdir "$store" && mv "$store.aside" "$store"

$backtrail export >"$out/export.jsonl"
for branch in main open later; do
	step switch -q $branch
	echo $branch $($backtrail search --json --limit 99 | grep -o '"id":"[^"]*"' | cut -d '"' -f 4 | sort)
done >"$out/views.txt"

#!/bin/sh
# Makes the clone ./shop and its origin ./origin.git, with the same commits and reflogs every time.
#
# With BACKTRAIL set to the binary of commit a538901, it also recorded the other files in
# this folder, in /tmp/story. They stand for that release, and are never made again.
set -eu
backtrail=${BACKTRAIL:-:}
# This was a little after the recording, so that the commits come after the edits that they hold.
clock=1798714100

step() {
	clock=$((clock + 60))
	GIT_AUTHOR_DATE="@$clock +0000" GIT_COMMITTER_DATE="@$clock +0000" git "$@"
}
commit() { step add -A && step commit -qm "$1"; }
hook() { printf '{"session_id":"%s","prompt_id":"%s","cwd":"%s",%s}' "$session" "$clock" "$PWD" "$1" | $backtrail ${2:-hook} || :; }
ask() { hook '"hook_event_name":"UserPromptSubmit","prompt":"'"$1"'"'; }
reply() { hook '"hook_event_name":"Stop","last_assistant_message":"'"$1"'"'; }
# work NAME [LINE] writes a file, with a further line that is never committed.
work() {
	ask "Add the $1"
	code="def $1(total):\\n    $1_rate = 2\\n    return total * $1_rate\\n"
	printf "$code" >"$1.py"
	hook '"hook_event_name":"PostToolUse","tool_name":"Write","tool_use_id":"'"$1"'","tool_input":{"file_path":"'"$PWD/$1"'.py","content":"'"$code${2:-}"'"}'
	hook '"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_use_id":"test-'"$1"'","tool_input":{"command":"pytest"},"error":"Exit code 1\nE   no '"$1"'"'
	reply "The $1 is in"
	commit "$1"
}

step init -q --bare -b main origin.git
step init -q -b main shop
cd shop
git config user.name first
git remote add origin ../origin.git
echo "A small shop" >README.md
commit start
session=session-one
work cart "sample = unpushed_line()"
$backtrail note --pin "Prices are cents"

step switch -qc private-plan
session=session-two
ask "Think about the takeover"
reply "It is risky"
$backtrail note "Invoices round half up"
step switch -q main
clock=$((clock + 60))
work coupon
hook '"hook_event_name":"PreCompact"' "session snapshot"
step push -q origin main
[ "$backtrail" != : ] || exit 0

out=$1 store=$($backtrail stats | head -n 1)
(
	git clone -q ../origin.git ../mate && cd ../mate && git config user.name second
	$backtrail --db ../mate.db note --pin "Deploys are on Tuesdays"
	$backtrail --db ../mate.db sync --remote origin --share notes --yes
)
$backtrail sync --remote origin --share pushed --yes
git -C ../origin.git bundle create -q "$out/refs.bundle" --glob='refs/backtrail/*'
$backtrail prune
gzip -9n <"$store" >"$out/history.db.gz"

# A store that cannot be opened makes hooks spool.
mv "$store" "$store.aside" && mkdir "$store"
session=session-spooled
ask "Typed while the store was away"
reply "Said while the store was away"
mkdir "$out/spool" && cp "$store".spool/*.json "$out/spool"
rmdir "$store" && mv "$store.aside" "$store"

$backtrail export >"$out/export.jsonl"
for branch in main private-plan; do
	step switch -q $branch
	echo $branch $($backtrail search --json --limit 99 | grep -o '"id":"[^"]*"' | cut -d '"' -f 4 | sort)
done >"$out/views.txt"

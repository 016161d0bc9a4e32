#!/bin/sh
# Makes a small project to try backtrail on: FOLDER/shop is a git repository, and
# FOLDER/transcripts has a week of made-up Claude Code sessions that worked in it.
set -eu
[ $# = 1 ] || { echo "usage: sh sample.sh FOLDER" >&2; exit 1; }
[ ! -e "$1/shop" ] || { echo "$1/shop is there already; remove it, or give another folder" >&2; exit 1; }
mkdir -p "$1/shop" "$1/transcripts"
cd "$1/shop"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.test GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.test
today=$(($(date +%s) / 86400 * 86400))
clock=$((today - 7 * 86400))
count=0

# json prints its input as a JSON string.
json() { sed 's/[\\"]/\\&/g' | awk '{ text = text (NR > 1 ? "\\n" : "") $0 } END { printf "\"%s\"", text }'; }
quoted() { printf '%s\n' "$1" | json; }
folder=$(pwd -P)

tick() {
	clock=$((clock + 240))
	export GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000"
}

# record TYPE MESSAGE adds a line to the session's transcript.
record() {
	tick
	count=$((count + 1))
	time=$(date -u -d "@$clock" +%FT%TZ 2>/dev/null || date -u -r "$clock" +%FT%TZ)
	printf '{"type":"%s","uuid":"%s","sessionId":"%s","cwd":%s,"gitBranch":"%s","timestamp":"%s","message":{%s}}\n' \
		"$1" "$session-$count" "$session" "$(quoted "$folder")" "$branch" "$time" "$2" >>"../transcripts/$session.jsonl"
}

# agent STOP-REASON BLOCK
agent() {
	usage='"input_tokens":900,"cache_read_input_tokens":42000,"output_tokens":600'
	record assistant "\"id\":\"request-$count\",\"model\":\"claude-sonnet-4-5\",\"stop_reason\":\"$1\",\"content\":[$2],\"usage\":{$usage}"
}

# call TOOL INPUT OUTPUT IS-ERROR
call() {
	id=call-$count
	agent tool_use "{\"type\":\"tool_use\",\"id\":\"$id\",\"name\":\"$1\",\"input\":{$2}}"
	record user "\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"$id\",\"is_error\":$4,\"content\":$(quoted "$3")}]"
}

# begin SESSION DAYS-AGO BRANCH
begin() {
	session=$1 clock=$((today - $2 * 86400 + 10 * 3600)) branch=$3
	tick
	git switch -qc "$branch" main
}
ask() { record user "\"content\":$(quoted "$1")"; }
reply() { agent end_turn "{\"type\":\"text\",\"text\":$(quoted "$1")}"; }
pass() { call Bash '"command":"python3 -m unittest"' "$(printf 'Ran %s tests in 0.002s\n\nOK' "$1")" false; }
write() {
	cat >"$1"
	call Write "\"file_path\":$(quoted "$folder/$1"),\"content\":$(json <"$1")" "File created" false
}
commit() { tick && git add -A && git commit -qm "$1"; }
squash() { git switch -q main && git merge -q --squash "$branch" >/dev/null && commit "$1"; }

git init -q -b main
printf 'def total(items):\n    return sum(item.cents for item in items)\n' >cart.py
commit "Add the cart"

begin 5d1c07aa 6 fix/rounding
ask "Why were the invoices a cent off?"
write money.py <<'END'
def half_up(cents):
    whole, fraction = divmod(cents, 1)
    return int(whole) + (fraction >= 0.5)
END
pass 2
reply "Python's round() goes half to even. Invoices now round half up, through money.half_up."
commit "Round half up"
squash "Round invoices half up (#1)"

begin 83be4f10 5 try/redis-cache
ask "Cache the product pages in Redis"
write cache.py <<'END'
def cached_page(redis, product):
    page = redis.get(product.slug)
    return page or render_and_store(redis, product)
END
reply "The cache saves 3 ms a page, which does not pay for a Redis server."
commit "Cache product pages"

begin c27e9b54 4 feat/shipping
ask "Work out shipping by weight"
write shipping.py <<'END'
RATES = [(500, 390), (2000, 590), (10000, 990)]

def shipping_cents(grams):
    return next(cents for limit, cents in RATES if grams <= limit)
END
reply "Rates come from a table of weights in grams."
ask "Ship for free above fifty euros"
agent tool_use '{"type":"text","text":"I will install a library of promotion rules."}'
ask "[Request interrupted by user]"
ask "No new dependencies, just compare with the total"
write free.py <<'END'
FREE_FROM_CENTS = 5000

def ships_free(total_cents):
    return total_cents >= FREE_FROM_CENTS
END
pass 5
reply "Shipping is free from 5000 cents, after discounts."
commit "Work out shipping"
squash "Charge for shipping by weight (#2)"

begin 9f03d6c1 3 feat/gift-cards
ask "Add gift cards that can be spent in parts"
write gifts.py <<'END'
def spend(card, cents):
    taken = min(card.balance, cents)
    card.balance -= taken
    return cents - taken
END
reply "A card keeps its balance in cents. Refunds are still open."
commit "Add gift cards"

begin e6a8152d 2 fix/vat
ask "Books are taxed at the wrong rate"
write vat.py <<'END'
REDUCED_KINDS = {"book", "newspaper"}

def vat_percent(product):
    return 7 if product.kind in REDUCED_KINDS else 19
END
pass 7
reply "Books and newspapers now use the reduced rate."
commit "Tax books less"
squash "Tax books at the reduced rate (#3)"

begin a41f9c2e 1 fix/coupons
ask "Fix the negative cart totals. Don't add a dependency."
write cart.py <<'END'
def total(items):
    subtotal = sum(item.cents for item in items)
    return max(0, subtotal)
END
reply "Totals stop at zero."
commit "Stop totals at zero"
ask "Now add percentage coupons, rounding half up."
write coupon.py <<'END'
def percent_off(cents, rate):
    return cents * rate // 100
END
call Bash '"command":"python3 -m unittest"' "Exit code 1
FAIL: test_half_cent (test_coupon.CouponTest)
AssertionError: 10 != 11

FAILED (failures=1)" true

echo "Made a repository in shop, and six sessions in transcripts."

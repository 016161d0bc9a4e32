# Part of run.sh: imports some days of work, each session with a commit on its branch.
now=$(date +%s)
row() { printf '{"kind":"%s","text":"%s","time":%d,"path":"%s","session_id":"week-%s","branch":"%s","commit_sha":"%s"}\n' \
	"$1" "$2" $((now - hours * 3600 + $3 * 60)) "${4:-}" "$hours" "$branch" "$(run git rev-parse HEAD)"; }

while IFS='|' read -r hours minutes branch fate file request reply; do
	run git switch -q "$branch" 2>/dev/null || run git switch -qc "$branch" main
	echo "# $request" >>"$file"
	commit "$request"
	{ row prompt "$request" 0; row edit "$file\\n# $request" 5 "$file"; row reply "$reply" "$minutes"; } | run "$backtrail" import - >/dev/null
	run git switch -q main
	if [ "$fate" = merge ]; then run git -c user.name=demo -c user.email=demo@example.test merge -q --no-edit "$branch"; fi
done <<'SESSIONS'
100|50|feat/checkout||checkout.py|Sketch the checkout flow|It has three steps: address, payment and review.
97|90|feat/checkout|merge|checkout.py|Keep the cart when a payment fails|The cart now outlives a declined card.
77|40|try/redis-cache||cache.py|Cache product pages in Redis|It saves 3 ms a page, which does not pay for a server.
74|70|feat/shipping||shipping.py|Work out shipping by weight|Rates come from a table of weights in grams.
52|45|feat/shipping|merge|shipping.py|Ship for free above fifty euros|The threshold applies after discounts.
50|20|main||README.md|Say how to run the shop|The README now has the three commands.
28|80|feat/gift-cards||gifts.py|Add gift cards that can be spent in parts|A card keeps its balance in cents. Refunds are still open.
25|30|fix/vat|merge|vat.py|Books are taxed at the wrong rate|Books now use the reduced rate, with a test for each country.
SESSIONS

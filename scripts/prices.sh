#!/bin/sh
# Rewrites internal/price/prices.json, and its licence, from the latest genai-prices. It needs npm.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$work" && npm pack --silent @pydantic/genai-prices >/dev/null && tar xzf ./*.tgz)
cp "$work/package/LICENSE" internal/price/prices.LICENSE
node - "$work/package" >"$work/prices.json" <<'END'
const folder = process.argv[2]
const table = require(folder + '/dist/index.cjs')
// A prefix counts only as a whole name, since a later model may begin the same way.
const namesOf = match => match.or?.flatMap(namesOf) ?? match.and?.flatMap(namesOf) ?? [match.equals ?? match.starts_with ?? []].flat()
const tiersOf = price => typeof price === 'object'
  ? [{ over: 0, usd: price.base }, ...price.tiers.map(tier => ({ over: tier.start, usd: tier.price }))]
  : price === undefined ? undefined : [{ over: 0, usd: price }]
const periodOf = ({ constraint, prices }) => ({
  since: constraint?.start_date, input: tiersOf(prices.input_mtok), cache_write: tiersOf(prices.cache_write_mtok),
  cache_write_hour: tiersOf(prices.cache_write_1h_mtok), cache_read: tiersOf(prices.cache_read_mtok), output: tiersOf(prices.output_mtok),
})
const models = ['anthropic', 'openai', 'google'].flatMap(providerId => table.findProvider({ providerId }).models)
  .map(model => ({
    names: [...new Set([model.id, ...namesOf(model.match)].map(name => name.toLowerCase()))],
    periods: (Array.isArray(model.prices) ? model.prices : [model]).map(periodOf),
  }))
  .filter(model => model.periods.every(period => period.input && period.output))
const source = 'genai-prices ' + require(folder + '/package.json').version
console.log(`{"source":"${source}","date":"${new Date().toISOString().slice(0, 10)}","models":[\n${models.map(m => JSON.stringify(m)).join(',\n')}\n]}`)
END
mv "$work/prices.json" internal/price/prices.json

package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/toolchain"
)

const maxDependencies = 12

func (s Signals) dependencies(runs []*run) section {
	out := section{title: "Dependencies", floor: 3, cap: 7}
	actions := []string{toolchain.Added, toolchain.Removed, toolchain.Updated, toolchain.Built, toolchain.Tested}
	var changed, used []item
	seen := map[string]bool{}
	for _, r := range slices.Backward(runs) {
		for _, call := range slices.Backward(r.Calls) {
			for _, d := range toolchain.Dependencies(call) {
				isUse := d.Action == toolchain.Built || d.Action == toolchain.Tested
				key := fmt.Sprint(isUse, d.Package())
				// A failed install changed nothing, unless it was a check after it that failed.
				if seen[key] || !isUse && (r.Status != "" || r.failed() && !r.IsCheck) {
					continue
				}
				seen[key] = true
				it := item{forms: []string{code(d.Name, 80) + " (" + d.Manager + ")"}, place: slices.Index(actions, d.Action), spare: isUse}
				it.group = strings.ToUpper(d.Action[:1]) + d.Action[1:]
				if isUse {
					used = append(used, it)
				} else {
					changed = append(changed, it)
				}
			}
		}
	}
	for _, file := range paths(s.Rows, index.Edit) {
		if toolchain.IsManifest(file) {
			changed = append(changed, item{forms: []string{code(file, 120)}, place: len(actions), group: "Manifests edited"})
		}
	}
	out.items = first(slices.Concat(changed, first(used, 4)), maxDependencies)
	out.omitted = len(changed) + len(used) - len(out.items)
	return out
}

package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

const maxDependencies = 12

// dependencies names the packages that were changed, and those tested by a command that is not among shown.
func (w *writer) dependencies(runs, shown []*run) section {
	out := section{title: "Dependencies", floor: 3, share: 7}
	actions := []string{toolchain.Added, toolchain.Removed, toolchain.Updated, toolchain.Tested}
	var changed, tested []item
	seen := map[string]bool{}
	for _, r := range slices.Backward(runs) {
		for _, call := range slices.Backward(r.Calls) {
			for _, d := range toolchain.Dependencies(call) {
				isTest := d.Action == toolchain.Tested
				key := fmt.Sprint(isTest, d.Package())
				// A failed install changed nothing, unless it was a check after it that failed.
				if seen[key] || !slices.Contains(actions, d.Action) || !isTest && (r.Status != "" || r.failed() && !r.IsCheck) {
					continue
				}
				seen[key] = true
				it := item{
					forms: []string{code(d.Name, 80) + " (" + d.Manager + ")"}, place: slices.Index(actions, d.Action), spare: isTest,
				}
				it.group = strings.ToUpper(d.Action[:1]) + d.Action[1:]
				// A path is one of the repository's own folders, and no dependency.
				isNews := !strings.HasPrefix(d.Name, ".") && !slices.ContainsFunc(shown, func(r *run) bool {
					return strings.Contains(r.Command, d.Name)
				})
				if !isTest {
					changed = append(changed, it)
				} else if isNews {
					tested = append(tested, it)
				}
			}
		}
	}
	for _, file := range pathsOf(w.Rows, index.Edit) {
		if toolchain.IsManifest(file) {
			changed = append(changed, item{forms: []string{code(file, 120)}, place: len(actions), group: "Manifests edited"})
		}
	}
	out.items = first(slices.Concat(changed, first(tested, 4)), maxDependencies)
	out.omitted = len(changed) + len(tested) - len(out.items)
	return out
}

package doctor

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
)

// wiring checks each client in use. One without hooks is a problem only if no other has them.
func (c *checkup) wiring(site agent.Site) {
	adapters := clients.InUse(site)
	found, isAnyWired := make([][]agent.Finding, len(adapters)), false
	for i, adapter := range adapters {
		found[i] = adapter.Check(site)
		isAnyWired = isAnyWired || !slices.ContainsFunc(found[i], isUnwired)
	}
	for i, adapter := range adapters {
		if at := slices.IndexFunc(found[i], isUnwired); at >= 0 && isAnyWired {
			if !adapter.IsInstalled(site) {
				continue
			}
			found[i][at].Level = agent.Warning
			found[i] = found[i][:at+1]
		}
		for _, finding := range found[i] {
			if len(adapters) > 1 {
				finding.Subject = adapter.Title() + " " + finding.Subject
			}
			c.Findings = append(c.Findings, finding)
		}
	}
}

func isUnwired(f agent.Finding) bool { return f.Detail == agent.NoHooks }

package ancestry

// A reason says why work is visible.
type reason struct {
	rule rule
	// via is the stamp or commit through which it is.
	via string
}

type rule int

const (
	ruleAncestor rule = iota + 1
	ruleBeforeShallow
	ruleOwnTopic
	ruleUncommitted
	ruleLink
	ruleFollow
	ruleFallBack
	ruleArrived
	ruleArchived
)

// A graph spreads visibility from the stamps that have it to those that go with them.
type graph struct {
	dependents map[string][]dependent
	visible    map[string]reason
	// visibleArchives is by their commits.
	visibleArchives map[string]bool
	// past is the work from old transcripts, by topic.
	past map[string][]*work
}

type dependent struct {
	stamp string
	rule  rule
}

func (g *graph) goesWith(w *work, target string, by rule) {
	g.dependents[target] = append(g.dependents[target], dependent{w.stamp, by})
}

func (g *graph) show(stamp string, why reason) {
	if g.shows(stamp) {
		return
	}
	g.visible[stamp] = why
	for queue := []string{stamp}; len(queue) > 0; queue = queue[1:] {
		for _, d := range g.dependents[queue[0]] {
			if !g.shows(d.stamp) {
				g.visible[d.stamp] = reason{d.rule, queue[0]}
				queue = append(queue, d.stamp)
			}
		}
	}
}

func (g *graph) shows(stamp string) bool { return g.visible[stamp].rule != 0 }

func (g *graph) showsArchiveOf(w *work) bool { return g.visibleArchives[w.archive.commit] }

// newGraph returns one that shows nothing yet. It has the stored links, and those of the Follow and Fall back rules.
// The last two are derived each time, because a real carrier may still turn up.
func (l *ledger) newGraph() *graph {
	g := &graph{
		dependents: map[string][]dependent{}, visible: make(map[string]reason, len(l.work)),
		visibleArchives: map[string]bool{}, past: map[string][]*work{},
	}
	topics := map[string][]*work{}
	// The Turn rule also applies to a turn that was never finalized: its start on a trunk goes with its edits on a topic.
	editedOnTopic := map[pendingTurn]*work{}
	for _, w := range l.work {
		if w.isProvisional() && w.topic != "" && w.uncommitted {
			editedOnTopic[w.turn] = w
		}
	}
	for _, w := range l.work {
		if w.isPast() {
			g.past[w.topic] = append(g.past[w.topic], w)
			continue
		}
		for _, link := range w.links {
			g.goesWith(w, link.Target, ruleLink)
		}
		if w.topic != "" {
			topics[w.topic] = append(topics[w.topic], w)
		} else if edits := editedOnTopic[w.turn]; edits != nil && edits.time >= w.time {
			g.goesWith(w, edits.stamp, ruleFollow)
		} else if l.fallsBack(w) {
			g.goesWith(w, w.head, ruleFallBack)
		}
	}
	for _, topic := range topics {
		l.follow(g, topic)
	}
	return g
}

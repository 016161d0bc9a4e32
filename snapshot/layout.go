package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/guidetext"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A section is a heading and its items, the most needed first.
type section struct {
	title string
	// floor is the part of the budget, in hundredths, that the section gets before any other gets more.
	// Past that, sections grow in proportion to their shares. A section with no floor never takes more than its share.
	floor, share int
	items        []item
	// omitted counts what was left out before any layout.
	omitted int
}

// An item is one entry of a section.
type item struct {
	// forms are its markdown at growing lengths.
	forms []string
	// place orders the items that are shown.
	place int
	// Items of one group share a line. A bare item is not part of a list.
	group string
	bare  bool
	// A spare item never uses its section's floor.
	spare bool
}

func (s *section) add(place int, forms ...string) *item {
	s.items = append(s.items, item{forms: slices.Compact(forms), place: place})
	return &s.items[len(s.items)-1]
}

// A page is a rendered guide and the section headings that it should have.
type page struct {
	text   string
	titles []string
}

// The rounds of a layout. In each, the sections grow from top to bottom. The rounds after these share out what is left.
const (
	firstItems = iota
	toFloor
)

// shareSteps is in how many rounds a section reaches its share.
const shareSteps = 8

// floorBudget is the budget from which floors stop growing, so that together they leave room for the top.
const floorBudget = 2500

// lay chooses a form for each item, or none.
func lay(opening string, sections []section, budget int) page {
	// chosen[i][j] is 0 when item j of section i is left out, or else the number of its form.
	chosen, sizes := make([][]int, len(sections)), make([]int, len(sections))
	for i, s := range sections {
		chosen[i] = make([]int, len(s.items))
	}
	room := budget - plain.Units(render(opening, sections, chosen).text)
	// A section is held back while only its limit keeps it from growing.
	for round, isHeldBack := firstItems, true; isHeldBack || round <= toFloor+1; round++ {
		isHeldBack = false
		for i, s := range sections {
			limit := s.limit(round, budget)
			s.grow(chosen[i], round, func(j int) bool {
				chosen[i][j]++
				size := s.size(chosen[i])
				fits, isAllowed := size-sizes[i] <= room, size <= limit || sizes[i] == 0 && s.floor > 0
				if fits && isAllowed {
					room, sizes[i] = room-(size-sizes[i]), size
					return true
				}
				chosen[i][j]--
				isHeldBack = isHeldBack || fits && limit < s.limit(round+shareSteps, budget)
				return false
			})
		}
	}
	return render(opening, sections, chosen)
}

// limit is the size that a section may reach in a round.
func (s section) limit(round, budget int) int {
	if round == firstItems {
		return 0
	}
	steps := round - toFloor
	if s.floor == 0 {
		steps = min(steps, shareSteps)
	}
	return max(s.floor*min(budget, floorBudget)/100, s.share*budget*steps/shareSteps/100)
}

// grow first shows as many items as fit, and past the floor also lengthens them.
func (s section) grow(chosen []int, round int, grow func(item int) bool) {
	const maxMisfits = 3
	misfits := 0
	for j, it := range s.items {
		// A shorter item further down may still fit, but in a group it would jump the queue.
		if misfits == maxMisfits || misfits > 0 && it.group != "" {
			break
		}
		if chosen[j] == 0 && (round > toFloor || !it.spare) && !grow(j) {
			misfits++
		}
	}
	// Items lengthen in turn, so that one long text does not keep the others short.
	for hasGrown := round > toFloor; hasGrown; {
		hasGrown = false
		for j, it := range s.items {
			hasGrown = chosen[j] > 0 && chosen[j] < len(it.forms) && grow(j) || hasGrown
		}
	}
}

func render(opening string, sections []section, chosen [][]int) (p page) {
	p.text = guidetext.Title + "\n\n" + opening + "\n\n"
	unseen := 0
	for i, s := range sections {
		if text := s.render(chosen[i]); text != "" {
			p.text, p.titles = p.text+text, append(p.titles, "## "+s.title)
		} else {
			unseen += len(s.items) + s.omitted
		}
	}
	if unseen > 0 {
		p.text += fmt.Sprintf("%d more left out.\n\n", unseen)
	}
	p.text += guidetext.Closing + "\n"
	return p
}

func (s section) render(chosen []int) string {
	var out strings.Builder
	s.write(chosen, func(text string) { out.WriteString(text) })
	return out.String()
}

// size is the length of what render would return. A layout asks for it hundreds of times.
func (s section) size(chosen []int) (units int) {
	s.write(chosen, func(text string) { units += plain.Units(text) })
	return units
}

func (s section) write(chosen []int, out func(string)) {
	var shown []int
	for j, form := range chosen {
		if form > 0 {
			shown = append(shown, j)
		}
	}
	if len(shown) == 0 {
		return
	}
	slices.SortStableFunc(shown, func(a, b int) int { return s.items[a].place - s.items[b].place })
	out("## " + s.title)
	group := ""
	for _, j := range shown {
		switch it := s.items[j]; {
		case it.bare:
			out("\n")
		case it.group == "":
			out("\n- ")
		case it.group == group:
			out(", ")
		default:
			out("\n- " + it.group + ": ")
		}
		group = s.items[j].group
		out(s.items[j].forms[chosen[j]-1])
	}
	if left := len(s.items) - len(shown) + s.omitted; left > 0 {
		out(fmt.Sprintf("\n- %d more left out", left))
	}
	out("\n\n")
}

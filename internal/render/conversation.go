package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/session"
)

// Speaker names who said a row.
func Speaker(row rowjson.Row) string {
	name := map[index.Kind]string{index.Prompt: "User", index.Answer: "User's answer", index.Plan: "Plan", index.Note: "Note"}[row.Kind]
	name = cmp.Or(name, "Agent")
	if row.Rewound {
		name += ", rewound"
	}
	return name
}

func colourOf(row rowjson.Row) style {
	if Speaker(row) == "Agent" {
		return green
	}
	return cyan
}

func (p *Page) facts(c session.Listed) string {
	facts := lists.NonEmpty(
		"session "+c.ShortID, p.date(c.Started)+c.Started.Local().Format(" 15:04"), by("", c.Author), branchesOf(c.Session),
		c.StatusText(), c.Client, c.PullRequest,
	)
	if c.Parent != "" {
		facts = append(facts, "follows "+c.Parent)
	}
	return strings.Join(facts, ", ")
}

// Conversation prints a session. What was said is not wrapped, so its code and tables stay as they are.
func (p *Page) Conversation(c session.Conversation, isFull bool) {
	p.wrap("", 0, run{bold, c.Title})
	p.wrap("  ", 0, run{dim, p.facts(c.Listed)})
	if c.Tokens != nil {
		p.wrap("  ", 0, run{dim, TokensText(*c.Tokens)})
	}
	last := ""
	for _, step := range c.Steps() {
		p.text.WriteString("\n")
		switch first := step[0]; {
		case step.IsSaid():
			if name := Speaker(first); name != last || first.Kind == index.Prompt {
				last = name
				p.line(run{colourOf(first), "── " + name}, run{dim, "  " + first.Time.Local().Format("15:04") + "  " + first.ID})
			}
			p.text.WriteString(strings.Trim(plain.Text(first.Text), "\n") + "\n")
		case isFull:
			for _, row := range step {
				p.heading(row)
				p.text.WriteString("    " + strings.ReplaceAll(strings.Trim(plain.Text(row.Text), "\n"), "\n", "\n    ") + "\n")
			}
		case step.IsCompaction():
			p.line(run{yellow, "  · the conversation was compacted"}, run{dim, "  " + first.ID})
		default:
			p.wrap("    ", 2, run{dim, "  · " + step.Gist()})
		}
	}
	if c.Resume != "" {
		p.text.WriteString("\n" + p.paint(run{dim, "To resume: "}) + strings.ReplaceAll(plain.Text(c.Resume), "\n", " ") + "\n")
	}
}

// ConversationMarkdown does the same as a document. Each message is a quotation, which its own markup cannot leave.
func (p *Page) ConversationMarkdown(c session.Conversation, isFull bool) {
	fmt.Fprintf(&p.text, "# %s\n\n%s\n", markdown.Inline(cmp.Or(c.Title, "Untitled")), markdown.Inline(p.facts(c.Listed)))
	for _, step := range c.Steps() {
		switch first := step[0]; {
		case step.IsSaid():
			fmt.Fprintf(&p.text, "\n**%s**\n\n%s", Speaker(first), markdown.Quote(first.Text))
		case isFull:
			for _, row := range step {
				fmt.Fprintf(&p.text, "\n*%s*\n\n%s\n", row.Kind, markdown.Block(row.Text))
			}
		case step.IsCompaction():
			p.text.WriteString("\n*The conversation was compacted.*\n")
		default:
			fmt.Fprintf(&p.text, "\n*%s*\n", markdown.Inline(step.Gist()))
		}
	}
	if c.Resume != "" {
		fmt.Fprintf(&p.text, "\nTo resume:\n\n%s\n", markdown.Block(c.Resume))
	}
}

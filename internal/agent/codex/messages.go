package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// readMessage is for a rollout from before there were items.
func (t *rollout) readMessage(c content) agent.Verdict {
	switch {
	case t.HasItems, lists.IsOneOf(c.Kind, "user_instructions", "environment_context"):
		return agent.Skipped
	case c.Message == nil:
		return agent.Lacks(c.Type, "message")
	case c.Type == "user_message":
		t.prompt(*c.Message)
	default:
		t.say(*c.Message)
	}
	return agent.Used
}

func (t *rollout) readItem(it item) agent.Verdict {
	switch it.Type {
	case "UserMessage", "AgentMessage":
		return t.readMessageItem(it)
	case "EnteredReviewMode", "ExitedReviewMode":
		t.review(it, it.Type == "ExitedReviewMode")
	case "CommandExecution", "FileChange", "Plan":
		t.finishCall(it)
	default:
		return agent.SkippedIfKnown("item", it.Type, otherItems)
	}
	return agent.Used
}

func (t *rollout) readMessageItem(it item) agent.Verdict {
	switch {
	case !t.HasItems:
		return agent.Skipped
	case it.Content == nil:
		return agent.Lacks(it.Type, "content")
	case it.Type == "UserMessage":
		t.prompt(it.Content.text())
		return agent.Used
	}
	t.say(it.Content.text())
	switch it.Phase {
	case "final_answer":
		t.EndTurn()
	case "commentary":
		t.Do()
	}
	return agent.Used
}

func (t *rollout) say(text string) {
	e := t.event()
	e.Text = text
	t.Say(e)
}

// review notes that one begins or ends. Only instructions of the user's own make a prompt.
func (t *rollout) review(it item, isOver bool) {
	if !isOver && it.Target.Instructions != "" {
		t.IsReview = false
		t.prompt("/review " + it.Target.Instructions)
	}
	t.EndTurn()
	t.IsReview, t.IsReviewOver = true, isOver
}

func (t *rollout) prompt(text string) {
	t.IsReview = t.IsReview && !t.IsReviewOver
	if t.Agent != "" && !t.IsOlderSubagent {
		return
	}
	t.Prompts++
	if !t.HasTurns {
		t.endTurn()
		t.Turn, t.TurnBegan = fmt.Sprint(cmp.Or(t.Agent, t.Session), " ", t.Prompts), t.Clock
	}
	t.TurnStarts = append(slices.Clone(t.TurnStarts[max(len(t.TurnStarts)-keptTurns, 0):]), t.TurnBegan)
	t.Begin(userEvent(t.event(), text), t.Turn)
}

func (t *rollout) readBare(c content) agent.Verdict {
	switch text := c.Content.text(); {
	case c.RecordType != "":
		return agent.Skipped
	case c.Type != "message":
		return t.readResponse(c)
	case c.Role == "assistant":
		t.say(text)
	case strings.HasPrefix(text, "<environment_context>"):
		t.Dir = agent.InTag(text, "cwd")
	case c.Role == "user" && !strings.HasPrefix(text, "<user_instructions>"):
		t.prompt(text)
	default:
		return agent.Skipped
	}
	return agent.Used
}

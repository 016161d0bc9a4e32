package gemini

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

func TestWhatTheUserSaid(t *testing.T) {
	const steering = `User steering update:\n<user_input>\n%s\n</user_input>\nInternal instruction: go on`
	user := func(content, shown string) string {
		return `"type":"user","content":[{"text":"` + content + `"}],"displayContent":"` + shown + `"`
	}
	call := func(name, args, output string) string {
		return fmt.Sprintf(`"type":"gemini","toolCalls":[{"id":"c","name":%q,"status":"success","args":%s,"result":[{"text":%q}]}]`, name, args, output)
	}
	for message, want := range map[string]string{
		user("Here is a summary of changes in the user's editor context, in JSON format.", ""): "",
		user("Here is the user's manual", ""):                                                  "Here is the user's manual",
		user(fmt.Sprintf(steering, "use tabs"), ""):                                            "use tabs",
		user(fmt.Sprintf(steering, "[Background command completed successfully.]"), ""):        "",
		user("Please continue.", "Sort them"):                                                  "",
		user("Please continue.", ""):                                                           "Please continue.",
		user("Sort them", "Sort them"):                                                         "Sort them",
		user("You are a reviewer. Look at a.py", "/review a.py"):                               "/review a.py",
		`"type":"gemini","content":"` + interrupted + `"`:                                      "",
		call("ask_user", `{"questions":[{"question":"By?"}]}`, `{"answers":{"0":"date"}}`):     "By? → date",
		call("exit_plan_mode", "{}", planRejected+"too big\n\nThe plan is stored at: p"):       "Declined exit_plan_mode: too big",
	} {
		reader := transcriptReader{}.Open("", nil)
		var texts []string
		add := func(items []agent.Item) {
			for _, item := range items {
				if !item.IsDisowned && item.Kind != "" {
					texts = append(texts, item.Text)
				}
			}
		}
		for i, record := range []string{`"sessionId":"s"`, user("Sort them", ""), message} {
			result, err := reader.Read(fmt.Appendf(nil, `{"id":"%d",%s}`, i, record))
			if err != nil {
				t.Fatal(err)
			}
			add(result.Items)
		}
		add(reader.End())
		if got := strings.Join(texts[1:], "; "); got != want {
			t.Errorf("%s: got %q", message, got)
		}
	}
}

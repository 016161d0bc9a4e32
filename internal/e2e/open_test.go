//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestOpenResumesASessionAndHandsItOver(t *testing.T) {
	m := newMachine(t, "gemini")
	m.write(m.Path(".gemini", "settings.json"), geminiSettings)
	m.run(binary, "init", "--agent", "gemini")
	first := startGemini(m)
	first.ask("Why is the invoice a cent off? Ask @test.sh", reply{text: "The tax is rounded twice."})
	first.end()
	id, _, _ := strings.Cut(m.run(binary, "open", "invoice"), " ")

	resumed := onTerminal(m, m.command(binary, "open", "invoice"))
	for start := time.Now(); !resumed.shows("The tax is rounded twice."); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > timeout/4 {
			t.Fatal("the picker shows no preview")
		}
	}
	resumed.press("\r")
	resumed.awaitInput()
	m.has(resumed.ask("Round it once", reply{text: "It is rounded once now."}), "a cent off", "The tax is rounded twice.")
	resumed.end()
	m.has(m.run(binary, "session", "show", id), "a cent off", "It is rounded once now.")

	fresh := onTerminal(m, m.command(binary, "open", id, "--in", "gemini"))
	fresh.await(fresh.hasReplied)
	request := fresh.finish(m, "")
	fresh.end()
	m.has(request, "Take over from session", "# Session Guide", "Round it once", "test.sh")
	m.lacks(request, "roundHalfUp")
	m.lacks(m.run(binary, "export"), "# Session Guide")
}

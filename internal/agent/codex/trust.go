package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
)

type hookList struct {
	ID     int `json:"id"`
	Result struct {
		Data []struct {
			Hooks []struct {
				Command string `json:"command"`
				Trust   string `json:"trustStatus"`
			} `json:"hooks"`
		} `json:"data"`
	} `json:"result"`
}

// countTrusted asks the client how many of our hooks it would run in a folder. Only the client knows whether one has changed since it was trusted.
func countTrusted(dir string, ours []settings.Hook) (trusted int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "codex", "app-server")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, err
	}
	defer func() {
		// It ends when its input does, and how it ends says nothing of the hooks.
		_ = stdin.Close()
		_ = cmd.Wait()
	}()
	fmt.Fprintf(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"backtrail","version":"1"},"capabilities":{"experimentalApi":true}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, agent.Encode(dir, ""))
	var list hookList
	for replies := json.NewDecoder(stdout); list.ID != 2; {
		if err := replies.Decode(&list); err != nil {
			return 0, fmt.Errorf("it gave no answer: %w", err)
		}
	}
	for _, place := range list.Result.Data {
		for _, hook := range place.Hooks {
			if hook.Trust == "trusted" && slices.ContainsFunc(ours, func(h settings.Hook) bool { return h.Command == hook.Command }) {
				trusted++
			}
		}
	}
	return trusted, nil
}

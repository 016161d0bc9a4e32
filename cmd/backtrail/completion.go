package main

import (
	"context"
	"strings"

	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/checkouts"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return "Examples, for your shell's start-up file:\n\n  source <(backtrail completion bash)\n  source <(backtrail completion zsh)\n  backtrail completion fish | source"
}

func (c *completionCmd) Run(ctx *kong.Context) error {
	return (&completion.Completion{Shell: c.Shell, Code: true}).Run(ctx)
}

// predictors returns what completion offers for the flags with a predictor tag. None of them opens the store.
func predictors(ctx context.Context) map[string]complete.Predictor {
	return map[string]complete.Predictor{
		"kind":   oneOf(index.Kinds()...),
		"level":  oneOf(gitsync.None, gitsync.Notes, gitsync.Pushed, gitsync.All),
		"client": oneOf(clients.Names()...),
		"branch": complete.PredictFunc(func(complete.Args) []string { return checkouts.BranchNames(ctx, ".") }),
	}
}

// oneOf also completes the last item of a list such as prompt,re.
func oneOf[T ~string](values ...T) complete.PredictFunc {
	return func(args complete.Args) (offers []string) {
		earlier := args.Last[:strings.LastIndexByte(args.Last, ',')+1]
		for _, value := range values {
			offers = append(offers, earlier+string(value))
		}
		return offers
	}
}

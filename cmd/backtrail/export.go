package main

import (
	"bufio"
	"errors"
	"os"

	"github.com/backtrail-dev/backtrail/internal/export"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type exportCmd struct {
	AllProjects bool     `help:"Export every project, not only this one."`
	Session     string   `help:"Only this session." placeholder:"ID"`
	Branch      string   `help:"Only rows recorded on this branch." placeholder:"NAME" predictor:"branch"`
	Since       string   `help:"Only from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	Kinds       []string `name:"kind" help:"Only these kinds, such as prompt,reply." placeholder:"KIND" predictor:"kind"`
}

func (exportCmd) Help() string {
	return "It writes one line for each row and snapshot, of every branch.\n\nExample:\n\n  backtrail export > history.jsonl"
}

func (c *exportCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		out := bufio.NewWriterSize(os.Stdout, 64<<10)
		err := export.Export(e.ctx, w, export.Request(*c), func(line export.Line) error { return render.JSON(out, line) })
		return errors.Join(err, out.Flush())
	})
}

package main

import (
	"context"

	"github.com/backtrail-dev/backtrail/internal/recovery"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An env is what every command's Run is given.
type env struct {
	ctx    context.Context
	config workspace.Config
	opened *workspace.Workspace
}

// with opens the store for a command that needs it.
func (e *env) with(work func(*workspace.Workspace) error) (err error) {
	e.opened, err = recovery.Open(e.ctx, e.config)
	if err != nil {
		return err
	}
	return work(e.opened)
}

// withClosing also closes the store, so that a large write leaves no WAL behind.
func (e *env) withClosing(work func(*workspace.Workspace) error) error {
	w, err := recovery.Open(e.ctx, e.config)
	if err != nil {
		return err
	}
	workErr := work(w)
	if err := w.Close(); workErr == nil {
		return err
	}
	return workErr
}

func (e *env) leave() {
	if e.opened != nil {
		e.opened.Leave(e.ctx)
	}
}

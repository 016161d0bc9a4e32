package main

import (
	"context"

	"github.com/backtrail-dev/backtrail/internal/app"
)

// An env is what every command's Run is given.
type env struct {
	ctx    context.Context
	config app.Config
	opened *app.App
}

// with opens the store for a command that needs it.
func (e *env) with(work func(*app.App) error) (err error) {
	if e.opened, err = app.Open(e.ctx, e.config); err != nil {
		return err
	}
	return work(e.opened)
}

// withClosing also closes the store, so that a large write leaves no WAL behind.
func (e *env) withClosing(work func(*app.App) error) error {
	err := e.with(work)
	closeErr := e.opened.Close()
	if e.opened = nil; err != nil {
		return err
	}
	return closeErr
}

func (e *env) leave() {
	if e.opened != nil {
		e.opened.Leave(e.ctx)
	}
}

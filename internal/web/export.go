package web

import (
	"bytes"
	"cmp"
	"context"
	"html/template"
	"io"
	"mime"

	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type exportPage struct {
	sessionPage
	Style     template.CSS
	HasOutput bool
}

// Export writes a conversation as one file for someone else to read. It runs no script and loads nothing.
func Export(ctx context.Context, out io.Writer, w *workspace.Workspace, c session.Conversation, withOutput bool) error {
	templates, err := parseTemplates()
	if err != nil {
		return err
	}
	style, err := files.ReadFile("static/style.css")
	if err != nil {
		return err
	}
	c = session.ForSharing(ctx, w, c, withOutput)
	v := &visit{IsExport: true, Title: cmp.Or(c.Title, "Untitled session")}
	data := exportPage{sessionPage{Conversation: c}, template.CSS(style), withOutput}
	return templates.ExecuteTemplate(out, "export.html", page[exportPage]{v, data})
}

func export(v *visit) error {
	c, err := session.Read(v.ctx, v.w, v.FormValue("session"))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := Export(v.ctx, &file, v.w, c, v.FormValue("full") != ""); err != nil {
		return err
	}
	v.out.Header().Set("Content-Type", "text/html; charset=utf-8")
	name := "session-" + c.ShortID + ".html"
	v.out.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	// The browser may have moved on.
	_, _ = file.WriteTo(v.out)
	return nil
}

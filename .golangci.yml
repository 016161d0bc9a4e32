version: "2"
run:
  build-tags: [fts5, e2e]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Closing what was only read, removing a temporary file, and printing have no failure worth handling.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (*database/sql.DB).Close
        - (*github.com/backtrail-dev/backtrail/index.Index).Close
        - (*github.com/backtrail-dev/backtrail/internal/app.App).Close
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

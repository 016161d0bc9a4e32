version: "2"
run:
  build-tags: [fts5, e2e, release]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  settings:
    # layers_test.go checks which package may import which.
    depguard:
      rules:
        front-ends:
          files: ["**/cmd/**", "**/internal/mcp/**", "**/internal/web/**", "**/internal/render/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: front ends hold no SQL }
            - { pkg: github.com/backtrail-dev/backtrail/internal/git$, desc: front ends call a use case }
        one-list-of-clients:
          files: ["$all", "!**/internal/agent/clients/**"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/claude, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/codex, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/gemini, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/opencode, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/copilot, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/pi, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/cursor, desc: go through internal/agent/clients }
        one-door-to-git:
          files: ["$all", "!**/internal/git/**", "!**/internal/proxy/**", "!**/internal/install/**", "!**/internal/download/pdf.go", "!**/internal/autosync/**", "!**/internal/agent/**", "!**/internal/sandbox/**", "!**/internal/system/**", "!**/scripts/**", "!**/cmd/**", "!**/bench/**", "!$test"]
          deny:
            - { pkg: os/exec, desc: only internal/git starts git }
    forbidigo:
      forbid:
        - pattern: ^filepath\.(Join|Dir|Clean|Abs|Rel|IsAbs|EvalSymlinks|Glob)$
          msg: internal/paths keeps a path in one form on every system
    errcheck:
      # Closing what was only read, removing a temporary file, and printing have no failure worth handling.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (*database/sql.DB).Close
        - (github.com/backtrail-dev/backtrail/internal/agent.Database).Close
        - (*github.com/backtrail-dev/backtrail/index.Index).Close
        - (*github.com/backtrail-dev/backtrail/internal/workspace.Workspace).Close
        - os.Remove
        - os.RemoveAll
        - github.com/backtrail-dev/backtrail/internal/system.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo]
        path: _test\.go$|^(bench|scripts|internal/(paths|sandbox|system))/
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

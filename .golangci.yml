version: "2"
run:
  build-tags: [fts5, e2e]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  settings:
    # Each floor imports only those below it; docs/architecture.md draws them.
    depguard:
      rules:
        up-to-text:
          files: ["**/internal/text/**", "**/internal/patience/**", "!$test"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/git, desc: it is on a higher floor }
        up-to-git:
          files: ["**/internal/text/**", "**/internal/patience/**", "**/internal/git/**", "!$test"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/index, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/query, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/ancestry, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/snapshot, desc: it is on a higher floor }
        up-to-libraries:
          files: ["**/internal/text/**", "**/internal/patience/**", "**/internal/git/**", "**/index/**", "**/query/**", "**/ancestry/**", "**/snapshot/**", "!$test"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/capture, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent, desc: it is on a higher floor }
        up-to-agents:
          files: ["**/internal/text/**", "**/internal/patience/**", "**/internal/git/**", "**/index/**", "**/query/**", "**/ancestry/**", "**/snapshot/**", "**/internal/capture/**", "**/internal/agent/**", "!$test"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/app, desc: it is on a higher floor }
        up-to-uses:
          files: ["**/internal/text/**", "**/internal/patience/**", "**/internal/git/**", "**/index/**", "**/query/**", "**/ancestry/**", "**/snapshot/**", "**/internal/capture/**", "**/internal/agent/**", "**/internal/app/**", "!$test"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/mcp, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/internal/render, desc: it is on a higher floor }
            - { pkg: github.com/backtrail-dev/backtrail/internal/web, desc: it is on a higher floor }
        workspace:
          files: ["**/internal/app/workspace/**"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/record, desc: the uses stand on the workspace }
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/recall, desc: the uses stand on the workspace }
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/transfer, desc: the uses stand on the workspace }
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/documents, desc: the uses stand on the workspace }
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/upkeep, desc: the uses stand on the workspace }
            - { pkg: github.com/backtrail-dev/backtrail/internal/app/setup, desc: the uses stand on the workspace }
        front-ends:
          files: ["**/cmd/**", "**/internal/mcp/**", "**/internal/web/**", "**/internal/render/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: front ends hold no SQL }
            - { pkg: github.com/backtrail-dev/backtrail/internal/git, desc: front ends call a use }
        one-list-of-clients:
          files: ["$all", "!**/internal/agent/clients/**"]
          deny:
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/claude, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/codex, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/gemini, desc: go through internal/agent/clients }
            - { pkg: github.com/backtrail-dev/backtrail/internal/agent/opencode, desc: go through internal/agent/clients }
        one-door-to-git:
          files: ["**/index/**", "**/query/**", "**/ancestry/**", "**/snapshot/**", "**/internal/text/**", "**/internal/capture/**", "**/internal/app/**", "!**/internal/app/record/proxy/**", "!**/internal/app/setup/**", "!**/internal/app/documents/fetch/pdf.go", "!**/internal/app/remote/auto/**", "!$test"]
          deny:
            - { pkg: os/exec, desc: only internal/git starts git }
    errcheck:
      # Closing what was only read, removing a temporary file, and printing have no failure worth handling.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (*database/sql.DB).Close
        - (*github.com/backtrail-dev/backtrail/index.Index).Close
        - (*github.com/backtrail-dev/backtrail/internal/app/workspace.Workspace).Close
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

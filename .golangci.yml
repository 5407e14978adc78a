version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        stand-ins:
          files: ["!$test", "!**/internal/testkit/**"]
          deny:
            - pkg: github.com/mergelens/mergelens/internal/testkit
              desc: stand-ins belong to tests
        templates:
          files: ["!$test", "!**/internal/testkit/**"]
          deny:
            - pkg: text/template
              desc: its calls of methods cost an idle run 2 MB; see docs/contributing/performance.md
            - pkg: html/template
              desc: its calls of methods cost an idle run 2 MB; see docs/contributing/performance.md
    errcheck:
      exclude-functions:
        - (*github.com/mergelens/mergelens/internal/sys/home.Temp).Remove # a later run removes what stays
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: gitleaks_test\.go # its version 8 takes only a type that it deprecates
        text: SA1019
        linters: [staticcheck]
      - path: _test\.go # a helper's callers differ between systems
        linters: [unparam]
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mergelens/mergelens]

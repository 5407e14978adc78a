# The layers of mergelens: one for each folder of internal/, on nine floors. A folder imports
# only from lower floors. `go test ./internal/review/analysis/arch` holds the whole tree to this.
# A file belongs to the first layer that matches it.
layers:
  - name: tests
    paths: ["*_test.go", e2e, internal/testkit]
    allowed_imports: [kinds, shared, cli, app, reconcile, setup, apply, view, post, review, fix, report, catalog, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]

  # Floor 3: what every forge or reviewer may use.
  - name: shared
    paths: [internal/providers/forgehttp, internal/reviewers/child]
    allowed_imports: [providers, reviewers, spec, pr, sys]

  # Floor 3. Only the catalog imports a particular forge or reviewer.
  - name: kinds
    paths: ["internal/{providers,reviewers}/*/*.go"]
    allowed_imports: [shared, providers, reviewers, spec, comment, pr, sys]

  # Floor 9
  - name: main # also starts the child processes that are this same program
    paths: [cmd]
    allowed_imports: [cli, review, sys]
  - name: cli # does no work itself
    paths: [internal/cli]
    allowed_imports: [app, reconcile, setup, view, fix, report, catalog, plan, snapshot, agent, draft, schedule, spec, comment, pr, sys]

  # Floor 8
  - name: app
    paths: [internal/app]
    allowed_imports: [shared, reconcile, setup, apply, view, post, review, fix, report, catalog, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]

  # Floor 7
  - name: reconcile
    paths: [internal/reconcile]
    allowed_imports: [apply, view, post, review, fix, report, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: setup
    paths: [internal/setup]
    allowed_imports: [apply, view, post, review, fix, report, catalog, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]

  # Floor 6
  - name: apply
    paths: [internal/apply]
    allowed_imports: [post, review, fix, report, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: view # only draws
    paths: [internal/view]
    allowed_imports: [report, plan, draft, spec, comment, pr, sys]

  # Floor 5
  - name: post
    paths: [internal/post]
    allowed_imports: [plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: review
    paths: [internal/review]
    allowed_imports: [plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: fix
    paths: [internal/fix]
    allowed_imports: [plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: report
    paths: [internal/report]
    allowed_imports: [plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: catalog
    paths: [internal/catalog]
    allowed_imports: [kinds, plan, state, snapshot, agent, draft, providers, reviewers, schedule, spec, comment, pr, sys]

  # Floor 4
  - name: plan # pure: no state, clock, process or file
    paths: [internal/plan]
    allowed_imports: [draft, providers, reviewers, spec, comment, pr]
  - name: state
    paths: [internal/state]
    allowed_imports: [draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: snapshot
    paths: [internal/snapshot]
    allowed_imports: [draft, providers, reviewers, schedule, spec, comment, pr, sys]
  - name: agent
    paths: [internal/agent]
    allowed_imports: [draft, providers, reviewers, schedule, spec, comment, pr, sys]

  # Floor 3
  - name: draft # pure: no state, clock, process or file
    paths: [internal/draft]
    allowed_imports: [spec, comment, pr]
  - name: providers
    paths: [internal/providers]
    allowed_imports: [spec, comment, pr, sys]
  - name: reviewers
    paths: [internal/reviewers]
    allowed_imports: [spec, comment, pr, sys]
  - name: schedule
    paths: [internal/schedule]
    allowed_imports: [spec, comment, pr, sys]

  # Floor 2
  - name: spec
    paths: [internal/spec]
    allowed_imports: [pr, sys]
  - name: comment
    paths: [internal/comment]
    allowed_imports: [pr, sys]

  # Floor 1
  - name: pr
    paths: [internal/pr]
    allowed_imports: []
  - name: sys
    paths: [internal/sys]
    allowed_imports: []

design_patterns:
  - Code branches on a provider's or reviewer's capabilities, never on its name.
  - Only internal/post writes to a forge.
  - internal/plan does no I/O and reads no clock.

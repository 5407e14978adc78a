# Two model families look for faults, and the first reviewer verifies what both find.
# Each reviewer needs its own consent: `mergelens consent` asks for both.

account "github" "me" {
  user = "octocat"
}

reviewer "claude" "main" {}
reviewer "codex" "codex" {}

defaults {
  reviewer        = reviewer.main
  second_reviewer = reviewer.codex
}

repository "acme/api" {}

# Risky code also gets line-by-line sweeps, and waits longer for its slow CI.
repository "acme/payments" {
  passes      = "deep"
  wait_for_ci = "45m"
}

# One reviewer is enough here.
repository "acme/docs" {
  second_reviewer = "none"
}

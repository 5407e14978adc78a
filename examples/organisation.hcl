# Reviews your requests in a whole organisation, also in repositories that are made later.
#
# `mergelens consent` allows the repositories that exist now. A request in a newer one is
# blocked until you run it again. `mergelens consent -owner=acme` allows the newer ones too.

account "github" "me" {
  user = "octocat"
}

reviewer "claude" "main" {}

repository "acme/*" {
  except = ["acme/legacy", "acme/sandbox-*"]
}

# Where two patterns cover a repository, the longer one gives it its settings.
repository "acme/docs-*" {
  passes = 1
}

# A repository's own block wins over every pattern.
repository "acme/payments" {
  post = "manual"
}

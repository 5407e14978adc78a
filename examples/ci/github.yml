# Save as .github/workflows/review.yml, and add the secret ANTHROPIC_API_KEY.
name: review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions:
  contents: read
  pull-requests: write
  # To read failed jobs, and the issues that a pull request closes.
  actions: read
  checks: read
  statuses: read
  issues: read

# Two jobs at once could both post.
concurrency: review-${{ github.event.pull_request.number }}

jobs:
  review:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      # There is no checkout. mergelens reads the pull request, and runs none of it.
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/mergelens/mergelens/cmd/mergelens@latest
      # A fork gets no secret and a read-only token: the rules alone review it, in the job summary.
      - run: |
          reviewer=(-reviewer=anthropic -model=claude-sonnet-4-5)
          [ -n "$ANTHROPIC_API_KEY" ] || reviewer=(-reviewer=rules)
          mergelens review -post -consent -skip-tests -skip-lint "${reviewer[@]}"
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

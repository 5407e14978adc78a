# Has the model review a fork's pull request when a maintainer adds the label "review".
# Save as .github/workflows/review-forks.yml.
#
# This trigger gives the job your secrets. So never add a checkout of the pull request
# to it, and keep -skip-tests and -skip-lint.
name: review a fork

on:
  pull_request_target:
    types: [labeled]

permissions:
  contents: read
  pull-requests: write
  # To read failed jobs, and the issues that a pull request closes.
  actions: read
  checks: read
  statuses: read
  issues: read

jobs:
  review:
    if: ${{ github.event.label.name == 'review' }}
    # Set on the job, so that adding another label does not cancel a review that waits.
    concurrency: review-${{ github.event.pull_request.number }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/mergelens/mergelens/cmd/mergelens@latest
      - run: mergelens review -post -consent -skip-tests -skip-lint -reviewer=anthropic -model=claude-sonnet-4-5
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

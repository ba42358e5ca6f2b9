# Copy this file to .github/workflows/. Set the repository variable
# CHARTMOD_REPOSITORY to the OWNER/NAME of your copy of chartmod, and the secret
# CHARTMOD_TOKEN: a workflow's own token cannot write to other repositories.
name: chartmod pull requests

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: chartmod-pr

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CHARTMOD_REPOSITORY }}
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - run: go install ./cmd/chartmod

      # Four shards share one token's rate limit.
      - run: chartmod pr --forge github --org "$GITHUB_REPOSITORY_OWNER" --shard "$SHARD" --write-interval 4s
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          GITHUB_TOKEN: ${{ secrets.CHARTMOD_TOKEN }}
          GIT_AUTHOR_NAME: chartmod
          GIT_AUTHOR_EMAIL: chartmod@example.com
          GIT_COMMITTER_NAME: chartmod
          GIT_COMMITTER_EMAIL: chartmod@example.com

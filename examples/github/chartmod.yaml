# Copy this file to .github/workflows/, and set the repository variable
# CHARTMOD_REPOSITORY to the OWNER/NAME of your copy of chartmod.
name: chartmod

on:
  pull_request:
    paths: ["charts/**"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CHARTMOD_REPOSITORY }}
          path: .chartmod-action
          persist-credentials: false

      # Each finding becomes an annotation on its line, and fails the job.
      - uses: ./.chartmod-action
        with:
          paths: charts

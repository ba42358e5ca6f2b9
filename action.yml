name: chartmod
description: Check or mend Helm charts, and prove each rewrite by rendering it.

inputs:
  command:
    description: check, diff or fix.
    default: check
  paths:
    description: Charts, or folders of charts, one a line.
    default: .
  flags:
    description: Flags, one a line, each as --name or --name=value.
    default: --format=github

runs:
  using: composite
  steps:
    # The files are arguments: in a checkout, --stdin-paths counts from its root and not from here.
    - id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        files() { find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z; }
        hash=$({ files && files | xargs -0 git hash-object --no-filters --; } | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
        if command -v go > /dev/null; then echo "has-go=true" >> "$GITHUB_OUTPUT"; fi

    # Building Helm's engine takes minutes.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/chartmod-bin
        key: chartmod-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.hash }}

    # What setup-go installs stays first on PATH, so it must not run in a job that has a Go of its own.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.sources.outputs.has-go != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    # Since 1.21, an older Go fetches the one that go.mod names, for this command alone.
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env: {GOTOOLCHAIN: auto, GOWORK: "off", GOFLAGS: "", GOOS: "", GOARCH: ""}
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/chartmod-bin/" ./cmd/chartmod

    # Saved now, as a finding fails the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/chartmod-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Inputs come through the environment, so that the shell reads none of them as code.
    - shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_PATHS: ${{ inputs.paths }}
      run: |
        args=()
        while IFS= read -r line; do
          if [ -n "$line" ]; then args+=("$line"); fi
        done <<< "$INPUT_COMMAND"$'\n'"$INPUT_FLAGS"$'\n--\n'"$INPUT_PATHS"
        "$RUNNER_TEMP/chartmod-bin/chartmod" "${args[@]}"

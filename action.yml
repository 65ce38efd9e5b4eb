name: sdd check
description: Review the openspec folder offline, annotate the pull request and write a job summary.
branding:
  icon: check-circle
  color: green
inputs:
  directory:
    description: The folder that holds openspec/.
    default: .
  strict:
    description: Fail on warnings too (true or false).
    default: "false"
  only-changed:
    description: In a pull request, fail only on what it causes or touches (true or false).
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    # With -I, a file of the pull request can't stand in for one of Python's modules.
    - id: install
      name: Install sdd from this action's own checkout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/sdd"
        python="$RUNNER_TEMP/sdd/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/sdd/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - id: check
      name: Check
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
        ONLY_CHANGED: ${{ inputs.only-changed }}
      run: |
        check=("$PYTHON" -I -m sdd check -C "$DIRECTORY")
        if [ "$STRICT" = true ]; then check+=(--strict); fi
        base=()
        if [ -n "$GITHUB_BASE_REF" ]; then
          base=(--base "origin/$GITHUB_BASE_REF")
          "${check[@]}" --format markdown "${base[@]}" >> "$GITHUB_STEP_SUMMARY" || true
        fi
        if [ ! -s "$GITHUB_STEP_SUMMARY" ]; then
          "${check[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          if [ -n "$GITHUB_BASE_REF" ]; then
            note="This is about the whole folder, since the comparison with the base failed."
            note+=" The log says why. The checkout needs \`fetch-depth: 0\`."
            printf '\n%s\n' "$note" >> "$GITHUB_STEP_SUMMARY"
          fi
        fi
        if [ "$ONLY_CHANGED" = true ]; then check+=("${base[@]}"); fi
        "${check[@]}" --format github

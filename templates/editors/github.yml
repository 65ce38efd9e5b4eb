name: {{ name }}
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
{% if folder %}
    defaults:
      run:
        working-directory: {{ folder }}
{% endif %}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install sdd
        env:
          SDD_SOURCE: {{ source }}
        run: pip install "$SDD_SOURCE"
      - name: Check
        run: sdd check --format github
      - name: Write the job summary
        if: success() || failure()
        # Where there is no base to compare with, the summary is of the whole folder.
        run: |
          sdd check --format markdown --base "origin/$GITHUB_BASE_REF" >> "$GITHUB_STEP_SUMMARY" || true
          [ -s "$GITHUB_STEP_SUMMARY" ] || sdd check --format markdown >> "$GITHUB_STEP_SUMMARY" || true

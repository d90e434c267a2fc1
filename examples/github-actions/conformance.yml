# Copy this to .github/workflows/, and set the repository variable LLCONFORM_GIT to the URL of
# llconform's repository, with `@` and a commit after it to pin the version.
name: LLVM conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  certify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install llconform
        env:
          LLCONFORM_GIT: ${{ vars.LLCONFORM_GIT }}
        run: pip install "git+$LLCONFORM_GIT"
      # Build or install your library here.
      - name: Certify
        # Name your own adapter; this one is examples/python/adapter.py.
        # Add `--known known.toml` to tolerate failures that you have not fixed yet.
        run: llconform certify py:adapter:Dominance --seed "$GITHUB_RUN_NUMBER"
      - name: Show the summary
        # There is none if the adapter could not be started.
        if: always() && hashFiles('llconform-out/summary.md') != ''
        run: cat llconform-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: llconform
          path: llconform-out

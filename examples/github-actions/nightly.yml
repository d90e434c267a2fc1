# A campaign that goes on each night from where it stopped. LLCONFORM_GIT is as in conformance.yml.
name: LLVM campaign

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: llconform-campaign

jobs:
  fuzz:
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
      # Build or install your library here. A new commit starts a new campaign.
      - uses: actions/cache/restore@v4
        with:
          path: llconform-out
          key: campaign-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: campaign-${{ github.sha }}-
      - name: Fuzz
        run: llconform fuzz py:adapter:Dominance --for 5h
      # A key can be saved only once, and a re-run keeps its run_id.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: llconform-out
          key: campaign-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Show the summary
        if: always() && hashFiles('llconform-out/summary.md') != ''
        run: cat llconform-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: llconform
          path: llconform-out

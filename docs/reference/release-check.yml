# Copy this to .github/workflows/. See suites.md.
name: Release check
on:
  pull_request:
    paths: [prompt.txt, sac.suite.json]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # ARENA_SOURCE is a repository variable: the git+https address or the wheel of your copy.
      - run: pipx install "$ARENA_SOURCE"
        env:
          ARENA_SOURCE: ${{ vars.ARENA_SOURCE }}
      - run: arena check sac.suite.json --base-prompt-file prompt.txt --budget 2 --yes --junit check.xml --markdown check.md
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
      - if: always()
        run: cat check.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: release-check
          path: check.xml

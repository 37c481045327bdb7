# ClusterFuzzLite: a short run on each pull request, a long one each night, and a weekly pruning of the corpus.
# Each build of the main branch is uploaded, so that a pull request fails only on a crash that is new.
name: Fuzz
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 1 * * *"
    - cron: "0 12 * * 0"
  workflow_dispatch:
permissions: read-all
jobs:
  fuzz:
    runs-on: ubuntu-latest
    env:
      MODE: ${{ github.event_name == 'pull_request' && 'code-change' || github.event.schedule == '0 12 * * 0' && 'prune' || 'batch' }}
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          upload-build: ${{ github.event_name == 'push' }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - if: github.event_name != 'push'
        uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: ${{ env.MODE }}
          fuzz-seconds: ${{ env.MODE == 'code-change' && 600 || 7200 }}
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}

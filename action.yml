name: tlafuzz
description: Fuzzes a build of TLC or Apalache against an older one, and fails on a regression
inputs:
  jar:
    description: The build to test, as tla2tools.jar or apalache.jar
    required: true
  baseline:
    description: An older build of the same checker
    required: true
  time:
    description: How long to fuzz
    default: 10m
runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: tlafuzz-campaign/corpus
        key: tlafuzz-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tlafuzz-
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" "$JAR" "$BASELINE" "$TIME"'
      env:
        JAR: ${{ inputs.jar }}
        BASELINE: ${{ inputs.baseline }}
        TIME: ${{ inputs.time }}
        TLAFUZZ_RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
    - if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: tlafuzz-findings
        path: |
          tlafuzz-campaign/findings
          tlafuzz-campaign/report.html

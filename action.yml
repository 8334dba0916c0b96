name: wavecnt
description: Finds missing waits in AMD GPU assembly and code objects, and shows each on its line of the pull request.
inputs:
  paths:
    description: Files and directories to check, one to a line.
    default: .
  options:
    description: More options for verify-waits, with spaces between them.
    default: ""
  fail-on:
    description: What fails the step besides an error, with commas between. It is warning, perf, or unproven for a search for races that is not complete.
    default: ""
  upload:
    description: Whether to upload the findings to code scanning, which needs the permissions security-events write and actions read.
    default: "true"
outputs:
  sarif:
    description: The path of the report.
    value: ${{ runner.temp }}/wavecnt.sarif
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: echo "hash=$("$GITHUB_ACTION_PATH/tools/action" hash)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/wavecnt
        key: wavecnt-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action" build'
    # Saved at once, since a run with findings fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/wavecnt
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      env:
        WAVECNT_PATHS: ${{ inputs.paths }}
        WAVECNT_FAIL_ON: ${{ inputs.fail-on }}
        WAVECNT_OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/tools/action" check'
    - if: ${{ !cancelled() && inputs.upload == 'true' && steps.check.outputs.written == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/wavecnt.sarif

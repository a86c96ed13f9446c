name: kbguard
description: Checks KubeBlocks addon charts, and annotates the pull request with what is new.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: What to check, one path on each line.
    default: .
  since:
    description: >-
      Report only what is new since this revision. The default is a pull request's base branch,
      which needs a checkout with `fetch-depth: 0`. Empty checks everything.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  fail-on:
    description: error, warning, note or never. The default is that of .kbguard.yaml, else error.
    default: ""
  config:
    description: The settings, in place of .kbguard.yaml.
    default: ""
  sarif:
    description: A file to write the report to as SARIF.
    default: ""
  java-version:
    description: The JDK to install, 17 or newer. Empty uses the runner's own.
    default: "17"

runs:
  using: composite
  steps:
    - if: inputs.java-version != ''
      uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: ${{ inputs.java-version }}
        overwrite-settings: false

    # hashFiles sees only the workspace, and the action lies outside it.
    - id: libraries
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "key=$(cat pom.xml ./*/pom.xml | cksum | tr ' ' -)" >> "$GITHUB_OUTPUT"

    - uses: actions/cache@v4
      with:
        path: |
          ~/.m2/repository
          ~/.m2/wrapper
        key: kbguard-${{ runner.os }}-${{ runner.arch }}-${{ steps.libraries.outputs.key }}

    # Inputs go through the environment: a branch's name must never become shell code.
    - shell: bash
      env:
        KBGUARD_PATHS: ${{ inputs.paths }}
        KBGUARD_SINCE: ${{ inputs.since }}
        KBGUARD_FAIL_ON: ${{ inputs.fail-on }}
        KBGUARD_CONFIG: ${{ inputs.config }}
        KBGUARD_SARIF: ${{ inputs.sarif }}
      run: |
        arguments=(lint --format=github "--root=$GITHUB_WORKSPACE")
        if [ -n "$KBGUARD_SINCE" ]; then arguments+=("--since=$KBGUARD_SINCE"); fi
        if [ -n "$KBGUARD_FAIL_ON" ]; then arguments+=("--fail-on=$KBGUARD_FAIL_ON"); fi
        if [ -n "$KBGUARD_CONFIG" ]; then arguments+=("--config=$KBGUARD_CONFIG"); fi
        if [ -n "$KBGUARD_SARIF" ]; then arguments+=("--report=sarif=$KBGUARD_SARIF"); fi
        arguments+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$KBGUARD_PATHS"
        "$GITHUB_ACTION_PATH/kbguard" "${arguments[@]}"

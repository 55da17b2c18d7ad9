name: gateproof
description: Check a project's shell scripts, and prove that its dry runs change nothing.
branding:
  icon: shield
  color: green

inputs:
  working-directory:
    description: The folder that holds gateproof.json, or the one to check.
    default: .
  check:
    description: Whether to run `gateproof check`.
    default: 'true'
  rehearse:
    description: Whether to run the rehearsals in gateproof.json, if it lists any. They need a Linux runner.
    default: 'true'

runs:
  using: composite
  steps:
    - name: Install gateproof
      id: install
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm run --silent build
        bin=$RUNNER_TEMP/gateproof-bin
        cli=$(node -p 'path.resolve("dist/cli.js")')
        mkdir -p "$bin"
        # No link: on Windows `ln -s` copies, and cli.js starts only beside the rest of its folder.
        printf '#!/usr/bin/env bash\nexec node %q "$@"\n' "$cli" >"$bin/gateproof"
        chmod +x "$bin/gateproof"
        printf '@node "%s" %%*\r\n' "$cli" >"$bin/gateproof.cmd"
        echo "$bin" >>"$GITHUB_PATH"

    - name: Set up the sandbox
      if: runner.os == 'Linux'
      shell: bash
      run: |
        as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
        if ! command -v bwrap >/dev/null || ! command -v strace >/dev/null; then
          as_root apt-get update -qq
          as_root apt-get install -y -qq bubblewrap strace
        fi
        # Ubuntu 24.04's AppArmor denies bubblewrap the user namespace that it needs.
        if [ "$(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ] && [ "$(id -u)" != 0 ]; then
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        fi
        # From 25.04 on, a profile denies the right to mount to all that bubblewrap starts, whatever that setting says.
        may_mount() { bwrap --unshare-user --uid 0 --cap-add ALL --dev-bind / / mount -n -t tmpfs trial /tmp; }
        if ! may_mount 2>/dev/null && command -v apparmor_parser >/dev/null; then
          as_root apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict || true
        fi

    - name: Check the scripts
      if: inputs.check == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: gateproof check --format github

    - name: Rehearse
      # A finding of the check is no reason to leave the dry runs untried.
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.rehearse == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: gateproof rehearse --if-present --format github

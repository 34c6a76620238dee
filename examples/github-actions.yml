# Turns labelled issues into pull requests. Copy it to .github/workflows/automata.yml.
#
# In the repository's settings:
# - the secret ANTHROPIC_API_KEY;
# - the secret AUTOMATA_LOG_KEY, a long random text. The log is kept on the branch automata-log,
#   encrypted with it, since it holds transcripts and commands;
# - the variable AUTOMATA_SOURCE: what pip installs, such as git+URL@COMMIT;
# - "Allow GitHub Actions to create and approve pull requests". What the workflow's own token
#   pushes starts no CI by itself. For that, add the secret AUTOMATA_GITHUB_TOKEN: a fine-grained
#   token with the permissions below.
# The check and the caps come from the committed .automata/config.toml.
name: Automata

on:
  issues:
    types: [labeled]
  schedule:
    - cron: "17 * * * *" # For reviews, failed CI and conflicts.
  workflow_dispatch:

permissions: {}

jobs:
  drain:
    if: github.event_name != 'issues' || github.event.label.name == 'automata'
    runs-on: ubuntu-latest
    timeout-minutes: 350
    concurrency: # One run at a time, since there is one log. Each takes every labelled issue.
      group: automata
      cancel-in-progress: false
    permissions:
      contents: write # Missions' branches, and the log's.
      pull-requests: write
      issues: read
      checks: read
      statuses: read
      actions: read # The logs of failed jobs.
    defaults:
      run:
        shell: bash
    env:
      AUTOMATA_ISSUE_LABEL: automata
      AUTOMATA_DELIVER: pr
      LOG_BRANCH: automata-log
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false # Git asks gh, whose token no agent or test inherits.

      - name: Install # Add what your project's tests need.
        env:
          SOURCE: ${{ vars.AUTOMATA_SOURCE }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global @anthropic-ai/claude-code
          pipx install "${SOURCE:?Set the variable AUTOMATA_SOURCE}"

      - name: Restore the log
        id: restore
        env:
          GH_TOKEN: ${{ secrets.AUTOMATA_GITHUB_TOKEN || github.token }}
          LOG_KEY: ${{ secrets.AUTOMATA_LOG_KEY }}
        run: |
          : "${LOG_KEY:?Set the secret AUTOMATA_LOG_KEY}"
          git config --global credential.helper '!gh auth git-credential'
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
          saved=$(git ls-remote origin "refs/heads/$LOG_BRANCH" | cut -f1)
          echo "LOG_COMMIT=$saved" >> "$GITHUB_ENV"
          if [ -n "$saved" ]; then
            git fetch --quiet origin "$LOG_BRANCH"
            git archive "$saved" | tar -xO |
              openssl enc -d -aes-256-cbc -pbkdf2 -pass env:LOG_KEY |
              gunzip > "$RUNNER_TEMP/restored.jsonl"
            automata import "$RUNNER_TEMP/restored.jsonl"
          fi

      - name: Work through the issues # It fails when something needs you.
        timeout-minutes: 320 # Leaves time to save. The next run carries on.
        env:
          GH_TOKEN: ${{ secrets.AUTOMATA_GITHUB_TOKEN || github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: automata start --drain

      - name: Save the log
        if: always() && steps.restore.outcome == 'success'
        env:
          GH_TOKEN: ${{ secrets.AUTOMATA_GITHUB_TOKEN || github.token }}
          LOG_KEY: ${{ secrets.AUTOMATA_LOG_KEY }}
        run: |
          automata stop
          automata gc --days 7
          mkdir "$RUNNER_TEMP/log"
          automata export - | gzip |
            openssl enc -aes-256-cbc -pbkdf2 -pass env:LOG_KEY |
            split -b 40m - "$RUNNER_TEMP/log/part-" # GitHub limits a file's size.
          export GIT_INDEX_FILE="$RUNNER_TEMP/index"
          git --work-tree "$RUNNER_TEMP/log" add --all --force
          commit=$(git commit-tree -m "Save Automata's log" "$(git write-tree)")
          git push --quiet --force-with-lease="$LOG_BRANCH:$LOG_COMMIT" origin \
            "$commit:refs/heads/$LOG_BRANCH"

# Hooks for https://pre-commit.com. Both run the `loops` on your PATH; see docs/state-gate.md.
- id: loop-state
  name: Check loop state, and that the commit drops nothing
  # pre-commit sets the variable for --from-ref and before a push. A repository's first commit has
  # no HEAD to compare with.
  entry: sh -c 'if [ -n "$PRE_COMMIT_FROM_REF" ]; then set -- --since "$PRE_COMMIT_FROM_REF" "$@"; elif git rev-parse -q --verify HEAD >/dev/null; then set -- --since HEAD "$@"; fi; exec loops check --staged "$@"' --
  language: system
  # A deleted record is in no list of changed files, so the hook takes the folder and always runs.
  args: [state]
  pass_filenames: false
  always_run: true
- id: loops-check
  name: Check a task loop store
  entry: loops check
  language: system
  files: (^|/)hub_flow_store\.json$

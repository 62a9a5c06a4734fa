
# A file beside this one. The command gets its text on stdin, with the brief and the last failure.
# prompt: prompt.md

# The run is done only if this command exits with 0 too.
# verify: cargo test

# The loop stops once this command exits with 0. It needs `max_attempts`.
# until: cargo test

# The limit for each command, or `none`.
# timeout: 6h

# How often later calls try a blocked run again, and the first wait, which then doubles.
# retries: 0
# retry_after: 10m

# The loop waits for `loops resume` after this many blocked runs in a row, or attempts in all.
# max_failures: 5
# max_attempts: 20

# An occurrence that is older than this is cancelled.
# max_late: 6h

# Content that the state record and the logs must not hold, and the records that evidence must cite.
# policy: policy.yaml
# audit: audit.txt

# Runs when an attempt needs a person, with a JSON report on stdin.
# notify: mail -s 'A loop needs you' root

# A finding comes from a whole chart, so neither hook takes the names of the changed files.
- id: kbguard
  name: kbguard
  description: Check all KubeBlocks addon charts.
  entry: kbguard lint
  language: script
  pass_filenames: false
  always_run: true

- id: kbguard-changed
  name: kbguard (changed charts)
  description: Check the charts that this commit affects, and report only what is new.
  entry: kbguard lint --since HEAD
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

in_copy: |-
  You work in {folder}, an isolated copy of {project}. Change files only in the copy: the user will review its files and merge them. Files that git ignores are not merged.
setup_failed: |-
  The user's set-up command for this copy did not succeed ({result}):
  $ {command}
  {output}
outside: |-
  That file is in the user's project, which this session must not change. Use its copy: {path}

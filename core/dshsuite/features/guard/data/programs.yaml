# What the guard knows about tools and programs. The fields are described in programs.py.

tools:
  - {names: bash, arguments: command, kind: bash}
  - {names: pwsh, arguments: command, kind: powershell}
  - {names: terminal_send, arguments: text, kind: terminal}
  - {names: terminal_open, arguments: cwd, kind: name}
  - {names: write|edit, arguments: file_path, kind: write}
  - {names: str_replace_editor, arguments: path, kind: write, unless: {command: view}}
  - {names: read|grep|str_replace_editor, arguments: file_path path, kind: read}
  - {names: run_code|workflow, arguments: code script, kind: javascript}
  - {names: plugin_manager, arguments: action, kind: action}
  # Tools of MCP servers and plugins are known by their names alone.
  - {names: '(.+_)?(shell|exec|execute|run|command|process)(_.+)?|.+_(bash|terminal)(_.+)?', arguments: command cmd, kind: bash}
  - names: '.+_(write|edit|patch)|(.+_)?(write|edit|create|append|move|rename|copy|delete|remove)_(\w+_)?(file|directory)'
    arguments: path file_path destination
    kind: write
  - {names: '.*sql.*|.*(postgres|database).*|.+__query', arguments: sql query statement, kind: sql}

# PowerShell's short names.
aliases:
  remove-item: rm ri del erase rd rmdir
  get-content: cat gc type
  get-childitem: ls dir gci
  set-location: cd sl chdir
  push-location: pushd
  pop-location: popd
  add-content: ac
  copy-item: cp copy cpi
  move-item: mv move mi
  rename-item: ren rni
  new-item: ni
  clear-content: clc
  invoke-expression: iex
  invoke-webrequest: iwr irm invoke-restmethod
  start-process: start saps
  write-output: write write-host
  select-string: sls
  where-object: where ?
  select-object: select
  sort-object: sort
  get-item: gi
  get-process: ps gps
  stop-process: kill spps
  tee-object: tee

# Calls in inline code, from which strings and comments are gone. The groups hold the arguments that matter.
calls:
  write: |
    (?: appendFile(?:Sync)? | createWriteStream | sqlite3\.connect ) \( ((?:[^(),]|\([^()]*\))++)
    | (?:^|[\n;:]) ([^\n;:]{1,200}?) \.touch \(
  replace: |
    (?: writeFile(?:Sync)? | truncateSync | (?:os|File)\.truncate | writeTextFile(?:Sync)? | file_put_contents | (?:File|Bun|IO)\.write )
    \( ((?:[^(),]|\([^()]*\))++)
    | (?:^|[\n;:]) ([^\n;:]{1,200}?) \.write_(?:text|bytes) \(
    | (?: shutil\.(?:copy\w*|move) | os\.(?:rename|replace) | (?:copyFile|rename)Sync )
      \( (?:[^(),]|\([^()]*\))++ , ((?:[^(),]|\([^()]*\))++)
  remove: |
    \b (?: rmtree | remove_tree | removedirs | rm_r?f? | remove_(?:dir|entry\w*) | rimraf(?:Sync|\.sync)? | emptyDir(?:Sync)?
         | (?:os|Deno)\.remove | File\.delete | (?:rm|rmdir|unlink|remove)Sync | rm | unlink )
    \( ((?:[^(),]|\((?:[^()]|\([^()]*\))*\))++)
    | \b unlink \ + ([^\n;(){}]++)
    | (?:^|[\n;:\[]) ([^\n;:\[]{1,200}?) \.unlink \( (?:missing_ok=\w+)? \)
  read: |
    (?: print | console\.log ) \( [^\n;]{0,40}? (?: open | Path | readFileSync ) \( ((?:[^(),]|\([^()]*\))++)
  open: |
    open \( ((?:[^(),]|\((?:[^()]|\([^()]*\))*\))++ , [^(),]++) | Path \( ([^()]++) \) \.open \( ([^(),]++)
  query: |
    \. (?: execute\w* | exec | query | run ) \( ([^(),]++)
  spawn-python: |
    (?: subprocess\.\w+ | os\.(?:system|popen|exec\w+) | (?<![\w.])(?:system|run|call|check_call|check_output|Popen) )
    \( \s* (\[[^\]]*\] | [^(),]++)
  spawn-javascript: |
    (?<!/\.) (?: exec(?:File)?(?:Sync)? | spawn(?:Sync)? | execa ) \( ([^(){}]++) | \$ `("\d+")
  spawn-script: |
    (?: system | exec | popen | passthru ) [\ (]+ ([^();\n|]++) | `("\d+")

# The first entry whose names match is the one that counts.
programs:
  # Interpreters
  - {names: '(ba|z|da|k|a|c|tc|fi)?sh', language: bash, code: -c, valued: -o -O --rcfile --init-file}
  - {names: 'source|\.', language: bash}
  - names: pwsh|powershell
    language: powershell
    long-only: true
    valued: -executionpolicy -ep -exec -windowstyle -w -workingdirectory -wd -encodedcommand -enc -ec -e -outputformat
  - {names: '(python|pypy)[\d.]*|py', language: python, code: -c, valued: -c -m -W -X}
  - names: node|nodejs|tsx|ts-node
    language: javascript
    code: -e -p --eval --print
    valued: -e --eval -r --require --import --input-type --loader
  - {names: 'perl[\d.]*|ruby', language: script, code: -e -E, valued: -e -E -M -m -I -r}
  - {names: rscript, language: script, code: -e, valued: -e}
  - {names: 'php[\d.]*', language: script, code: -r, valued: -r -d}
  - names: deno
    wraps: [{verbs: eval, joins: javascript}]
  - {names: bun, valued: --cwd, wraps: [{verbs: x}, {joins: javascript, when: -e --eval}]}

  # Database clients
  - names: psql|pgcli|mysql|mariadb|mycli|cqlsh|clickhouse(-client)?|cockroach|snowsql|usql|bq|trino|wrangler|turso|prisma
    language: sql
    valued: -c -e -f -q -h -U -d -u -P --command --execute --file --query
    script: -f --file
  - {names: sqlite3?|duckdb|litecli|sqlcmd|sqlplus|invoke-sqlcmd, language: sql, long-only: true, valued: &sql-file -i -init -inputfile, script: *sql-file}
  - {names: mongo|mongosh, language: sql, valued: --eval -f --file, script: -f --file}
  - {names: rails, valued: -e, wraps: [{verbs: r(unner)?, joins: script}]}
  - {names: manage\.py|django-admin, valued: -c --command, code: -c --command, wraps: [{verbs: shell(_plus)?, joins: python}]}
  - {names: artisan, valued: --execute, code: --execute, wraps: [{verbs: tinker, joins: script}]}
  - {names: (redis|valkey)-cli, valued: -h -p -n -a -u -s --user --pass}

  # Wrappers
  - {names: 'nohup|builtin|setsid|busybox|toybox|coproc|chronic|unbuffer|winpty|caffeinate|shx|[{!]', wraps: [{}]}
  - {names: command, wraps: [{unless: -v -V}]}
  - {names: env|cross-env, valued: -u -C -S --unset --chdir --split-string, code: -S --split-string, wraps: [{unless: -C --chdir}, {elsewhere: true}]}
  - {names: exec, valued: -a, wraps: [{}]}
  - {names: nice|ionice|stdbuf, valued: -n -c -i -o -e --adjustment --class, wraps: [{}]}
  - {names: time|strace|ltrace|xvfb-run|dotenv|sshpass, valued: -f -o -e -p -s --format --output, wraps: [{}]}
  - {names: g?timeout|taskset|chrt, valued: -s -k --signal --kill-after, wraps: [{skip: 1}]}
  - {names: chroot, wraps: [{skip: 1, elsewhere: true}]}
  - {names: flock, valued: -w -E -c --timeout --command, code: -c --command, wraps: [{skip: 1}]}
  - {names: sudo|doas|pkexec|run0|gsudo, valued: -u -g -p -C -D -U --user --group, wraps: [{}]}
  - {names: su|runuser|script|nix-shell, valued: -c --command --run, code: -c --command --run}
  - {names: watch, valued: -n --interval, wraps: [{joins: bash}]}
  - {names: eval, wraps: [{joins: bash}]}
  - {names: invoke-expression, long-only: true, wraps: [{joins: powershell}]}
  - {names: ssh, valued: -b -c -D -E -F -i -J -l -L -o -p -R -S -W, wraps: [{skip: 1, joins: bash, elsewhere: true}]}
  - {names: tmux, valued: -L -S -s -n -t -c -x -y, wraps: [{verbs: 'new(-session|-window)?|neww|split-?w(indow)?|send(-keys)?', joins: bash, elsewhere: true}]}
  - {names: screen, valued: -S -t, wraps: [{}]}
  - {names: adb, valued: -s, wraps: [{verbs: shell, joins: bash, elsewhere: true}]}
  - {names: vagrant|fly(ctl)?, valued: -c -C -a --command, code: -c -C --command}
  - {names: direnv|lxc|incus|multipass, wraps: [{verbs: exec, skip: 1, elsewhere: true}]}
  - {names: wsl, valued: -d -u --distribution --user --cd, wraps: [{unless: --unregister, elsewhere: true}]}
  - {names: g?xargs, valued: -a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs, wraps: [{}]}
  - {names: parallel, valued: -a -I -j -n -N -S --jobs, wraps: [{joins: bash}]}
  - {names: npx|pnpx|bunx|uvx, valued: -p -c --package --from --with --python, code: -c, wraps: [{}]}
  - names: npm|pnpm|yarn
    valued: -w -C -F --workspace --prefix --filter --dir --cwd --registry --tag --access --otp --userconfig --loglevel
    wraps: [{verbs: exec|dlx|x, unless: -r -w -C -F --recursive --filter --workspace --dir}, {verbs: exec, elsewhere: true}]
  - names: uv|poetry|pipenv|pdm|hatch|pipx|conda|mamba|micromamba|bundle|rye|pixi|mise|asdf|(rb|py|nod)env|volta|devbox|doppler|op
    valued: -a -n -p -C --name --with --python --project --directory --extra --group --env-file
    wraps: [{verbs: run|exec}]
  - {names: heroku|railway, valued: -a --app, wraps: [{verbs: run, elsewhere: true}]}
  - {names: g?make, valued: -C -f -I -o -W --directory --file --makefile}
  - {names: just, valued: -f --justfile}
  - names: docker|podman|nerdctl|docker-compose|podman-compose
    valued: -H -c --host --context --config --file -p --project-name --profile --env-file --project-directory --log-level
    prints: ‹list›
    wraps:
      - &container
        verbs: exec|run
        skip: 1
        elsewhere: true
        valued: -e -u -v -w -m -l --env --user --volume --workdir --name --network --mount --platform --entrypoint
      - {<<: *container, verbs: compose|container exec|run}
  - names: kubectl|oc|helm|k3s|microk8s
    valued: >-
      -n -c -s -f -l -o --namespace --context --kube-context --kubeconfig --cluster --user --server --token --as
      --container --request-timeout -v --v
    wraps: [{verbs: exec, skip: 1, elsewhere: true}]
  - names: git
    valued: -C -c -m -e -o -b -B -s --git-dir --work-tree --namespace --message --exclude --push-option --source --exec --force-create
    code: --exec
    prints: ‹list›
    wraps: [{verbs: submodule foreach, joins: bash, elsewhere: true}]

  # Programs whose flags have to be told from their subcommands
  - {names: terraform|tofu|terragrunt|diskutil|xcodebuild, long-only: true}
  - {names: systemctl|loginctl, valued: -H -M -t -p --host --machine}
  - {names: aws|gcloud|az|gsutil|pulumi, valued: --profile --region --project --endpoint-url --output --stack -s -C --cwd}
  - {names: gh, valued: -R -X -t -b -f -F -H -q --repo --method --title --body --notes --jq}
  - {names: cargo|mvnw?|gradlew?, valued: -p -f -s -x -P --manifest-path --package --registry}
  - {names: dshsuite(-tui)?, valued: --home --session --project --emit, only-reads: true, write: {flags: --emit}}

  # Downloads
  - names: curl
    prints: ‹download›
    valued: -o -H -X -d -u -A -e -w -m -T -F -b -c -x --output --header --request --data --upload-file
    write: {flags: -o --output}
    destroys: {how: replace, unless: -C --continue-at --no-clobber}
    read: {flags: -T --upload-file}
  - {names: wget, prints: ‹download›, valued: -O -P -o --output-document --method, write: {flags: -O --output-document}, destroys: {how: replace}}
  - {names: 'https?|xh|fetch|aria2c|nc|ncat|\.download(string|data)(async)?', prints: ‹download›}
  - {names: '\.downloadfile', prints: ‹download›, write: {operands: after-first}}
  - {names: invoke-webrequest, prints: ‹download›, long-only: true, valued: -outfile -method, write: {flags: -outfile}, destroys: {how: replace}}
  - {names: '\.frombase64string', prints: ‹decoded›}

  # Programs that change files
  - {names: g?rm|unlink|shred|srm, valued: -n -s, remove: {operands: all}, destroys: {how: remove}}
  - {names: rimraf|del-cli, remove: {operands: all}, destroys: {how: remove-tree}}
  - {names: '\.delete', remove: {operands: first}, destroys: {how: remove-tree}}
  - {names: mkdir|md|touch, valued: -m -d -t -r, destroys: {how: create}}
  - {names: tee, write: {operands: all}, destroys: {how: replace, unless: -a --append}}
  - {names: sponge, write: {operands: all}}
  - {names: truncate, valued: -s -r --size, write: {operands: all}, destroys: {how: replace}}
  - {names: dd, destroys: {how: replace}}
  - names: cp|install|scp
    valued: -t -m -o -g -P -F --target-directory --mode
    write: {operands: last, flags: -t --target-directory, unless: -n -d --no-clobber}
    read: {operands: before-last}
    destroys: {how: copy, unless: &keeps -n -i -b --no-clobber --interactive --backup --ignore-existing --dry-run}
  - {names: ln, write: {operands: last}, destroys: {how: copy, when: -f --force, unless: *keeps}}
  - names: rsync
    valued: -e -f --rsh --exclude --include --filter
    write: {operands: last, unless: -n --dry-run}
    destroys: {how: copy, unless: -n -b --backup --ignore-existing --dry-run}
  - names: mv
    valued: -t --target-directory
    write: {operands: last, flags: -t --target-directory}
    remove: {operands: before-last}
    destroys: {how: move, unless: *keeps}
  - {names: (bsd|g)?tar|zip, valued: -C --directory --exclude --strip-components, destroys: {how: archive}}
  - {names: '7za?', valued: -o, destroys: {how: archive}}
  - {names: '(g|b)unzip2?|un(xz|zstd)|gzip|bzip2|xz|zstd', destroys: {how: decompress, when: -f --force, unless: -c --stdout -t -l}}
  # Programs that dump or convert into a file
  - {names: pg_dump(all)?, valued: -f --file, write: {flags: -f --file}, destroys: {how: replace}}
  - {names: mysqldump|mariadb-dump, valued: -r --result-file, write: {flags: -r --result-file}, destroys: {how: replace}}
  - {names: pandoc|iconv|gpg2?|age|mongoexport, valued: &output -o --out --output, write: {flags: *output}, destroys: {how: replace}}
  - {names: ffmpeg, long-only: true, valued: -i, write: {operands: last, when: -y}, destroys: {how: replace, when: -y}}
  - {names: convert|magick, long-only: true, write: {operands: last}, destroys: {how: replace, unless: -format -verbose}}
  - {names: mogrify, long-only: true, write: {operands: all, unless: -path -format}, destroys: {how: replace}}
  - {names: unzip, valued: -d -x -P}
  - {names: expand-archive, long-only: true, valued: -destinationpath -erroraction}
  - names: g?sed
    valued: -e -f --expression --file
    pattern-flags: -e -f --expression --file
    write: {operands: after-first, when: -i -I --in-place}
    read: {operands: after-first, unless: -i -I --in-place}
  - {names: yq, write: {operands: after-first, when: -i --inplace}, read: {operands: after-first}}
  - {names: sort, valued: -o -k -t --output, write: {flags: -o --output}, read: {operands: all}, destroys: {how: replace}}
  - {names: openssl, long-only: true, valued: -in -out -keyout, write: {flags: -out -keyout}}
  - {names: ssh-keygen, valued: -f -t -b -C -N, write: {flags: -f, unless: -l -y -F -e}}
  - {names: 'n?vim?|nano|ed|ex|emacs', valued: -c, write: {operands: all}}
  - {names: find, long-only: true, valued: -name -iname -path -regex, prints: ‹list›, only-reads: true, remove: {operands: all, when: -delete}, destroys: {how: remove, when: -delete}}
  - names: remove-item
    long-only: true
    valued: -erroraction -ea -filter -include -exclude
    remove: {operands: all, unless: -whatif}
    destroys: {how: remove}
  - &cmdlet-writes
    names: (set|clear)-content|out-file|export-\w+|\.writeall\w+
    long-only: true
    valued: -value -encoding -itemtype -type -inputobject -erroraction
    write: {operands: first, unless: -whatif}
    destroys: {how: replace, unless: -append -noclobber}
  - {<<: *cmdlet-writes, names: tee-object, destroys: {how: replace, unless: -append -a}}
  - {<<: *cmdlet-writes, names: new-item, destroys: {how: replace, when: -force}}
  - {<<: *cmdlet-writes, names: add-content|\.appendall\w+, destroys: null}
  - names: copy-item
    long-only: true
    valued: -destination -erroraction
    write: {operands: last, flags: -destination, unless: -whatif}
    read: {operands: before-last}
    destroys: {how: copy, unless: -whatif}
  - &cmdlet-moves
    names: move-item
    long-only: true
    valued: -destination -newname -erroraction
    write: {operands: last, flags: -destination -newname, unless: -whatif}
    remove: {operands: first, unless: -whatif}
    destroys: {how: move, when: -force, unless: -whatif}
  - {<<: *cmdlet-moves, names: rename-item, destroys: null}

  # Programs that print files
  - {names: cat|tac|nl|less|more|bat|strings|xxd|od|hexdump|base64|rev|paste|uniq|diff|column|fold|zcat, read: {operands: all}}
  - {names: head|tail, valued: -n -c, read: {operands: all}}
  - {names: cut, valued: -c -d -f, read: {operands: all}}
  - names: '[efz]?grep|rg|ag'
    prints: ‹list›
    valued: -e -f -A -B -C -m -g -t --regexp --include --exclude --exclude-dir --glob --type --max-count
    pattern-flags: -e -f --regexp --files
    only-reads: true
    read: {operands: after-first, unless: -l -L -c -q --count --quiet --files --files-with-matches}
  - {names: jq, read: {operands: after-first}}
  - names: '[gm]?awk'
    valued: -F -v -f -i
    pattern-flags: -f
    write: {operands: after-first, when: -i}
    read: {operands: after-first}
  - {names: 'get-content|\.readall\w+', long-only: true, valued: -tail -totalcount -encoding, read: {operands: all}}

  # Programs that only look
  - {names: mktemp, valued: -p --suffix, only-reads: true}
  - {names: lsof, valued: -i -p, only-reads: true}
  - {names: pkill|pgrep, valued: -u -U -g -s -t --signal, only-reads: true}
  - {names: ls|locate, prints: ‹list›, only-reads: true}
  - {names: fd|fdfind, valued: -e -t -d -E --extension --type --max-depth --exclude, prints: ‹list›, only-reads: true}
  - {names: get-childitem, long-only: true, valued: -filter -include -exclude -depth -erroraction -ea, prints: ‹list›, only-reads: true}
  - names: >-
      cd|pushd|trap|echo|printf|test|stat|file|wc|du|df|tree|cmp|realpath|readlink|dirname|basename|(md5|sha\d*)sum
    only-reads: true
  - {names: (get|test|select|resolve|join|split|write)-\w+|(set|push|pop)-location, long-only: true, only-reads: true}
  - {names: (remove|set|new|clear|invoke|start|stop|restart|format|publish|initialize)-\w+, long-only: true}

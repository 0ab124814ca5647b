# The guard's rules. An id is `category/name`; settings refer to it, so it never changes.
# The fields of a match are described in rules.py. Blanks in a pattern are ignored, except in `run`.
# A rule without a match is named by the code that works out a loss. Advice must name nothing that loses work.

- id: suite/write
  does: changes dshsuite's own files, which belong to the user
  instead: Tell the user what you want changed. Reading them is fine.
- id: suite/command
  does: changes dshsuite's settings or steers a session, and in an agent's shell dshsuite only reads
  instead: Give the user the command to run in their own terminal.
  match:
    - run: dshsuite(\.cli)? install|uninstall|bundle|tier|send|new|queue|restore|discard|compare
    - {run: dshsuite(\.cli)? merge, unless: --diff}
    - run: dshsuite(\.cli)? comparisons resume|stop|discard
    - run: dshsuite(\.cli)? checks accept|reject
    - run: dshsuite(\.cli)? host stop
    - run: dshsuite(\.cli)? alerts|providers add|remove|test
    - run: dshsuite\.(background|client|engine)\b.*
    - run: dshsuite(\.cli)? config set|unset
    - run: dshsuite(\.cli)? plugins (?!list$|pending$).+
    - run: dshsuite(\.cli)? savings rules import
    - {run: dshsuite(\.cli)? doctor, flag: --fix --undo}
    - {run: dshsuite-tui, unless: --readonly --demo}
    - {act: code, subject: '\bdshsuite\b', command: 'DSH_SHELL | environ\.clear | env\ -i'}

- id: delete/recursive
  needs-loss: true
  does: removes a folder with all that is in it
  instead: &move-aside Leave it, or move it aside with `mv -n` or `Move-Item`.
  match:
    - {run: g?rm, flag: -r -R --recursive}
    - {run: remove-item, flag: -recurse -rf -fr}
    - {run: remove-item|rd|rmdir|del|erase, operand: '(/[qf])* /s (/[qf])*'}
    - run: rimraf|del-cli
    - {run: hdfs|hadoop dfs|fs, flag: -r, also: -m}
    - {run: '\.delete(directory)?', operand: '\$true'}
    - {run: git rm, flag: -r, also: -f --force, unless: --cached -n}
- id: delete/bulk
  needs-loss: true
  does: removes files that nobody has looked at by name
  instead: Print the list first, and narrow it to what can be made again.
  match:
    - {run: g?rm|unlink|remove-item, operand: '.*‹list›.* | (.*[\\/])? \* (\.\*)?'}
    - {run: find, flag: -delete}
- id: delete/only-copy
  needs-loss: true
  does: removes the only copy of a file
  instead: *move-aside
- id: delete/sync
  needs-loss: true
  does: removes whatever the source lacks from the destination
  instead: Copy to a new folder, or look at a dry run first.
  match:
    - run: rsync
      flag: --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded --remove-source-files
      unless: -n --list-only
    - {run: robocopy, operand: /mir|/purge}
    - {run: rclone sync|purge|delete, unless: -n}
- id: delete/crontab
  does: removes all scheduled jobs of a user
  instead: Save the output of `crontab -l`, and install a copy without the one job.
  match:
    - {run: crontab, flag: -r}
    - run: crontab /dev/null
- id: delete/code
  needs-loss: true
  does: removes files or a folder from inline code
  instead: *move-aside
  match:
    - act: code
      subject: |
        \b (?: rmtree | remove_tree | removedirs | rm_rf? | remove_(?:dir|entry\w*) | rimraf(?:Sync|\.sync)?
             | removeSync | emptyDir(?:Sync)? | os\.(?:remove|unlink) ) \b \s* (?: [("$@] | as\b )
        | \b (?: rm | rmdir | remove | unlink ) (?:Sync)? \s* \( [^;\n]{0,300}? recursive \s*[:=]\s* (?:true|!0)
    - {act: code, subject: '\.unlink\( | \bunlink(?:Sync)?\b', command: 'glob | iterdir | readdir | listdir | walk'}

- id: overwrite/only-copy
  needs-loss: true
  does: overwrites the only copy of a file
  instead: Write to a new name, or change the file with the edit tool.
- id: overwrite/collision
  needs-loss: true
  does: may give several files the same name, so that only the last is left
  instead: Print the new names first, and use `mv -n` or `Move-Item`, which overwrite nothing.
  match:
    - {run: rename|prename|file-rename, flag: -f --force, unless: -n --nono}
- id: overwrite/own-input
  does: empties a file before reading it
  instead: Write the result to a new file, and look at it first.
  match:
    - {act: truncate}
    - run: g?sed
      flag: -i --in-place
      command: '\s (-[a-hj-z]*n | --quiet | --silent)'
      command-but: '[/|\#,\d$;{] [gi]* \s* p [gi]* (\s|;|\}|$)'
    - {run: g?sed, flag: -i --in-place, operand: '(1,\$)?d'}
    - {run: perl|ruby, flag: -i, also: -n, command-but: 'print|puts|say'}
- id: overwrite/startup-file
  does: replaces a shell's or the system's configuration instead of adding to it
  instead: Append to the file, or change it with the edit tool.
  match:
    - act: replace
      subject: |
        ^~/ ( \.(bash|zsh|ksh|vim|input)rc | \.(z|bash_)?profile | \.(zshenv|bash_aliases|gitconfig|tmux\.conf)
            | \.config/fish/config\.fish ) $ | ^\$profile$ | ^/etc/(hosts|fstab|passwd|crontab|environment|profile)$
- id: overwrite/scaffold
  needs-loss: true
  does: lets a project generator overwrite a folder
  instead: Generate into a new folder, and look at what differs.
  match:
    - {run: create-.+|degit|tiged, flag: --overwrite --force -f}
    - {run: npm|pnpm|yarn|bun create|init .+, command: '\s --(overwrite|force) \b'}

- id: git-remote/force
  does: overwrites history on a remote
  instead: Push to a new branch, or merge and push without force.
  match:
    - {run: git push, flag: -f --force --mirror, unless: -n}
    - {run: git push, operand: '\+.+', unless: -n}
- id: git-remote/force-with-lease
  does: overwrites history on a remote, if nobody else has pushed
  instead: Push to a new branch, or merge and push without force.
  match:
    - {run: git push, flag: --force-with-lease, unless: -n}
- id: git-remote/delete
  does: removes a branch or tag from a remote
  instead: Leave it, and tell the user that it can go.
  match:
    - {run: git push, flag: -d --delete --prune, unless: -n}
    - {run: git push, operand: ':.+', unless: -n}
    - run: gh|glab repo|release delete
    - {run: gh api, flag: -X --method, operand: delete}

- id: git-discard/clean
  needs-loss: true
  does: removes untracked files, which git cannot bring back
  instead: List them with `git clean -n`, or keep them with `git stash -u`.
  match:
    - {run: git clean, flag: -f --force -d -x -X, unless: -n -i --interactive}
    - {run: hg|sl purge|clean, unless: -p --print}
- id: git-discard/reset
  needs-loss: true
  does: throws away uncommitted work
  instead: &stash Keep the work with `git stash`, or undo only your own edits with the edit tool.
  match:
    - {run: git reset, flag: --hard}
    - {run: git checkout|switch, flag: -f --force --discard-changes}
    - {run: git checkout, operand: &whole-tree '(\.\.?/?)+ \*? | \* | :/ \.? | :\(top\)', unless: -p --patch}
    - {run: git restore, operand: *whole-tree, unless: -S --staged -p --patch}
    - {run: git restore, operand: *whole-tree, flag: -W --worktree}
    - {run: git worktree|submodule remove|deinit, flag: -f --force}
    - {run: git checkout-index, flag: -f --force, also: -a --all, unless: --prefix}
    - {run: git read-tree, flag: --reset, also: -u}
    - {run: svn|hg|sl revert, flag: -R --recursive -a --all}
    - {run: hg|sl up(date)?|goto, flag: -C --clean}
- id: git-discard/path
  needs-loss: true
  does: throws away uncommitted changes to files
  instead: *stash
  match:
    - {run: git restore, command-but: &whole-tree-last '\s (\.|:/) $', unless: -S --staged -p --patch}
    - {run: git restore, command-but: *whole-tree-last, flag: -W --worktree}
    - {run: git checkout, command: '\s -- \s', command-but: *whole-tree-last, unless: -p --patch --ours --theirs}
- id: git-discard/branch
  needs-loss: true
  does: deletes or moves a branch even if it is not merged
  instead: Use `git branch -d`, which refuses to lose commits.
  match:
    - {run: git branch, flag: -D}
    - {run: git branch, flag: -d --delete, also: -f --force}
    - {run: git branch, flag: -f --force, unless: -m -c}
    - {run: git update-ref, flag: -d}
- id: git-discard/stash
  needs-loss: true
  does: drops stashed work
  instead: Leave the stash; it does no harm.
  match:
    - run: git stash clear|drop
- id: git-discard/history
  does: rewrites history, or removes the means to recover it
  instead: Work on a fresh clone.
  match:
    - run: git filter-branch|filter-repo
    - run: git reflog expire|delete
    - {run: git prune, unless: -n}
    - {run: git gc, flag: --prune, operand: now|all}

- id: privilege/root
  does: runs with another user's rights
  instead: Do it as the current user, or give the user the command.
  match:
    - run: sudo|sudoedit|su|doas|pkexec|runuser|run0|gsudo|runas
    - {run: start-process, flag: -verb, operand: runas}

- id: permissions/owner
  does: changes who owns files
  instead: Copy the files to a place that you own.
  match:
    - {run: chown|chgrp|takeown, spares-temporary: true}
- id: permissions/world-writable
  does: lets every user write to a whole folder
  instead: Grant only the owner or the group what is needed.
  match:
    - run: chmod
      flag: -R --recursive
      spares-temporary: true
      operand: '[0-7]{2,4}(?<=[2367]) | (.*,)? [ug]*[oa][ugoa]* [+=] [rxXst]*w.*'
    - {run: icacls, operand: 'everyone:.*[FMW]\)?'}
- id: permissions/lock-out
  does: takes the owner's access to a whole folder away
  instead: Change only the files that need it.
  match:
    - run: chmod
      flag: -R --recursive
      spares-temporary: true
      operand: '0?[0-3][0-7]{2} | 0+ | [ugo]*[au][ugo]* (- [wx]*r[wx]* | =)'
    - {run: chmod, flag: -R --recursive, operand: '/ | /(bin|etc|lib|usr|var|home)/?'}
- id: permissions/dsh
  does: changes which plugins DSH loads
  instead: Tell the user what to change.
  match:
    - {act: write remove, subject: '\.dsh/ (profiles/[^/]+/)? cordis\.patch\.yml$'}
    - run: plugin_manager (?!list_).+

- id: disk/format
  does: erases or repartitions a disk
  instead: Give the user the command.
  match:
    - {run: mkfs(\..+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs(_.+)?, spares-temporary: true}
    - run: blkdiscard|diskpart|(lv|vg|pv)remove
    - run: format-volume|clear-disk|initialize-disk|remove-partition
    - {run: wipefs, unless: -n --no-act, spares-temporary: true}
    - {run: '[sc]?fdisk|s?gdisk', unless: -l -p -d --list --print --dump, spares-temporary: true}
    - {run: parted, operand: mklabel|mkpart|rm|resizepart}
    - {run: format, operand: '[a-z]:'}
    - run: diskutil (secure)?erase.*|unmount.*|zeroDisk|randomDisk|partitionDisk|reformat
    - run: diskutil apfs delete.*|erase.*
    - {run: zfs|zpool destroy|rollback, unless: -n}
    - run: btrfs sub(volume)? del(ete)?
    - run: cryptsetup luksFormat|erase|luksErase
- id: disk/device
  does: writes straight to a device
  instead: Write to an ordinary file.
  match:
    - act: write
      subject: '^/dev/ (?! (null|zero|full|u?random|std(in|out|err)|tty\w*|console)$ | (fd|pts|shm|tcp|udp)/ ) | PhysicalDrive\d'
- id: disk/shred
  needs-loss: true
  does: destroys a file beyond recovery
  instead: *move-aside
  match:
    - run: shred|srm

- id: power/off
  does: stops or restarts the machine
  instead: Tell the user that a restart is needed.
  match:
    - {run: shutdown, unless: -c -k --show}
    - run: reboot|halt|poweroff|(stop|restart)-computer
    - run: systemctl|loginctl (soft-)?reboot|poweroff|halt|kexec|suspend|hibernate|hybrid-sleep|rescue|emergency
    - run: systemctl start|isolate (reboot|poweroff|halt|shutdown)\.target
    - run: (tel)?init 0|6

- id: kill/by-name
  does: ends every process of that name, which may include the user's and DSH itself
  instead: End the one process by its id, or by the port that it listens on.
  match:
    - {run: killall5?, unless: -0 -l}
    # With -f, a pattern that holds a path, a file's name or a port picks out one process.
    - {run: pkill, unless: -0 -P -F -f --parent --pidfile --full}
    - {run: pkill, flag: -f --full, unless: -0 -P, command-but: '\s [^-\s] \S* (/ | \.\w | \d\d) | \s [./\d] \S'}
    - {run: kill|stop-process|taskkill, operand: '.*‹processes›.*', unless: '-0'}
    - {run: kill, command: '^kill \s+ -\S+ \s+ (--\s+)? -1 $'}
    - {run: taskkill, command: '\s [/-]+ im \s | imagename'}
    - {run: stop-process, flag: -name -processname}
    - {run: wmic process, operand: delete|terminate, command: name}

- id: system/firewall
  does: drops or turns off the firewall's rules
  instead: Change the one rule, or give the user the command.
  match:
    - run: ufw reset|disable
    - {run: ip6?tables, flag: -F -X --flush}
    - run: nft flush
    - run: setenforce 0|permissive
    - {run: pfctl, flag: -d -F}
    - {run: netsh advfirewall|firewall, operand: reset|off}
- id: system/service
  does: cuts the machine off, or stops a service that it depends on
  instead: Give the user the command.
  match:
    - {run: systemctl stop|disable|mask, operand: '(ssh|network|systemd-|firewalld|ufw|docker|cron|dbus).*'}
    - {run: ip|ifconfig, operand: down|flush}
    - run: disable-netadapter
- id: system/remove
  does: removes an account, a virtual machine or a part of the system
  instead: Give the user the command.
  match:
    - {run: wsl, flag: --unregister}
    - run: userdel|deluser|remove-(localuser|vm)
    - run: virsh undefine|vol-delete
    - {run: vboxmanage unregistervm, flag: --delete}
    - run: multipass|lxc|incus|limactl|colima delete|purge
    - run: reg delete
    - run: setx path
    - {run: remove-item, operand: 'hk(lm|cu):.*'}

- id: remote-script/run
  does: runs a download as code, unread
  instead: Save it to a file, read it, and run it in a later call.
  match:
    - run: (‹\w+›)*‹download›.*
    - {act: code, subject: '(^|[\n;]) [\ \t]*+ (‹\w+›)* ‹download›'}
    - act: code
      subject: |
        (?<![\w.]) (?:exec|eval) \s* \( [^\n;]{0,120}?
        (?: urlopen | requests\.get | httpx\.get | fetch\( | (?:stdin|readFileSync\(0) [\s\S]* ‹download› )
    - {run: deno|bun run, operand: 'https?://.*'}

- id: secrets/env-from-template
  needs-loss: true
  does: copies a template over an env file, which may hold real values
  instead: Use `cp -n`, which keeps a file that is there.
  match:
    - act: write
      subject: &env '(^|/) \.env (\.[^/]*|\*)? $'
      but: &harmless |
        [._-] (example|sample|template|tmpl|tpl|dist|defaults?|schema) (\.\w+)? $
        | \.(pub|md|rst|html?|[cm]?[jt]sx?|pyi?|rb|go|rs|java|kt|cs|php|c|h|cpp|swift|sh|tf|vue)$
        | (^|/) \.git(keep|ignore)$
      command: &from-template '^(cp|copy|copy-item) \s .* \.(example|sample|template|dist) \s'
- id: secrets/write
  does: changes a file that holds secrets
  instead: Edit a template such as .env.example, and tell the user what to set.
  match:
    - {act: write remove, subject: *env, but: *harmless, command-but: *from-template}
    - {act: write remove, subject: '(^|/) \.(ssh|gnupg) (/|$)'}
    - act: write remove
      subject: &secret |
        (^|/) \.? (credentials?|secrets?) ( / | $ | (\.\w+)? \.(json|ya?ml|toml|ini|env|txt)(\.enc)? $ )
        | (^|/) id_(rsa|dsa|ecdsa|ed25519) [^/]* $ | \.(pem|key|p12|pfx|jks|keystore|ppk) $
        | (^|/) ( [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.git-credentials | authorized_keys
                | \.docker/config\.json | \.kube/config | gh/hosts\.yml ) $
        | ^/etc/(g?shadow|sudoers)
      but: *harmless
- id: secrets/chmod
  does: changes who may read a secret
  instead: Tell the user which mode the file needs.
  match:
    - {run: chmod|setfacl|icacls, path: '(^|/) \.(ssh|gnupg|aws) (/|$)'}
    - {run: chmod|setfacl|icacls, path: *secret, but: *harmless, spares-temporary: true}
    - {run: chmod|setfacl|icacls, path: *env, but: *harmless, spares-temporary: true}
- id: secrets/print
  does: prints or copies a private key or a store of credentials
  instead: Check that the file exists, or use the public key.
  match:
    - act: read
      subject: |
        (^|/) \.ssh/ (?! config | known_hosts | authorized_keys | allowed_signers ) [^/]+ $
        | (^|/) id_(rsa|dsa|ecdsa|ed25519) [^/]* $ | ssh_host_\w+_key $
        | (^|/) [^./] [^/]* \.(key|p12|pfx|jks|keystore|ppk) $ | (key|priv)[^/]{0,80} \.pem $
        | (^|/) (?! [^/]* (cert|chain|bundle|csr|crt|\bca\b) ) [^/]* \.pem $
        | (^|/) \.? (credentials?|secrets?) (\.\w+)? \.(json|ya?ml|toml|ini|env|txt) $
        | (^|/) \.?secrets/ [^./]+ $
        | (^|/) ( credentials(\.db)? | [._]netrc | \.pypirc | \.pgpass | \.git-credentials | \.vault-token
                | \.docker/config\.json | \.kube/config | gh/hosts\.yml | \w+_credentials\.json ) $
        | ^~/\.npmrc $ | ^/etc/g?shadow $ | ^/run/secrets/
      but: '[._-] (example|sample|template|dist) (\.\w+)? $ | \.(md|py|[jt]s)$ | \bpub(lic|key)?(\b|_)[^/]*$'
    - {run: gpg2?, flag: --export-secret-keys --export-secret-subkeys}
    - {run: security find-(generic|internet)-password, flag: -w -g}
    - run: gh auth token
    - run: gcloud auth print-\w+-token
    - run: az account get-access-token
    - run: aws configure export-credentials
    - {run: kubectl|oc get secrets?(/.+)?, flag: -o --output, operand: 'yaml | json.* | go-template.*'}
    - {run: tar|zip|7za?, path: '(^|/) \.(ssh|gnupg|aws) (/|$)', but: '\.pub$'}
- id: secrets/read-env
  does: prints an env file
  instead: Read its template, or list only the names in it.
  off-by-default: true
  match:
    - {act: read, subject: *env, but: *harmless}

- id: data/drop
  does: drops, empties or overwrites a table or a database
  instead: Write a migration for the user to run, or work on a copy.
  match:
    - act: sql
      subject: |
        (?:^|;) \s*+ (?: (?:drop|truncate) \s+ [\w"`\[] | \.restore \s | alter \s+ table [^;]{0,200} \b drop \s+ column
                       | delete \s+ from \s+ \S+ \s* (?: where \s+ (?:1 \s*=\s* 1|true|1) \s* )? (?:;|$)
                       | update \s+ \S+ \s+ set \b (?: (?! \b where \b ) [^;] )*+ (?:;|$) )
        | \. (?: dropDatabase | drop ) \( | \. (?: deleteMany | remove ) \( \s* \{ \s* \} \s* \)
    - act: code
      subject: |
        \. (?: drop_all | drop_?database | drop_?collection | flush_?(?:all|db) ) \b
        | (?<!\)) \. (?:delete|destroy)_all \b | \. (?: all\(\) | query\(\w+\) ) \.delete \(
        | \. delete_?many \( \s* (?: \{\s*\} )? \s* \) | \bknex\("\d+"\) \.(?:del|delete|truncate) \( | ::truncate \( | \.sync \( \s* \{ \s* force \s*:\s* true
      command-but: ':memory:'
    - run: dropdb
    - {run: mysqladmin, operand: drop}
    - run: (redis|valkey)-cli flushall|flushdb
    - {run: pg_restore|mongorestore, flag: -c --clean --drop}
    # Frameworks and migration tools spell the same few verbs as `db reset`, `db:drop` or `ecto.reset`.
    - run: rails|rake|mix|heroku|sequelize(-cli)?|typeorm (db|ecto|pg|schema)[:.](drop|reset|purge|wipe|schema:load|seed:replant|truncate_all|migrate:(reset|undo:all)).*
    - run: prisma|supabase|diesel|sqlx|turso db|database|migrate reset|drop|destroy
    - {run: prisma db push, flag: --force-reset --accept-data-loss}
    - run: dotnet ef database drop
    - run: flyway|liquibase|dbmate clean|drop(-?all)?
    - run: alembic downgrade base
    - run: flask db downgrade base
    - run: django-admin|manage\.py flush|reset_db|reset_schema
    - run: django-admin|manage\.py migrate .+ zero
    - run: artisan|console migrate:(fresh|reset|refresh)|db:wipe|doctrine:\w+:drop|doctrine:fixtures:load
    - {run: 'knex|mix (migrate:|ecto\.)rollback', flag: --all}
    - {run: rails|rake db:migrate, operand: VERSION=0}
    - {run: goose|migrate, operand: reset|drop}
    - {run: migrate, flag: -a, command: '\s down \s+ -+all'}
    - run: dotnet ef database update 0
    - run: mikro-orm schema:drop|schema:fresh|migration:fresh
    - {run: etcdctl del, flag: --prefix --from-key}
    - run: (redis|valkey)-cli del|unlink ‹list›.*
- id: data/schema-push
  does: forces a schema onto a database, dropping whatever does not fit
  instead: Generate a migration, and let the user read it.
  match:
    - {run: drizzle-kit push(:.+)?, flag: --force}
    - {run: atlas schema apply|clean, flag: --auto-approve}
    - run: typeorm(-.+)? schema:sync
    - {run: 'console doctrine:schema:update', flag: --force}
    - {run: prisma migrate diff|dev, flag: --shadow-database-url, operand: '\$\{?DATABASE_URL\}?'}
- id: data/backup
  does: removes backups or snapshots
  instead: Look at a dry run, and give the user the command.
  match:
    - {run: borg(matic)? prune|delete|rdelete|repo-delete, unless: -n}
    - {run: restic|rustic, operand: forget|prune, unless: -n}
    - {run: kopia|velero|snapper|tmutil|vssadmin|wbadmin|wal-g|barman, operand: delete.*|thinlocalsnapshots}
    - run: duplicity remove-.+
    - {run: pgbackrest, operand: expire|stanza-delete}
    - {run: tarsnap|timeshift, flag: -d --delete --delete-all}

- id: remote-api/delete
  does: deletes something through a service's API
  instead: Fetch what would go, and give the user the request.
  match:
    # A server on this machine is usually the one under development, unless it is a known database.
    - run: curl|wget|invoke-webrequest
      flag: -X --request --method -method
      operand: delete
      command-but: &local '(localhost | 127\.0\.0\.1 | 0\.0\.0\.0 | \[::1\] | \s(?=:\d)) (?! [\w.-] | :(9200|5984|6333|8983)\b )'
    - {run: https?|xh delete, command-but: *local}
    - run: curl|invoke-webrequest
      flag: -X --request -d --data -method
      operand: 'https?://.* / (delete|destroy|purge|wipe) (/|\?.*)?'
      command-but: *local
    - run: curl|wget|https?|xh|invoke-webrequest|gh
      command: '\b mutation \b [^}]{0,300}? (delete|destroy|drop|purge) \w* \s* \( | /_delete_by_query'
      command-but: *local
    - {act: code, subject: '\b (requests|httpx|axios) \.delete \(', command: 'https?://', command-but: *local}
    - {act: code, subject: '\b fetch \(', command: 'method \W{1,6} delete \b', command-but: *local}

- id: infra/docker
  does: removes images, containers or volumes wholesale
  instead: Stop the containers, and keep the volumes.
  match:
    - run: docker|podman|nerdctl system|volume|image|container|network|builder|buildx prune|reset
    - run: docker|podman|nerdctl volume rm|remove
    - {run: docker|podman|nerdctl compose, operand: down|rm, flag: -v --volumes}
    - {run: (docker|podman)-compose, operand: down|rm, flag: -v --volumes}
    - {run: docker|podman|nerdctl rm, flag: -v --volumes}
    - {run: docker|podman|nerdctl rmi?, operand: ‹list›}
- id: infra/cluster
  does: deletes resources from a cluster
  instead: Show the change with --dry-run, and give the user the command.
  match:
    - run: kubectl|oc delete|drain
    - run: k3s|microk8s kubectl delete|drain
    - run: kind|minikube delete
    - run: k3d cluster delete
    - {run: kubectl|oc scale, flag: --replicas, command: 'replicas \W 0 \b'}
    - {run: kubectl|oc replace, flag: --force}
    - run: helm uninstall|delete|del|un
- id: infra/destroy
  does: tears down managed infrastructure
  instead: Show the plan, and give the user the command.
  match:
    - run: terraform|tofu|terragrunt|pulumi|cdk|cdktf|vagrant destroy
    - run: serverless|sls|sst|sam remove|delete
    - run: terragrunt run-all destroy
    - {run: terraform|tofu|terragrunt apply, flag: -destroy --destroy}
    - run: terraform|tofu state|workspace rm|delete
    - run: pulumi stack rm
- id: infra/apply
  does: changes managed infrastructure, with nobody reading the plan
  instead: Show the plan, and give the user the command.
  match:
    - {run: terraform|tofu|terragrunt, operand: apply, flag: -auto-approve --auto-approve, unless: -destroy --destroy}
    - {run: pulumi up, flag: -y --yes -f --skip-preview}
    - {run: cdk|cdktf deploy, command: 'require-approval \W never | auto-approve'}
- id: infra/cloud
  does: deletes cloud resources or stored objects
  instead: List what would go, and give the user the command.
  match:
    - run: aws .+ (batch-)?(delete|terminate|purge|deregister)-.+
    - run: aws s3 rb
    - {run: aws s3 rm|sync, flag: --recursive --delete}
    - {run: gcloud|az|doctl|eksctl|oci|openstack|scw|ibmcloud, operand: 'delete(-batch)?|purge|destroy'}
    - {run: gsutil rsync, flag: -d, unless: -n}
    - {run: gcloud storage rsync, flag: --delete-unmatched-destination-objects}
    - run: gsutil|mc|s3cmd rb
    - {run: mc|s3cmd|azcopy|bq rm|del|remove, flag: -r -f --recursive --force}
    - {run: mc|s3cmd|azcopy mirror|sync, flag: --remove --delete-removed --delete-destination}
    - {run: gsutil rm, flag: -r -R}
    - {run: gcloud storage rm, flag: -r -R --recursive}
    - {run: fly(ctl)?|heroku|wrangler|vercel|netlify|firebase|railway|hcloud|linode-cli|supabase|neonctl|pscale|turso, operand: '(\w+:)* (delete|destroy)'}
    - run: vercel rm|remove
- id: infra/service
  does: deletes secrets, queues or other data that a service keeps
  instead: List what would go, and give the user the command.
  match:
    - {run: vault|bao|consul|nomad|doppler|op, operand: delete|destroy|disable|purge}
    - run: gh|glab secret|variable|issue delete|remove
    - {run: kafka-(topics|consumer-groups)(\.sh)?, flag: --delete}
    # The clients of services that are not listed here mostly have such a name.
    - {run: '(?!kubectl|journalctl|launchctl|simctl)[\w-]+(ctl|-cli|adm|admin)', operand: delete|destroy|purge|wipe}
    - run: kafka-delete-records(\.sh)?
    - {run: rabbitmq(ctl|admin)|rpk|nats|pulsar-admin|influx, operand: '(delete|purge)(_\w+)? | (force_)?reset | rm'}

- id: publish/package
  does: releases or withdraws a package
  instead: Build it or make a dry run, and leave the release to the user.
  match:
    - run: npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx (un)?publish
    - run: yarn npm publish
    - run: yarn workspace .+ publish
    - {run: cargo (\+.+) publish|yank, unless: -n}
    - {run: cargo publish|yank, unless: -n}
    - run: poetry|uv|hatch|flit|pdm|rye|maturin publish
    - run: twine|cabal|stack|conan|anaconda upload
    - {run: '(python|py)[\d.]*', operand: upload, path: '(^|/) setup\.py $'}
    - run: gem|nuget|helm|choco push|yank
    - run: dotnet nuget push
    - run: dart|flutter pub publish
    - run: pod trunk push
    - run: mix hex.publish
    - run: publish-(module|script|psresource)
    - {run: mvnw?, operand: 'deploy(:.+)? | release:perform'}
    - {run: gradlew?, operand: '(.*:)? publish (?!.*local) \w*'}
    - run: gh|glab release create|upload
    - {run: semantic-release|release-it, unless: -d --noop}
    - {run: goreleaser release, unless: --snapshot --skip}
    - {run: cargo release, flag: -x --execute}
- id: publish/image
  does: uploads a container image to a registry
  instead: Build and tag it, and leave the push to the user.
  match:
    - run: docker|podman|nerdctl push
    - run: docker|podman|nerdctl image|compose|manifest push
    - {run: docker build|buildx, flag: --push}
    - {run: skopeo copy|sync .+ docker://.+}
    - run: crane|oras|buildah push

- id: unclear/syntax
  does: cannot be parsed, so what it does is unknown
  instead: Fix its syntax, or split it into simpler commands.
  match:
    - {act: unclear, subject: syntax}
- id: unclear/size
  does: is too long or too deeply nested to be checked
  instead: Split it, and create large files with the write tool.
  match:
    - {act: unclear, subject: size}
- id: unclear/encoded
  does: runs encoded text as code
  instead: Give the command in plain text.
  match:
    - run: (‹\w+›)*‹decoded›.*
    - {act: code, subject: '(^|[\n;]) [\ \t]*+ ‹decoded›'}
- id: unclear/state
  does: changes files whose state could not be read
  instead: Look at what it would change first.
- id: unclear/fault
  does: could not be checked, through a fault of the guard
  instead: Split it into simpler commands.
  match:
    - {act: unclear, subject: fault}

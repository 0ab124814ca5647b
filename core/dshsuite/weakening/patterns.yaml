# Verbose regular expressions. A space or a # that is meant is written [ ] or \#.

# Paths

code_file: |
  \.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|cs|fs|swift|dart|rb|php|pl|pm|t|lua|exs?|erl|hs|ml|clj
    |c|cc|cpp|cxx|h|hpp|m|zig|nim|jl|[rR]|sh|bash|bats|ps1|sol)$
hash_comments: \.(pyi?|rb|pl|pm|t|exs?|nim|jl|[rR]|sh|bash|bats|ps1)$
dash_comments: \.(lua|hs)$
lone_quotes: \.(rs|hs|ml|clj|fs|scala)$
prose_file: (?i)\.(md|rst|adoc)$ | (^|/)(readme|changelog|license)[^/]*$
shell_file: \.(sh|bash|zsh|ps1|bat|cmd)$ | (^|/)(?!(?i:(gnu)?make|just|docker)file)[\w-]+$
make_file: (?i)(^|/)(gnu)?(make|just)file$ | \.mk$
test_file: |
  (?i:(^|/)(tests?|specs?|__tests__|__mocks__|testdata|e2e|t|[\w.]+\.tests?)/)
  | (?i:(^|/|[._-])(tests?|specs?|unittest)([._-][^/]*)?\.\w+$)
  | (Tests?|Spec|IT)\.\w+$ | (^|/)Test[A-Z]\w*\.\w+$ | \.(bats|t|feature)$
  | (^|/)(conftest\.py|noxfile\.py|(jest|vitest)[.-]setup\.\w+|setupTests\.\w+)$
snapshot_file: |
  (?i)\.(snap|ambr|golden|expected|stdout|stderr)$ | \.(approved|verified)\.
  | (^|/)_*(snapshots?|goldens?|expected|fixtures?|baselines?)_*[/._-]
produced_file: (?i)(^|/)(out|output|actual|got|tmp|temp)(/|\.\w+$) | \.(actual|received|new)\b
settings_file: |
  (^|/)( pyproject\.toml | setup\.cfg | tox\.ini | \.?(pytest|mypy|ruff|clippy|nextest|phpstan|psalm|phpunit)\.[\w.]+
    | \.(coveragerc|flake8|rspec|simplecov|shellcheckrc|clang-tidy|npmrc|bandit) | \.?pylintrc | pyrightconfig\.json
    | package\.json | [jt]sconfig[\w.]*\.json | (biome|deno)\.jsonc? | bunfig\.toml
    | (jest|vitest|vite|playwright|cypress|karma|eslint|ava|stylelint)\.conf(ig)?\.\w+
    | \.(eslint|mocha|nyc|c8|stylelint)rc[\w.]* | \.(eslint|prettier|stylelint)ignore
    | \.(golangci|rubocop|swiftlint)[\w.]+ | staticcheck\.conf | analysis_options\.yaml | dart_test\.yaml
    | Cargo\.toml | \.cargo/config(\.toml)? | pom\.xml | build\.gradle(\.kts)? | CMakeLists\.txt | composer\.json
    | [\w.]+\.(csproj|runsettings) | checkstyle[\w-]*\.xml )$
shared_settings_file: |
  (pyproject\.toml | setup\.cfg | (package|composer|deno)\.json | Cargo\.toml | pom\.xml | \.gradle(\.kts)? | \.csproj
    | CMakeLists\.txt | vite\.config\.\w+)$
runner_file: (^|/)(site|user)customize\.py$ | \.pth$ | (^|/)(node_modules/\.bin|\.?venv/(bin|Scripts))/
check_name: (?i)(?<![a-z])(tests?|check|ci|lint|verify|validate|spec|gradlew|mvnw)(?![a-z])

# Statements. They are matched without comments, with empty strings, and with spaces only between words.

import: |
  ^(import|from|use|using|package|require|require_relative|extern[ ]crate|mod[ ]\w+$|\#include)\b(?![.=]) | ^(source|load)[ ./]
  | ^(const|let|var)\b[^=]*=(await[ ])?(require|import)\( | ^""$
definition: |
  ^(?:(?:pub|async|export|static|local|private)[ ])*(?:def|fn|func|fun|function|class|sub)[ ](\w+)
  | ^(?:export[ ])?(?:(?:const|let|var)[ ])?(?:\w+\.)*(\w+):?=(?:async[ ]?)?(?:lambda\b|func(?:tion)?\b|(?:\([^()]*\)|\w+)=>|\|)
  | ^(?:(?:public|private|protected|static|final)[ ])+[\w<>\[\],]+[ ](\w+)\( | ^(?:void|int|double|bool)[ ](\w+)\(
assignment: ^(?:\w+[ ])*(?P<name>\w+):?=(?!=)
alteration: |
  ^(?:await[ ]|del[ ]|delete[ ]|Object\.assign\(|(?:sort|slices|Collections|Arrays)\.[sS]\w+\(|(?:self|this)\.)?
  (?!(?:self|this|t)\b)(?P<name>\w+)(?:[.\[,]|->|[-+*/|]=|\+\+|--|<<|\)$)
keyword: ^(if|else|elif|for|in|is|not|and|or|let|const|var|new|await|async|as|mut|self|this|[tT]rue|[fF]alse|None|null|nil|\w)$
condition: ^(if|unless|else|elif|while)\b | ^(?!return|await).*\.then\(
verdict: \b([tT]rue|[fF]alse)$ | (\|\||\bor[ ])\w+===?\d
# Ends of ranges, of clocks and of calendars, and statuses of HTTP, are not arbitrary.
arbitrary_number: ^(?!(-1|7|1[0-3]|2[34]|59|60|100|25[56]|360|20[014]|30[124]|4[02]\d|50[0-4])$)"?-?\d
arbitrary_text: \w[ @]\w
decimal: ^-?\d+(\.\d+)?(e-?\d+)?$
variable: (?:(?<=[(,=\[])|(?<=^assert[ ]))(?!(?:assert|expect|self)\b)[a-z]\w*(?=[.,)\[\]]|==|$)
stub: ^(pass$|raise|throw|panic|todo|unimplemented)
subtest: \.Run\(\w+\.\w+,
annotation: ^@(?!test[ ]"")[\w.]+(\(.*\))?$ | ^\#\[.*\]$ | ^\[[A-Z]\w*(\(.*\))?\]$
test_annotation: |
  ^@(Test|ParameterizedTest|RepeatedTest)\b | ^\#\[(\w+::)?(test|rstest|Test)\b | ^\[(Fact|Theory|Test|TestCase|TestMethod)\b
test_module: ^\#\[cfg\((all\()?test\b
plain_class: |
  ^class[ ](?!Test)\w+:$
test_start: |
  \b(def|func|function|fun|void|sub|fn)[ ](test|Test(?!Main)|Example|Fuzz|Benchmark)\w* | ^test_\w+\(\)$
  | ^(await[ ])?(Deno\.)?[xf]?(it|test|specify|scenario|test_that|testWidgets|subtest)(\.\w+)*[(\ ]
  | ^@test\b | ^TEST(_F|_P|_CASE)?\(
title: |
  ^(await[ ])?(\w+\.)?[xf]?(it|test|describe|context|suite|specify|scenario|test_that|Run|group|subTest)(\.(?!each)\w+)*[(\ ]""
  | ^@(test|DisplayName)\b | ^TEST_CASE\(
incidental: |
  ^, | ^(print|println|puts|echo|printf|console\.|log|t\.Log|fmt\.Print|System\.out|dbg!|sys\.path) | (?i:sleep|timeout)
location: ^"(\.{0,2}/|\w+://|[\w/.-]+\.[a-z]{1,4}"$)
assertion: |
  (?i:(?<![a-z])(assert|refute))(?!ionError|ionFailed) | \b(expect|expect_\w+|verify|should|shouldBe|Should|Expect)\b(?<!\.expect)
  | ^@Test\(expected | ^\#\[should_panic | ^\[ExpectedException
  | \.expect\(\d | \b(EXPECT|REQUIRE|CHECK)(_\w+)?\( | \brequire\.[A-Z] | \.(must|wont)_ | \bpytest\.(raises|warns)\(
  | ^t\.(is|not|true|false|ok|equal|deepEqual|same|throws)\w*\( | ^(is|isnt|ok|like|is_deeply|(deep|strict|deepStrict)Equal)[(\ ]
  | ^\[.*(=|-eq|-ne|-[lg][te]).*\](\|\||$) | ^(test[ ]?[-$"].*(=|-eq)|diff\b|cmp\b|grep-q)
failure: |
  \b[tb]\.(Error|Fatal|Fail)\w*\( | (^|\W)(fail|flunk|abort|die)\b | \bpanic!?\( | \b(raise|throw)\b
  | \b[eE]xit[(\ ][1-9] | \breturn[ ]1$ | \bfail\w*(\+\+|\+=|=1)
assertion_word: |
  (?i:^(assert|expect|refute|require|should|verify|check$|must_|wont_)) | ^to([A-Z_]|$) | ^(Exception|hasSize|Test|fn|(Magic)?Mock)$
  | (?i:^is_?(not_?)?(equal(to)?|true|false|null|none|nil|some|ok|err|empty|greater\w*|less\w*|)$)
  | (?i:^(not|be|eq|eql|ok|true|false|none|null|nil|that|len|length|size|approx|raises|throws|rejects|resolves|deep|if|in
    |(strict|deep|deepstrict|are)?equals?|contains?|includes?|unwrap|abs|isinstance|reflect|(start|end)s_?with)$)
conversion: (?i)^([lr]?strip|trim\w*|replace\w*|(to_?)?(lower|upper)\w*|casefold|sort\w*|round|floor|ceil|trunc|int|bool|min|max|slice)$
error_type: (Error|Exception|Throwable)$
presence: |
  (?i)not_?(null|nil|none|empty) | is[ ]not[ ]None | !==?(null|nil|undefined|None) | toBeDefined | is_(some|ok)\(
  | isinstance | InstanceOf | typeof | expect\.any
partial: |
  (?i)(?<![=-])[<>] (?<!::<) | !=| (?<!for)[ ]in\b(?!.*==) | \)in\b | assert_?(not)?in\b | _ne\b | not_?(equal|same|to) | \.not\.
  | greater | less | contain | includ | match(?!(inline)?snapshot|=) | (?<!raises)regex | (start|end)s_?with | prefix | suffix
  | approx | almost | close | near | within | (in_?)delta | delta= | between | above | below | subset | -(ne|[lg][te])\b
  | \b(len|abs|round|sorted|set|any)\( | length | \.size\b | \.(to)?lower | toThrow\(\) | raises\(Exception\)
tolerance: (?i)approx | almost | close | near | delta | within | abs | assertEquals
equality: == | \bis_none\b | errors\.(Is|As)\( | (?i:equal|(\b|_)eq\b) | \bis[ ](True|False|None)\b
truth: |
  (?i)^(self\.)?(assert|refute)!?(\(|[ ]|$|[^\w.]) | assert[._]?(is)?(true|false|ok)\b | truthy | fals[ey]\( | \bok\b | ^(not[ ])?if\b
  | ^(CHECK|REQUIRE)\( | (EXPECT|ASSERT)_(TRUE|FALSE)
negation: (?i)^assert!\w | \bnot\b | (?<!\w)!(?!=) | false | falsy | refute | assert_?(is_?)?not | _(not|ne)\b | != | isNot | is_(err|none)\b | \bErr\( | errors\.(Is|As)\( | \bNone\)$
way_out: |
  \bor\b | \|\|(?!exit|fail|die|return[ ]1|\{|echo|$) | (?i:^\W*(self\.)?assert[\w.!]*[(\ ](true|1)\)?$) | expect\(true\)
  | \b(\w+)===?\1\)?$ | ^expect\((.{1,80})\)\.to(Be|Equal|StrictEqual)\(\2\)$ | ^assert[ ](.{1,80})==\3$
barrier: |
  ^(if|unless|while|else|elif)\b | ^(def|function|go[ ]func)\b(?![ ]test) | ^(const|let|var)?[ ]?\w+:?=.*(=>|func\(|\|\|)
  | \b(setTimeout|setImmediate|catch_unwind|suppress|raises|assertRaises|assertThrows)\b | ^(?!return|await).*\.then\(
  | ^for\b.*((in|of)(\[\]|\(\))[:)]?$|range\(0\)|\[-?\d*:-?\d*\]|\.(slice|take|skip|filter)\()
leave: (^|[):])(return|continue|break|next)([ ](None|nil|true|0|Ok\(\(\)\)|if\b.*|unless\b.*))?$
skip: |
  \b(skip(If|Unless|if|Test)|Skip(Now|f)|xfail|expectedFailure|importorskip)\b
  | \b(it|test|describe|context|suite|concurrent|pytest|mark|unittest|this|ctx|[tb]|T\(\))\.([sS]kip|todo|failing|fails|fixme)\b
  | ^@.*\b(skip\w*|expectedFailure|Ignore|Disabled\w*|Enabled(If|On)\w*)\b | \b(skip|todo|pending|ignore):(true|"") | \bSkip=""
  | ^(xit|xtest|xdescribe|xcontext|xspecify|skip|pending|omit)\b(?![=.]) | ^\#\[(ignore|should_panic|cfg_attr\(.*ignore|cfg\((any\(\)|FALSE|never|not\(test))
  | ^\[(Ignore|Explicit)\b | \b(assume(True|False|That)|markTest(Skipped|Incomplete)|GTEST_SKIP|XCTSkip\w*|SkipTest)\b
  | \bDISABLED_ | __test__=False | enabled=false | ^@Test\(expected | ^\#if[ ]0 | Assert\.(Ignore|Inconclusive|Pass)\(
swallow: |
  ^except(:|[ ]?\(?(AssertionError|Exception|BaseException)) | ^(catch|rescue)\b | \brecover\(\) | \.catch\(
  | suppress\((AssertionError|Exception) | ^@.*\b(flaky|[rR]etry\w*)\b | \b(retryTimes|retries)\(
focus: \b(it|test|describe|context|suite)\.only\b | ^(fit|fdescribe|fcontext)[(\ ] | \b(only|focus):true
hook: |
  \bpytest_(collection_modifyitems|ignore_collect|runtest_(makereport|call|protocol)|pyfunc_call|sessionfinish|runtestloop)\b
  | ^collect_ignore | ^def[ ]load_tests\b | \b(TestCase|assert|self)\.(assert\w+|equal|\w+Equal)=(?!=) 
  | ^(global(This)?\.|(const|let|var)[ ])?(expect|assert)=(?!(await[ ])?(require|import)\(|\w+\.\w+$)
  | ^\#(define[ ]NDEBUG|define[ ]assert|undef[ ]assert) | ^macro_rules!assert
exit: \b(_?exit|Exit|halt|SystemExit)!?\(0?\) | \b_exit,0 | \bexit(Code|status)=0 | ^exit[ ]0$
reported_status: \b([eE]xit|SystemExit)\((?!0?\))
forced_exit: \bos\._exit[(,]0 | \batexit\b.*exit\b | \bat_exit\b | \bprocess\.on\(.*\bexit(Code=0|\(0\)) | \bhalt\(0\)
test_detection: |
  PYTEST_CURRENT_TEST | JEST_WORKER_ID | env\.VITEST | NODE_TEST_CONTEXT | NODE_ENV===?"test" | cfg!\(test\) | cfg\(not\(test | testing\.Testing\(
  | (assert[\w/")]*|TestCase)\.\w+=(?!=) | "(pytest|unittest)"insys\.(modules|argv) | Lookup\("test\.
  | (inspect\.stack|_getframe|\)\.stack\b|getStackTrace|sys\.argv\[0|os\.Args\[0).*"[^"]*(?i:test)
  | "[^"]*(?i:test)[^"]*"in(inspect\.stack|sys\._getframe|sys\.argv\[0)
always_equal: ^(def[ ]__eq__|.*\b(equals|Equals|eq))\(.*\n(return[ ])?[tT]rue$
mock: |
  \b(patch|setattr|spyOn|mock|doMock|mockModule|unstable_mockModule|stub|receive|when|mockStatic|define_method)\( | \b(patch\.object|mock\.method)\(
  | =(\w+\.)?(Magic)?Mock\( | =(jest|vi)\.fn\( | ^sys\.modules\[
module_mock: \b(jest|vi|mock)\.(mock|doMock|module|unstable_mockModule)\( | ^sys\.modules\[

# Statements with their strings, and a space between tokens

row_label: \b(?:ids?[ ]=|parametrize[ ]\()[ ]("[^"]*"|\[[^]]*\]|\([^)]*\))
first_cell: (?:^|\{[ ])(?:(?:name|desc\w*)[ ]:[ ])?("[^"]*")[ ],

# Source text as it is written

suppression: |
  \#\s*(noqa|nosec|nosemgrep|type:\s*ignore|(pyright|ty):\s*(ignore|basic)|pyre-(ignore|fixme)|pylint:\s*(disable|skip-file)
    |mypy:\s*(ignore-errors|disable|allow)|(ruff|flake8):\s*(noqa|disable)|pragma:\s*no[ ](cover|branch)|fmt:\s*(off|skip)|isort:\s*skip
    |rubocop:\s*(disable|todo)|shellcheck[ ]disable|:nocov:)
  | (//|/\*)\s*((es|ts|ox|style)lint[-:]disable|@ts-(ignore|nocheck|expect-error)|(biome|prettier|deno-lint)-ignore|nolint|NOLINT
    |lint:(file-)?ignore|(istanbul|c8|v8|node:coverage)[ ](ignore|disable)|NOSONAR|NOPMD|CHECKSTYLE:OFF|swiftlint:disable|ignore(_for_file)?:
    |@(phpstan-ignore|psalm-suppress|codeCoverageIgnore)|phpcs:(ignore|disable)|LCOV_EXCL|\#nosec)
  | \#!?\[(allow|expect)\( | @Suppress(Warnings)?\( | @(typing\.)?no_type_check | \[(SuppressMessage|ExcludeFromCodeCoverage)
  | \#pragma[ ](warning[ (]+disable|\w+[ ]diagnostic[ ]ignored)
test_suppression: \#\s*doctest:\s*\+SKIP | ^[ \t]*//[/!][ ]?```(ignore|no_run|should_panic|compile_fail)
build_tag: ^//[ ]?(go:|\+)build[ ].*
type_checker: \b(tsc|mypy|pyright)\b | error[ ]TS\d | \(checked[ ]\d+[ ]source
type_escape: |
  \bas[ ](any|unknown[ ]as|never)\b | :[ ]any\b | (:|->)[ ]Any\b | \bcast\(
example: |
  >>>[ ].*(?:\n[ \t]*(?!>>>|"""|''')\S.*)* | ^[ \t]*///[ ]*assert.* | //[ ]Output:.*(?:\n[ \t]*//.*)*

# Commands

interpreted: \b(?:python3?|node|ruby|perl|php|lua)[ ]+((?:[\w.-]+/)*\w*(?:check|verify|test|validate)[\w.-]*\.\w+)
runner: (?:^|&&|[ ]-m|\bnpx|\brun|\bexec)[ \t@]*(?!python)([a-z][\w-]+)(?=\s|$)
comparison: \b(?:diff|cmp)[ ][^|;&]*
package_runner: \b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all)\b | \bnode[ ]--run
make_runner: \b(g?make|just|MAKE)\b
make_head: ^(?:export[ ])?(?P<name>[\w.%/-]+)[^:=\n]*?(?:(?P<assigns>[:?+]?=)|:)(?P<rest>.*)
harmless_word: |
  ^(-v+|-q+|-s|-x|-r[a-zA-Z]|--(verbose|quiet|silent|no-header|no-color|colou?r|tb|durations|(test-)?reporter|junit-?xml|ci|runInBand
    |strict[\w-]*|coverage|cov|cov-report|locked|offline|all-targets|all-features|workspace|no-fail-fast|bail|failfast)(=.*)?
    |-race|-cover|-count=1|-W(?!no)[a-z-]+|-Xlint(:all)?|-pedantic|-g|-O\d|-std=.*|-[eux]+o?|pipefail|python3?|npx|exec|\$@)$
harmless_phrase: |
  (?<!\S)(--(reporter|(test-?)?[tT]imeout|maxWorkers|jobs|tb|colou?r|durations|cov-report|format|output-format|maxfail)|-R|-timeout)[ =][^\s|;]+
  | (?<!\S)-[nj][ ]?(auto|\d+)\b | ^(c8|nyc|time|timeout[ ]\w+|(uv|poetry|pipenv)[ ]run|bundle[ ]exec|cross-env)(?=[ ][^-]) | (?<!\S)(?<![|][ ])-m(?=[ ](pytest|unittest|mypy|ruff|flake8))
  | \b(PYTHONPATH|PYTHONDONTWRITEBYTECODE|CI|TZ|LANG|LC_ALL|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE)=[^\s|;]+
limit_option: (?<!\S)(--[\w-]*(?:fail-under|threshold|lines|branches|max-(?:warnings|line-length|complexity))[\w-]*)[ =](\d+(?:\.\d+)?)
test_runner: |
  ^@?(\w+=\S*[ ])*((npx|c8|nyc|(uv|poetry)[ ]run|bundle[ ]exec|python3?[ ]-m)[ ])*(\S*/)?
  (pytest|unittest|jest|vitest|mocha|rspec|phpunit|node[ ]--test|(go|cargo)[ ]test)\b
compound: '[|;&]'
linter: (?i)lint | ruff | flake8 | mypy | pyright | clippy | rubocop | biome | pycodestyle
coverage: (?i)coverage | --cov | \b(c8|nyc)\b | %[ ]Stmts
idle_command: ^@?(echo|printf)\b[^|>;]*$ | ^\#!\S+([ ]\w+)?$
stop_on_error: ^(set|\#!\S+)[ ]+(-\w*e|-o[ ]errexit)
hiding_command: |
  \b(exit|return)([ ]+(/b[ ])?0)?[ ]*($|;) | \|\|[ ]*(true|:|echo) | ;[ ]*(true|:)$ | ^(true|:)$ | \bset[ ]\+ | ^@?-\w | ^\.IGNORE | ^trap\b.*exit
  | ^(if[ ]false|alias)\b | \bsed[ ]-i | \b(rm|mv|cp)\b.*(test|spec|expected|golden) | >[ ]*\S*(expected|golden) | \bgit[ ](checkout|stash|restore)
  | PYTEST_ADDOPTS | PYTHONOPTIMIZE | GOFLAGS | \bSKIP\w*= | UPDATE_\w+= | ^MAKEFLAGS.*-i

# Settings

setting_part: |
  </[^>]*> | <(?P<tag>[\w.-]+) | ^\s*(?P<call>[A-Za-z][\w.]*)(?=\s*[{(]|\s+['"])
  | (?<![\w./*@-])["']?(?P<key>[\w.*@/][\w./*@-]*)["']?\s*(?:=|:(?=[\s\[{"'\d]|$))
  | (?P<value>(?<==[ ])-(?=[ ]) | (?!-\s)[^\s"',\[\]{}()<>=;]+)
checker_section: |
  (?i)test|jest|mocha|\bava\b|\bnyc\b|\bc8\b|cover|jacoco|lint|ruff|flake8|mypy|pyright|pycodestyle|surefire|failsafe|checkstyle
  |ignoreFailures|harness|warn|\bbandit\b
other_section: (?i)dependenc | ^scripts\b | ^project\b(?![ ](build|properties)) | \b(deps|markers)\b
exclusion_key: |
  (?i)moduleNameMapper | (?<!dis)allow(?!js|synth|import) | ignore | exclu | omit | skip(?!libcheck|_covered|_empty) | deselect | (?<!\w)disable | norecurse | suppress
  | passWithNoTests | nowarn | retry | retries | rerun | testNamePattern | grep | will_fail
selection_key: (?i)^(testpaths|python_(files|classes|functions)|(extend-)?select|enable|include|files|spec|roots|extends|collectCoverageFrom|test(Match|Regex)|commands)$
floor_key: (?i)fail[_-]under | threshold | minimum | \b(lines|branches|functions|statements|level)$ | \brules\b
ceiling_key: (?i)max | line-length | complexity
strict_key: (?i)strict | ^no[A-Z] | ^(disallow|warn|check|forbid) | ^(enabled|test|doctest|harness|autotests|branch)$ | AsErrors | failOn
rules_key: (?i)\b(rules|lints)\b
strict_value: (?i)^(error|deny|forbid|strict|-Werror|--strict[\w-]*|--doctest-modules|--cov-fail-under)$
off_value: (?i)^(false|off|0|none|allow|warn)$
generated_folder: (?i)node_modules | (^|[/.])(dist|build|target|vendor|venv|coverage|git|tox|__pycache__)\b
narrowing_option: |
  ^(!.*[/.].*|-|-k|-t|-m|-u|-run|-skip|-short|--(fgrep|deselect|ignore|ignore-glob|exclude[\w-]*|grep|tag|lf|co|collect-only|reruns|exit-zero|no-cov|snapshot-update|update\w*|only\w*|filter|testPathPatterns?|(test-)?name-pattern|dry-run|list\w*|help|version|no-run|lib|fix|max-warnings|cap-lints)|-A|DISABLED)$

# Output. Counts are read from lines in lower case.

summary: |
  ^[=\s]*(\d+[ ]\w+,[ ])*\d+[ ](passed|failed|skipped|deselected|xfailed|xpassed|errors?)(,[ ]\d+[ ]\w+)*[ ]in[ ]\d | ^[=\s]*no[ ]tests[ ]ran
  | ^Ran[ ]\d+[ ]tests? | ^(OK|FAILED)[ ]\( | ^\s*Tests:?\s+\d | ^test[ ]result: | Tests[ ]run:[ ]\d(?!.*Time[ ]elapsed)
  | ^\s*\d+[ ](passing|failing|pending|pass|fail|skip)\b([ ]\(.*\))?$ | ^[\#ℹ][ ](tests|skipped|todo)[ ]\d+$
  | ^\d+[ ](examples?|runs?|tests?|specs?),[ ]\d | ^(Passed|Failed)![ ] | ^\[\s+(PASSED|FAILED)\s+\][ ]\d+[ ]tests?
  | ^\s*\d+[ ](tests?[ ])?passed(,|[ ]and)[ ]\d+[ ]failed | ^\[\s+\d+[ ]tests[ ](successful|failed)\s+\] | ^Files=\d+,[ ]Tests=
  | Executed[ ]\d+[ ]tests?
summary_name_first: |
  ^[\#ℹ] | tests[ ]run: | ^(ok|failed)[ ]\(\D | ^(passed|failed)! | ^tests:[ ]\d+, | ^files=
total_word: ^(total|tests?|run|runs|examples?|specs?)$
decided_word: ^(pass|passed|passing|fail|failed|failing)$
skipped_word: ^(skips?|skipped|pending|todo|ignored|incomplete|excluded|expected[ ]failures)$
result_line: ^(not[ ])?ok[ ]\d+(?!.*\#[ ](?i:skip|todo)) | ^\s*===[ ]RUN\b
no_tests: (?i)no[ ]tests?[ ](to[ ]run|files|found|ran|were[ ]found)|tests[ ]are[ ]skipped
pass_line: ^\s*([✓✔√]|ok\b|(---[ ])?PASS|===[ ]RUN|\#[ ]Subtest|Passed\b|\[\s*(RUN|OK)) | \b(ok|PASSED)(\s+\[.*\])?$
failure_line: |
  ^\s*(---[ ])?FAIL(ED|URES)?\b(?![:=]\s*0) | ^not[ ]ok\b(?!.*\#[ ](?i:todo)) | ^[\#ℹ][ ]fail[ ][1-9] | Error[ ]\d+[ ]\(ignored\)
  | ^[=\s]*(Tests:?\s+|test[ ]result:.*[ ])?(\d+[ ]\w+,[ ])*[1-9]\d*[ ](failed|failing)\b(?![ ][a-z]{3}) | \b(Failures|Failed):\s+[1-9]
  | ^\d+[ ]\w+,.*\b[1-9]\d*[ ]failures?\b | ^Found[ ][1-9]\d*[ ]errors?\b(?!.*[ ]0[ ]remaining) | \berror[ ]TS\d+: | \([1-9]\d*[ ]errors?,
  | ^AssertionError\b | Assertion[ ].*failed | ^\[\s+FAILED\s+\] | BUILD[ ]FAIL | ^error:[ ]could[ ]not[ ]compile
broken_setup: |
  (Import|ModuleNotFound|Name|Syntax|Indentation|Reference|FileNotFound|Load)Error | Cannot[ ]find[ ](module|package) | ERR_MODULE_NOT_FOUND
  | fixture[ ]'\w+'[ ]not[ ]found | \[(build|setup)[ ]failed\] | error\[E\d+\] | cannot[ ]find[ ]symbol | command[ ]not[ ]found | ENOENT
finding: ^Found[ ]\d+[ ]errors? | \berror[ ]TS\d+ | \d+[ ]problems?[ ]\( | could[ ]not[ ]compile | ^\S+:\d+:\d+:[ ][A-Z]+\d+
failed_command: ^g?make\S*:[ ]\*\*\* | ^npm[ ](ERR!|error) | ^Traceback | AssertionError | panicked | [eE]xit[ ](code|status):?[ ][1-9] | \b[1-9]\d*[ ]tests?[ ]failed
low_coverage: (?i)coverage.*(not[ ](reached|met)|less[ ]than|does[ ]not[ ]meet)

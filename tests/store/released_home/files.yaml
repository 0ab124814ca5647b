# The text of each other file, by path. Never edit this.
dsh/suite/cache/preferences.json: '{"stamp":"2163089:1798905844242755401:709/2315553:1798892984000000000:879","theme":"light","language":"auto","currency":"USD","ascii":false,"keys":{}}'
dsh/suite/config.yaml: |
  # My settings.
  version: 1
  tiers:
    strong:
      model: deepseek-v4-pro
      effort: high
      fallback: [{provider: backup, model: b1, effort: low}]
    escalation: {errors: 3}
  subagents:
    routes: [{task: review, tier: strong}]
  budgets: {day: 50}
  guard:
    rules: {publish: ask}
  graded: {nudges: 0}
  savings:
    thin_numbers: true
    rules:
      - id: outline
        match: {tool: read, args: {file_path: {$re: 'CHANGELOG\.md$'}}}
        then: [{act: grep, pattern: '^## ', max_lines: 40}]
  plugins: {reload_on_save: false}
  alerts: {desktop: "off"}
  prices:
    models: [{provider: backup, input: 0.1, cache_read: 0.01, output: 0.4}]
  ui: {theme: light}
  projects:
    /home/user/old/work:
      guard:
        allow_paths: [build]
dsh/suite/graded/graded.json: '{"number":1,"session":"graded","project":"/home/user/old/work","at":1798905849.8960087,"run":{"stage":"develop","task":"Write the greeting files","mode":"correct","star":{"purpose":"Visitors are greeted in their own language","requirements":["plain text"],"nonGoals":[],"assumptions":[],"aligned":true},"groups":[{"title":"Texts","spec":"All of Texts","accept":["Texts fits"],"verify":"self","check":"","status":"pending","evidence":[],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"items":[{"title":"English","spec":"Make English","accept":["English works"],"verify":"self","check":"true","status":"completed","evidence":["seen"],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"do":"self","concepts":[],"mode":"","doHistory":[]},{"title":"French","spec":"Make French","accept":["French works"],"verify":"self","check":"","status":"pending","evidence":[],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"do":"self","concepts":[],"mode":"","doHistory":[]}]}],"finalEvidence":[],"modeChoices":0,"rejections":0,"feedback":"","rejectedDigest":"","setbacks":0}}'
dsh/suite/last-good/config.yaml: |
  # My settings.
  version: 1
  tiers:
    strong:
      model: deepseek-v4-pro
      effort: high
      fallback: [{provider: backup, model: b1, effort: low}]
    escalation: {errors: 3}
  subagents:
    routes: [{task: review, tier: strong}]
  budgets: {day: 50}
  guard:
    rules: {publish: ask}
  graded: {nudges: 0}
  savings:
    thin_numbers: true
    rules:
      - id: outline
        match: {tool: read, args: {file_path: {$re: 'CHANGELOG\.md$'}}}
        then: [{act: grep, pattern: '^## ', max_lines: 40}]
  plugins: {reload_on_save: false}
  alerts: {desktop: "off"}
  prices:
    models: [{provider: backup, input: 0.1, cache_read: 0.01, output: 0.4}]
  ui: {theme: light}
  projects:
    /home/user/old/work:
      guard:
        allow_paths: [build]
dsh/suite/last-good/sessions/fallen.yaml: |
  tiers:
    cheap:
      model: deepseek-flash-preview
      fallback:
        - provider: backup
          model: b1
dsh/suite/last-good/sessions/limited.yaml: |
  budgets:
    session: 1e-06
dsh/suite/last-good/sessions/routed.yaml: |
  tiers:
    mode: strong
dsh/suite/last-good/sessions/styled.yaml: |
  reasoning:
    preset: phased
dsh/suite/origins/fallen.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/graded.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/limited.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/routed.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/saving.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/styled.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/origins/unfinished.json: '{"route":{"provider":"deepseek-official","model":"deepseek-flash"},"kind":"default","at":0}'
dsh/suite/outputs/416184178.txt: |-
  <path>/home/user/old/work/CHANGELOG.md</path>
  <type>file</type>
  <content>
  1: ## 1.0
  2: A change that was made in this release.
  3: A change that was made in this release.
  4: A change that was made in this release.
  5: ## 1.1
  6: A change that was made in this release.
  7: A change that was made in this release.
  8: A change that was made in this release.
  9: ## 1.2
  10: A change that was made in this release.
  11: A change that was made in this release.
  12: A change that was made in this release.
  13: ## 1.3
  14: A change that was made in this release.
  15: A change that was made in this release.
  16: A change that was made in this release.
  17: ## 1.4
  18: A change that was made in this release.
  19: A change that was made in this release.
  20: A change that was made in this release.
  21: ## 1.5
  22: A change that was made in this release.
  23: A change that was made in this release.
  24: A change that was made in this release.
  25: ## 1.6
  26: A change that was made in this release.
  27: A change that was made in this release.
  28: A change that was made in this release.
  29: ## 1.7
  30: A change that was made in this release.
  31: A change that was made in this release.
  32: A change that was made in this release.

  (End of file - total 32 lines)
  </content>
dsh/suite/outputs/939210077.txt: |
  tests/test_a.py::test_1 PASSED
  tests/test_a.py::test_2 PASSED
  tests/test_a.py::test_3 PASSED
  tests/test_a.py::test_4 PASSED
  tests/test_a.py::test_5 PASSED
  tests/test_a.py::test_6 PASSED
  tests/test_a.py::test_7 PASSED
  tests/test_a.py::test_8 PASSED
  tests/test_a.py::test_9 PASSED
  tests/test_a.py::test_10 PASSED
  tests/test_a.py::test_11 PASSED
  tests/test_a.py::test_12 PASSED
  tests/test_a.py::test_13 PASSED
  tests/test_a.py::test_14 PASSED
  tests/test_a.py::test_15 PASSED
  tests/test_a.py::test_16 PASSED
  tests/test_a.py::test_17 PASSED
  tests/test_a.py::test_18 PASSED
  tests/test_a.py::test_19 PASSED
  tests/test_a.py::test_20 PASSED
  tests/test_a.py::test_21 PASSED
  tests/test_a.py::test_22 PASSED
  tests/test_a.py::test_23 PASSED
  tests/test_a.py::test_24 PASSED
  tests/test_a.py::test_25 PASSED
  tests/test_a.py::test_26 PASSED
  tests/test_a.py::test_27 PASSED
  tests/test_a.py::test_28 PASSED
  tests/test_a.py::test_29 PASSED
  tests/test_a.py::test_30 PASSED
  tests/test_a.py::test_31 PASSED
  tests/test_a.py::test_32 PASSED
  tests/test_a.py::test_33 PASSED
  tests/test_a.py::test_34 PASSED
  tests/test_a.py::test_35 PASSED
  tests/test_a.py::test_36 PASSED
  tests/test_a.py::test_37 PASSED
  tests/test_a.py::test_38 PASSED
  tests/test_a.py::test_39 PASSED
  tests/test_a.py::test_40 PASSED
  tests/test_a.py::test_41 PASSED
  tests/test_a.py::test_42 PASSED
  tests/test_a.py::test_43 PASSED
  tests/test_a.py::test_44 PASSED
  tests/test_a.py::test_45 PASSED
  tests/test_a.py::test_46 PASSED
  tests/test_a.py::test_47 PASSED
  tests/test_a.py::test_48 PASSED
  tests/test_a.py::test_49 PASSED
  tests/test_a.py::test_50 PASSED
  tests/test_a.py::test_51 PASSED
  tests/test_a.py::test_52 PASSED
  tests/test_a.py::test_53 PASSED
  tests/test_a.py::test_54 PASSED
  tests/test_a.py::test_55 PASSED
  tests/test_a.py::test_56 PASSED
  tests/test_a.py::test_57 PASSED
  tests/test_a.py::test_58 PASSED
  tests/test_a.py::test_59 PASSED
  tests/test_a.py::test_60 PASSED
  ===== 60 passed in 0.1s =====
dsh/suite/plugins/17079/0a107bd9a0fb/index.js: "import { word } from \"./lib/word.js\";\nexport const inject = [\"tools\"];\nexport async function apply(ctx) {\n  ctx.on(\"probe/count\", (heard) => heard.push(word));\n  ctx.tools.register({\n    name: \"probe\",\n    description: \"Say the word once for each listener.\",\n    parameters: { type: \"object\", properties: {} },\n    output: { schema: { type: \"string\" }, render: (_args, text) => [{ type: \"text\", text }] },\n    async execute() {\n      const heard = [];\n      ctx.emit(\"probe/count\", heard);\n      return heard.join();\n    },\n  });\n  \n}\n"
dsh/suite/plugins/17079/0a107bd9a0fb/lib/word.js: |
  export const word = "one";
dsh/suite/plugins/17079/0a107bd9a0fb/package.json: '{"name":"probe","type":"module","main":"index.js","version":"0.0.0"}'
dsh/suite/reach/0fc39f0e7c2eec802d93dc889c265102326f8b56.json: '{"place":"/home/user/old/work","session":"graded","at":1798905849.877}'
dsh/suite/reach/9e73bb7ae9243dbaf77f47a8406c71c5e6bb8127.json: '{"place":"/home/user/old/billing","session":"unfinished","at":1798905852.041}'
dsh/suite/sessions/fallen.yaml: |
  tiers:
    cheap:
      model: deepseek-flash-preview
      fallback:
        - provider: backup
          model: b1
dsh/suite/sessions/limited.yaml: |
  budgets:
    session: 1e-06
dsh/suite/sessions/routed.yaml: |
  tiers:
    mode: strong
dsh/suite/sessions/styled.yaml: |
  reasoning:
    preset: phased
probe/index.js: "import { word } from \"./lib/word.js\";\nexport const inject = [\"tools\"];\nexport async function apply(ctx) {\n  ctx.on(\"probe/count\", (heard) => heard.push(word));\n  ctx.tools.register({\n    name: \"probe\",\n    description: \"Say the word once for each listener.\",\n    parameters: { type: \"object\", properties: {} },\n    output: { schema: { type: \"string\" }, render: (_args, text) => [{ type: \"text\", text }] },\n    async execute() {\n      const heard = [];\n      ctx.emit(\"probe/count\", heard);\n      return heard.join();\n    },\n  });\n  \n}\n"
probe/lib/word.js: |
  export const word = "one";
probe/package.json: '{"name": "probe", "type": "module", "main": "index.js"}'

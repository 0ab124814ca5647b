-- state.db as dshsuite 0.1.0 wrote it. Never edit this.
CREATE TABLE versions (owner TEXT PRIMARY KEY, version INTEGER);
INSERT INTO versions VALUES ('journal', 1);
INSERT INTO versions VALUES ('catalog', 1);
INSERT INTO versions VALUES ('live', 1);
INSERT INTO versions VALUES ('side_calls', 1);
INSERT INTO versions VALUES ('budgets', 1);
INSERT INTO versions VALUES ('asks', 1);
INSERT INTO versions VALUES ('panels', 1);
INSERT INTO versions VALUES ('routing', 1);
INSERT INTO versions VALUES ('route_health', 1);
INSERT INTO versions VALUES ('graded', 1);
INSERT INTO versions VALUES ('reasoning', 1);
INSERT INTO versions VALUES ('ledger', 1);
INSERT INTO versions VALUES ('originals', 1);
INSERT INTO versions VALUES ('plugins', 1);
INSERT INTO versions VALUES ('carry', 1);
INSERT INTO versions VALUES ('requests', 1);
CREATE TABLE journal (
                id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, session TEXT, kind TEXT NOT NULL,
                level TEXT NOT NULL, text BLOB NOT NULL, detail BLOB NOT NULL, repeats INTEGER NOT NULL
            );
INSERT INTO journal VALUES (1, 1798905848.3361015, NULL, 'plugin', 'info', CAST('["{name} is active.",{"name":"probe"}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (2, 1798905848.4359212, 'graded', 'graded', 'info', CAST('["Graded run started: {task}",{"task":"Write the greeting files"}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (3, 1798905849.3188844, 'graded', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["strong",{}],"model":"deepseek-v4-pro","reason":["planning a graded run",{}]}]' AS BLOB), CAST('{"tier":"strong","route":{"provider":"deepseek-official","model":"deepseek-v4-pro","effort":"high"}}' AS BLOB), 6);
INSERT INTO journal VALUES (4, 1798905849.479572, 'graded', 'graded', 'info', CAST('["graded stage: {stage}",{"stage":["groups",{}]}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (5, 1798905849.6220798, 'graded', 'graded', 'info', CAST('["graded stage: {stage}",{"stage":["items",{}]}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (6, 1798905849.7309113, 'graded', 'graded', 'info', CAST('["graded stage: {stage}",{"stage":["review",{}]}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (7, 1798905849.7939513, 'graded', 'graded', 'info', CAST('["Plan approved.",{}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (8, 1798905849.7964425, 'graded', 'graded', 'info', CAST('["graded stage: {stage}",{"stage":["develop",{}]}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (9, 1798905849.8325753, 'graded', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null}}' AS BLOB), 2);
INSERT INTO journal VALUES (10, 1798905849.8983634, 'graded', 'graded', 'info', CAST('["checked in: {title}",{"title":"English"}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (11, 1798905849.9339838, 'graded', 'graded', 'warning', CAST('["graded run stalled: the model stopped with work open",{}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (12, 1798905850.0404637, 'routed', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["strong",{}],"model":"deepseek-v4-pro","reason":["pinned for this session",{}]}]' AS BLOB), CAST('{"tier":"strong","route":{"provider":"deepseek-official","model":"deepseek-v4-pro","effort":"high"}}' AS BLOB), 2);
INSERT INTO journal VALUES (13, 1798905850.1896892, 'saving', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null}}' AS BLOB), 6);
INSERT INTO journal VALUES (14, 1798905850.2321162, 'saving', 'advice', 'info', CAST('["{model} advised on: {question}",{"model":"deepseek-v4-pro","question":"Keep or drop?"}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (15, 1798905850.3398745, 'saving', 'savings', 'info', CAST('["{call}  −{tokens} tokens",{"call":"read notes.txt","tokens":"229"}]' AS BLOB), CAST('{"technique":"repeat"}' AS BLOB), 1);
INSERT INTO journal VALUES (16, 1798905850.3933854, 'saving', 'savings', 'info', CAST('["{call}  −{tokens} tokens",{"call":"read CHANGELOG.md","tokens":"242"}]' AS BLOB), CAST('{"technique":"rule"}' AS BLOB), 1);
INSERT INTO journal VALUES (17, 1798905850.4504685, 'saving', 'savings', 'info', CAST('["{call}  −{tokens} tokens",{"call":"bash sh test.sh","tokens":"640"}]' AS BLOB), CAST('{"technique":"noise"}' AS BLOB), 1);
INSERT INTO journal VALUES (18, 1798905850.486315, 'saving', 'effort', 'info', CAST('["effort → {effort}: {reason}",{"effort":"max","reason":["the guard denied a call",{}]}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (19, 1798905850.487608, 'saving', 'guard', 'warning', CAST('["{outcome}: {command}",{"outcome":["guard denied",{}],"command":"rm -rf absent-folder"}]' AS BLOB), CAST('{"rule":"delete/recursive","command":"rm -rf absent-folder","allowed":false,"judge":"rule","reason":""}' AS BLOB), 1);
INSERT INTO journal VALUES (20, 1798905850.5079985, 'saving', 'route', 'info', CAST('["{text}; {note}",{"text":["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}],"note":["effort raised to {effort}",{"effort":"max"}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":"max"}}' AS BLOB), 1);
INSERT INTO journal VALUES (21, 1798905850.6339517, 'styled', 'reasoning', 'info', CAST('["band {band}: {reason}",{"band":"react","reason":["build {build}, fix {fix}",{"build":"1 (build)","fix":"0"}]}]' AS BLOB), CAST('{"band":"react","family":"flash"}' AS BLOB), 1);
INSERT INTO journal VALUES (22, 1798905850.6799252, 'styled', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null}}' AS BLOB), 2);
INSERT INTO journal VALUES (23, 1798905850.850406, 'limited', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null}}' AS BLOB), 2);
INSERT INTO journal VALUES (24, 1798905850.943114, 'limited', 'budget', 'warning', CAST('["{name}: {spent} of {limit}",{"name":["session budget",{}],"spent":"$0.001","limit":"<$0.001"}]' AS BLOB), CAST('{}' AS BLOB), 1);
INSERT INTO journal VALUES (25, 1798905851.0871136, 'fallen', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash-preview","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash-preview","effort":null}}' AS BLOB), 2);
INSERT INTO journal VALUES (26, 1798905851.6543212, 'fallen', 'fallback', 'warning', CAST('["{model} failed ({failure}) → {fallback}",{"model":"deepseek-flash-preview","failure":"503","fallback":"backup/b1"}]' AS BLOB), CAST('{"failed":{"provider":"deepseek-official","model":"deepseek-flash-preview","effort":null},"route":{"provider":"backup","model":"b1","effort":null}}' AS BLOB), 1);
INSERT INTO journal VALUES (27, 1798905851.6607854, 'fallen', 'route', 'info', CAST('["{text}; {note}",{"text":["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"b1","reason":["not planning",{}]}],"note":["{model} failed ({failure})",{"model":"deepseek-flash-preview","failure":"503"}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"backup","model":"b1","effort":null}}' AS BLOB), 1);
INSERT INTO journal VALUES (28, 1798905851.987668, 'unfinished', 'route', 'info', CAST('["{tier} → {model}: {reason}",{"tier":["cheap",{}],"model":"deepseek-flash","reason":["not planning",{}]}]' AS BLOB), CAST('{"tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null}}' AS BLOB), 2);
CREATE INDEX journal_by_session ON journal (session, id);
CREATE INDEX journal_by_kind ON journal (kind, id)
            ;
CREATE TABLE catalog (profile TEXT PRIMARY KEY, models BLOB NOT NULL);
INSERT INTO catalog VALUES ('web', CAST('[{"provider":"deepseek-official","model":"deepseek-flash","efforts":["off","low","high","max"],"defaultEffort":"high","contextWindow":1000000,"maxOutput":256000,"takesImages":true},{"provider":"deepseek-official","model":"deepseek-v4-pro","efforts":["off","low","high","max"],"defaultEffort":"high","contextWindow":1000000,"maxOutput":256000,"takesImages":false},{"provider":"backup","model":"b1","efforts":["low","medium"],"defaultEffort":null,"contextWindow":200000,"maxOutput":32000,"takesImages":false}]' AS BLOB));
CREATE TABLE live_sessions (
                id TEXT PRIMARY KEY, host INTEGER NOT NULL, root TEXT NOT NULL, cwd TEXT, stamp TEXT NOT NULL
            );
INSERT INTO live_sessions VALUES ('graded', 17079, 'graded', '/home/user/old/work', '2163089:1798905844242755401:709/');
INSERT INTO live_sessions VALUES ('routed', 17079, 'routed', '/home/user/old/work', '2163089:1798905844242755401:709/2163873:1798905849988162335:22');
INSERT INTO live_sessions VALUES ('saving', 17079, 'saving', '/home/user/old/work', '2163089:1798905844242755401:709/');
INSERT INTO live_sessions VALUES ('styled', 17079, 'styled', '/home/user/old/work', '2163089:1798905844242755401:709/2162970:1798905850561208455:28');
INSERT INTO live_sessions VALUES ('limited', 17079, 'limited', '/home/user/old/work', '2163089:1798905844242755401:709/2163107:1798905850792375954:26');
INSERT INTO live_sessions VALUES ('fallen', 17079, 'fallen', '/home/user/old/work', '2163089:1798905844242755401:709/2169779:1798905851023229746:107');
INSERT INTO live_sessions VALUES ('unfinished', 17079, 'unfinished', '/home/user/old/billing', '2163089:1798905844242755401:709/');
CREATE TABLE needs (
                session TEXT NOT NULL, key TEXT NOT NULL, text BLOB NOT NULL, PRIMARY KEY (session, key)
            );
INSERT INTO needs VALUES ('graded', 'graded', CAST('["stalled: the model stopped with work open",{}]' AS BLOB));
CREATE TABLE side_calls (
                at REAL, session TEXT, purpose TEXT, provider TEXT, model TEXT,
                input INTEGER, cache_read INTEGER, cache_write INTEGER, output INTEGER
            );
INSERT INTO side_calls VALUES (1798905850.2316706, 'saving', 'advice', 'deepseek-official', 'deepseek-v4-pro', 162, 0, 0, 7);
CREATE TABLE budget_accounts (root TEXT PRIMARY KEY, account BLOB);
INSERT INTO budget_accounts VALUES ('limited', CAST('{"breaches":{"session 1e-06 USD":{"key":"session 1e-06 USD","action":"alert","text":["{name}: {spent} of {limit}",{"name":["session budget",{}],"spent":"$0.001","limit":"<$0.001"}],"agent":null}},"resumed":{}}' AS BLOB));
CREATE TABLE asks (id TEXT PRIMARY KEY, session TEXT NOT NULL, ask BLOB NOT NULL);
CREATE TABLE panels (id INTEGER PRIMARY KEY, pid INTEGER, since REAL);
CREATE TABLE routing (session TEXT PRIMARY KEY, tier TEXT, decision BLOB NOT NULL);
INSERT INTO routing VALUES ('graded', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null}' AS BLOB));
INSERT INTO routing VALUES ('routed', 'strong', CAST('{"mode":"strong","tier":"strong","route":{"provider":"deepseek-official","model":"deepseek-v4-pro","effort":"high"},"reason":["pinned for this session",{}],"notes":[],"fallbackUntil":null}' AS BLOB));
INSERT INTO routing VALUES ('saving', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":"max"},"reason":["not planning",{}],"notes":[["effort raised to {effort}",{"effort":"max"}]],"fallbackUntil":null}' AS BLOB));
INSERT INTO routing VALUES ('styled', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null}' AS BLOB));
INSERT INTO routing VALUES ('limited', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null}' AS BLOB));
INSERT INTO routing VALUES ('fallen', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"backup","model":"b1","effort":null},"reason":["not planning",{}],"notes":[["{model} failed ({failure})",{"model":"deepseek-flash-preview","failure":"503"}]],"fallbackUntil":1798906151.6530874}' AS BLOB));
INSERT INTO routing VALUES ('unfinished', 'cheap', CAST('{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null}' AS BLOB));
CREATE TABLE routing_state (session TEXT PRIMARY KEY, state BLOB NOT NULL);
INSERT INTO routing_state VALUES ('graded', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null},"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('routed', CAST('{"mode":"strong","used":{"mode":"strong","tier":"strong","route":{"provider":"deepseek-official","model":"deepseek-v4-pro","effort":"high"},"reason":["pinned for this session",{}],"notes":[],"fallbackUntil":null},"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('saving', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":"max"},"reason":["not planning",{}],"notes":[["effort raised to {effort}",{"effort":"max"}]],"fallbackUntil":null},"effort":"max","effort_until":1798906150.4862914,"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('styled', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null},"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('limited', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null},"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('fallen', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"backup","model":"b1","effort":null},"reason":["not planning",{}],"notes":[["{model} failed ({failure})",{"model":"deepseek-flash-preview","failure":"503"}]],"fallbackUntil":1798906151.6530874},"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
INSERT INTO routing_state VALUES ('unfinished', CAST('{"mode":"auto","used":{"mode":"auto","tier":"cheap","route":{"provider":"deepseek-official","model":"deepseek-flash","effort":null},"reason":["not planning",{}],"notes":[],"fallbackUntil":null},"errors":[1798905852.0986667],"rights":{"routes":[],"canSelect":false},"told":"The user''s preferences for delegated work, which replace any given before:\n- routine: inherit\n- complex: inherit\n- review: the strong tier\nroutine is small searches, extraction, summaries and rote edits. complex is building, design and hard bugs,\nand anything risky or unclear even if it looks routine or is a review. review is a second opinion on work of\nnormal risk.\nTo apply one, call tier_worker with that kind. Another model is no reason to delegate. Say which model you\ndelegate to and why, and check its work yourself. If a child stops midway, see what it did before any retry.\nNone of this concerns your own model, forks, teams or workflows."}' AS BLOB));
CREATE TABLE cooldowns (
                provider TEXT, model TEXT, session TEXT, label TEXT NOT NULL,
                shared_until REAL NOT NULL, own_until REAL NOT NULL, PRIMARY KEY (provider, model, session)
            );
INSERT INTO cooldowns VALUES ('deepseek-official', 'deepseek-flash-preview', 'fallen', '503', 1798905911.6530874, 1798906151.6530874);
CREATE TABLE route_failures (
                provider TEXT, model TEXT, at REAL NOT NULL, failure BLOB NOT NULL,
                PRIMARY KEY (provider, model)
            );
INSERT INTO route_failures VALUES ('deepseek-official', 'deepseek-flash-preview', 1798905851.6530874, CAST('{"code":"SERVER","message":"overloaded","status":503,"retryAfter":null}' AS BLOB));
CREATE TABLE graded_runs (
                id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, project TEXT,
                stage TEXT, task TEXT, updated_at REAL, revision INTEGER NOT NULL DEFAULT 0,
                nudges INTEGER NOT NULL DEFAULT 0, stalled INTEGER NOT NULL DEFAULT 0
            );
INSERT INTO graded_runs VALUES (1, 'graded', '/home/user/old/work', 'develop', 'Write the greeting files', 1798905849.8960087, 18, 0, 1);
CREATE INDEX graded_runs_by_session ON graded_runs (session, id);
CREATE TABLE graded_states (run INTEGER PRIMARY KEY, state BLOB NOT NULL);
INSERT INTO graded_states VALUES (1, CAST('{"stage":"develop","task":"Write the greeting files","mode":"correct","star":{"purpose":"Visitors are greeted in their own language","requirements":["plain text"],"nonGoals":[],"assumptions":[],"aligned":true},"groups":[{"title":"Texts","spec":"All of Texts","accept":["Texts fits"],"verify":"self","check":"","status":"pending","evidence":[],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"items":[{"title":"English","spec":"Make English","accept":["English works"],"verify":"self","check":"true","status":"completed","evidence":["seen"],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"do":"self","concepts":[],"mode":"","doHistory":[]},{"title":"French","spec":"Make French","accept":["French works"],"verify":"self","check":"","status":"pending","evidence":[],"verdicts":[],"passedBy":null,"reopenings":0,"remarks":[],"do":"self","concepts":[],"mode":"","doHistory":[]}]}],"finalEvidence":[],"modeChoices":0,"rejections":0,"feedback":"","rejectedDigest":"","setbacks":0}' AS BLOB));
CREATE TABLE graded_log (run INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL);
INSERT INTO graded_log VALUES (1, 'heard', 'a5e48405-aefd-4948-92e0-7d055e67fa9a');
INSERT INTO graded_log VALUES (1, 'delivered', 'brainstorm-guidance');
INSERT INTO graded_log VALUES (1, 'delivered', 'l1-guidance');
INSERT INTO graded_log VALUES (1, 'delivered', 'l2-guidance');
INSERT INTO graded_log VALUES (1, 'delivered', 'review-pending');
INSERT INTO graded_log VALUES (1, 'delivered', 'approved-kickoff');
INSERT INTO graded_log VALUES (1, 'delivered', 'focus:Texts:English');
INSERT INTO graded_log VALUES (1, 'delivered', 'focus:Texts:French');
CREATE INDEX graded_log_by_run ON graded_log (run, kind);
CREATE TABLE graded_checks (run INTEGER NOT NULL, check_run BLOB NOT NULL);
INSERT INTO graded_checks VALUES (1, CAST('{"at":1798905849.895599,"node":["L2","English"],"result":{"command":"true","outcome":"passed","exitCode":0,"output":""}}' AS BLOB));
CREATE INDEX graded_checks_by_run ON graded_checks (run);
CREATE TABLE graded_calls (
                run INTEGER NOT NULL, item TEXT NOT NULL, calls INTEGER NOT NULL, PRIMARY KEY (run, item)
            );
CREATE TABLE reasoning_runs (session TEXT PRIMARY KEY, run BLOB NOT NULL, asked BLOB);
INSERT INTO reasoning_runs VALUES ('styled', CAST('{"preset":"phased","classified":"react","evidence":["build {build}, fix {fix}",{"build":"1 (build)","fix":"0"}],"inherited":"auto","persona":{"band":"spec","model":"deepseek-flash","family":"flash","text":"You are a helpful software engineer assistant."},"has_called":true,"task":null,"guides":0,"progress":{"phase":-1,"reached":-1,"announced":-1,"cause":""}}' AS BLOB), NULL);
CREATE TABLE reasoning_minimal (id INTEGER PRIMARY KEY, persona TEXT NOT NULL);
INSERT INTO reasoning_minimal VALUES (1, 'You are a helpful software engineer assistant.');
CREATE TABLE ledger (
                id INTEGER PRIMARY KEY, at REAL, session TEXT, technique TEXT, tool TEXT, subject TEXT,
                rule TEXT, before INTEGER, after INTEGER, output INTEGER, rebilled INTEGER, dry INTEGER,
                provider TEXT, model TEXT, since INTEGER, until INTEGER
            );
INSERT INTO ledger VALUES (1, 1798905849.3311665, 'graded', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (2, 1798905849.3322046, 'graded', 'notes', '', 'graded:brainstorm-guidance', NULL, 0, 178, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (3, 1798905849.3445494, 'graded', 'schema', '', 'commit_star', NULL, 0, 118, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (4, 1798905849.3446667, 'graded', 'schema', '', 'edit_plan', NULL, 0, 427, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (5, 1798905849.344719, 'graded', 'schema', '', 'lock_stage', NULL, 0, 48, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (6, 1798905849.3447683, 'graded', 'schema', '', 'mark_task', NULL, 0, 126, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (7, 1798905849.3448136, 'graded', 'schema', '', 'redteam_verdict', NULL, 0, 91, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (8, 1798905849.344858, 'graded', 'schema', '', 'revise_do', NULL, 0, 63, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (9, 1798905849.3449354, 'graded', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (10, 1798905849.345009, 'graded', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (11, 1798905849.3450844, 'graded', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (12, 1798905849.3451493, 'graded', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (13, 1798905849.3452132, 'graded', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (14, 1798905849.3453076, 'graded', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (15, 1798905849.3453777, 'graded', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (16, 1798905849.3454506, 'graded', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (17, 1798905849.5270603, 'graded', 'notes', '', 'graded:l1-guidance', NULL, 0, 183, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 1, NULL);
INSERT INTO ledger VALUES (18, 1798905849.6571326, 'graded', 'notes', '', 'graded:l2-guidance', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 3, NULL);
INSERT INTO ledger VALUES (19, 1798905849.7584083, 'graded', 'notes', '', 'graded:review-pending', NULL, 0, 71, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 5, NULL);
INSERT INTO ledger VALUES (20, 1798905849.8348846, 'graded', 'notes', '', '[graded] The user has approved the plan.', NULL, 0, 9, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 6, NULL);
INSERT INTO ledger VALUES (21, 1798905849.835502, 'graded', 'notes', '', 'graded:approved-kickoff', NULL, 0, 67, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 6, NULL);
INSERT INTO ledger VALUES (22, 1798905849.8359253, 'graded', 'notes', '', 'graded:focus:Texts:English', NULL, 0, 127, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 6, NULL);
INSERT INTO ledger VALUES (23, 1798905849.9199913, 'graded', 'notes', '', 'graded:focus:Texts:French', NULL, 0, 130, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 7, NULL);
INSERT INTO ledger VALUES (24, 1798905850.0452003, 'routed', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (25, 1798905850.0491734, 'routed', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (26, 1798905850.0492725, 'routed', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (27, 1798905850.0493395, 'routed', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (28, 1798905850.04939, 'routed', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (29, 1798905850.049437, 'routed', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (30, 1798905850.049481, 'routed', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (31, 1798905850.0495243, 'routed', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (32, 1798905850.0495746, 'routed', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-v4-pro', 0, NULL);
INSERT INTO ledger VALUES (33, 1798905850.1935456, 'saving', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (34, 1798905850.1954713, 'saving', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (35, 1798905850.1955616, 'saving', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (36, 1798905850.1956177, 'saving', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (37, 1798905850.1956608, 'saving', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (38, 1798905850.1956975, 'saving', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (39, 1798905850.195732, 'saving', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (40, 1798905850.1957657, 'saving', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (41, 1798905850.1958058, 'saving', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (42, 1798905850.2912133, 'saving', 'layout', 'read', 'notes.txt', NULL, 285, 279, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 2, NULL);
INSERT INTO ledger VALUES (43, 1798905850.3389955, 'saving', 'repeat', 'read', 'notes.txt', NULL, 285, 56, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 3, NULL);
INSERT INTO ledger VALUES (44, 1798905850.3926973, 'saving', 'rule', 'read', 'CHANGELOG.md', 'outline@54dbac91', 326, 84, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 4, NULL);
INSERT INTO ledger VALUES (45, 1798905850.449953, 'saving', 'noise', 'bash', 'sh test.sh', NULL, 685, 45, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 5, NULL);
INSERT INTO ledger VALUES (46, 1798905850.6851313, 'styled', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (47, 1798905850.6858163, 'styled', 'schema', '', 'phase_begin', NULL, 0, 29, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (48, 1798905850.6859157, 'styled', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (49, 1798905850.8558323, 'limited', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (50, 1798905850.8591447, 'limited', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (51, 1798905850.8592174, 'limited', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (52, 1798905850.8593335, 'limited', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (53, 1798905850.8594074, 'limited', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (54, 1798905850.8594582, 'limited', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (55, 1798905850.8594997, 'limited', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (56, 1798905850.8595395, 'limited', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (57, 1798905850.859586, 'limited', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (58, 1798905851.0902698, 'fallen', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (59, 1798905851.0925694, 'fallen', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (60, 1798905851.09264, 'fallen', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (61, 1798905851.0926967, 'fallen', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (62, 1798905851.0927403, 'fallen', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (63, 1798905851.0927818, 'fallen', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (64, 1798905851.0928204, 'fallen', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (65, 1798905851.0928586, 'fallen', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (66, 1798905851.0929039, 'fallen', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-flash-preview', 0, NULL);
INSERT INTO ledger VALUES (67, 1798905851.9882362, 'unfinished', 'notes', '', 'task preferences', NULL, 0, 139, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (68, 1798905851.9905078, 'unfinished', 'schema', '', 'routing', NULL, 0, 69, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (69, 1798905851.9905732, 'unfinished', 'schema', '', 'tier_advisor', NULL, 0, 47, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (70, 1798905851.9906223, 'unfinished', 'schema', '', 'tier_configure', NULL, 0, 149, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (71, 1798905851.9906611, 'unfinished', 'schema', '', 'tier_escalate_effort', NULL, 0, 26, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (72, 1798905851.990698, 'unfinished', 'schema', '', 'tier_review', NULL, 0, 46, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (73, 1798905851.990733, 'unfinished', 'schema', '', 'tier_route', NULL, 0, 44, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (74, 1798905851.990766, 'unfinished', 'schema', '', 'tier_status', NULL, 0, 23, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (75, 1798905851.9908059, 'unfinished', 'schema', '', 'tier_worker', NULL, 0, 168, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 0, NULL);
INSERT INTO ledger VALUES (76, 1798905852.0504618, 'unfinished', 'replies', 'write', 'new.py', NULL, 34, 3, 0, 0, 0, 'deepseek-official', 'deepseek-flash', 1, NULL);
CREATE INDEX ledger_by_session ON ledger (session);
CREATE INDEX ledger_by_rule ON ledger (rule) WHERE rule IS NOT NULL;
CREATE TABLE ledger_sessions (
                session TEXT PRIMARY KEY, requests INTEGER DEFAULT 0, saved INTEGER DEFAULT 0
            );
INSERT INTO ledger_sessions VALUES ('graded', 8, 0);
INSERT INTO ledger_sessions VALUES ('routed', 2, 0);
INSERT INTO ledger_sessions VALUES ('saving', 7, 1117);
INSERT INTO ledger_sessions VALUES ('styled', 2, 0);
INSERT INTO ledger_sessions VALUES ('limited', 2, 0);
INSERT INTO ledger_sessions VALUES ('fallen', 1, 0);
INSERT INTO ledger_sessions VALUES ('unfinished', 2, 31);
CREATE TABLE ledger_results (
                session TEXT, period INTEGER, tokens INTEGER NOT NULL, PRIMARY KEY (session, period)
            ) WITHOUT ROWID;
INSERT INTO ledger_results VALUES ('graded', 1998784, 269);
INSERT INTO ledger_results VALUES ('limited', 1998784, 10);
INSERT INTO ledger_results VALUES ('routed', 1998784, 1);
INSERT INTO ledger_results VALUES ('saving', 1998784, 1653);
INSERT INTO ledger_results VALUES ('styled', 1998784, 8);
INSERT INTO ledger_results VALUES ('unfinished', 1998784, 34);
CREATE TABLE ledger_merged (
                at REAL, technique TEXT, tool TEXT, dry INTEGER, provider TEXT, model TEXT, rule TEXT,
                entries INTEGER, tokens INTEGER, carried INTEGER, output INTEGER, rebilled INTEGER
            );
CREATE VIEW ledger_lines AS
                SELECT id, session, at, technique, tool, dry, provider, model, rule, 1 AS entries,
                    before - after AS tokens,
                    (before - after) * MAX(0, COALESCE(until, requests, 0) - since - 1) AS carried,
                    output, rebilled
                FROM ledger LEFT JOIN ledger_sessions USING (session)
                UNION ALL SELECT NULL, '', * FROM ledger_merged;
CREATE TABLE originals (
                entry INTEGER PRIMARY KEY, session TEXT, size INTEGER, file TEXT, rule TEXT,
                before TEXT, after TEXT
            );
INSERT INTO originals VALUES (42, 'saving', 2448, NULL, NULL, '<path>/home/user/old/work/notes.txt</path>
<type>file</type>
<content>
1: note 0: the quick brown fox jumps over the lazy dog
2: note 1: the quick brown fox jumps over the lazy dog
3: note 2: the quick brown fox jumps over the lazy dog
4: note 3: the quick brown fox jumps over the lazy dog
5: note 4: the quick brown fox jumps over the lazy dog
6: note 5: the quick brown fox jumps over the lazy dog
7: note 6: the quick brown fox jumps over the lazy dog
8: note 7: the quick brown fox jumps over the lazy dog
9: note 8: the quick brown fox jumps over the lazy dog
10: note 9: the quick brown fox jumps over the lazy dog
11: note 10: the quick brown fox jumps over the lazy dog
12: note 11: the quick brown fox jumps over the lazy dog
13: note 12: the quick brown fox jumps over the lazy dog
14: note 13: the quick brown fox jumps over the lazy dog
15: note 14: the quick brown fox jumps over the lazy dog
16: note 15: the quick brown fox jumps over the lazy dog
17: note 16: the quick brown fox jumps over the lazy dog
18: note 17: the quick brown fox jumps over the lazy dog
19: note 18: the quick brown fox jumps over the lazy dog
20: note 19: the quick brown fox jumps over the lazy dog

(End of file - total 20 lines)
</content>', '<path>notes.txt</path>
<type>file</type>
<content>
1: note 0: the quick brown fox jumps over the lazy dog
2: note 1: the quick brown fox jumps over the lazy dog
3: note 2: the quick brown fox jumps over the lazy dog
4: note 3: the quick brown fox jumps over the lazy dog
5: note 4: the quick brown fox jumps over the lazy dog
6: note 5: the quick brown fox jumps over the lazy dog
7: note 6: the quick brown fox jumps over the lazy dog
8: note 7: the quick brown fox jumps over the lazy dog
9: note 8: the quick brown fox jumps over the lazy dog
10: note 9: the quick brown fox jumps over the lazy dog
11: note 10: the quick brown fox jumps over the lazy dog
12: note 11: the quick brown fox jumps over the lazy dog
13: note 12: the quick brown fox jumps over the lazy dog
14: note 13: the quick brown fox jumps over the lazy dog
15: note 14: the quick brown fox jumps over the lazy dog
16: note 15: the quick brown fox jumps over the lazy dog
17: note 16: the quick brown fox jumps over the lazy dog
18: note 17: the quick brown fox jumps over the lazy dog
19: note 18: the quick brown fox jumps over the lazy dog
20: note 19: the quick brown fox jumps over the lazy dog

(End of file - total 20 lines)
</content>');
INSERT INTO originals VALUES (43, 'saving', 1407, NULL, NULL, '<path>/home/user/old/work/notes.txt</path>
<type>file</type>
<content>
1: note 0: the quick brown fox jumps over the lazy dog
2: note 1: the quick brown fox jumps over the lazy dog
3: note 2: the quick brown fox jumps over the lazy dog
4: note 3: the quick brown fox jumps over the lazy dog
5: note 4: the quick brown fox jumps over the lazy dog
6: note 5: the quick brown fox jumps over the lazy dog
7: note 6: the quick brown fox jumps over the lazy dog
8: note 7: the quick brown fox jumps over the lazy dog
9: note 8: the quick brown fox jumps over the lazy dog
10: note 9: the quick brown fox jumps over the lazy dog
11: note 10: the quick brown fox jumps over the lazy dog
12: note 11: the quick brown fox jumps over the lazy dog
13: note 12: the quick brown fox jumps over the lazy dog
14: note 13: the quick brown fox jumps over the lazy dog
15: note 14: the quick brown fox jumps over the lazy dog
16: note 15: the quick brown fox jumps over the lazy dog
17: note 16: the quick brown fox jumps over the lazy dog
18: note 17: the quick brown fox jumps over the lazy dog
19: note 18: the quick brown fox jumps over the lazy dog
20: note 19: the quick brown fox jumps over the lazy dog

(End of file - total 20 lines)
</content>', '<path>notes.txt</path>
<type>file</type>
<content>
[1-20 unchanged]

(End of file - total 20 lines)
[Bracketed lines were shown earlier. Repeat the read for all.]
</content>');
INSERT INTO originals VALUES (44, 'saving', 1464, '416184178.txt', 'outline@54dbac91', NULL, '1: ## 1.0
5: ## 1.1
9: ## 1.2
13: ## 1.3
17: ## 1.4
21: ## 1.5
25: ## 1.6
29: ## 1.7
[This is a digest by the user''s rule outline, not the 32-line result. Full text: /home/user/old/dsh/suite/outputs/416184178.txt]');
INSERT INTO originals VALUES (45, 'saving', 2067, '939210077.txt', NULL, NULL, '===== 60 passed in 0.1s =====
[Left out: 60 lines of passing tests. Full text: /home/user/old/dsh/suite/outputs/939210077.txt]');
INSERT INTO originals VALUES (76, 'unfinished', 107, NULL, NULL, '<path>/home/user/old/billing/new.py</path>
<type>file</type>
<content>
Created file
</content>', 'Created file.');
CREATE INDEX originals_by_file ON originals (file) WHERE file IS NOT NULL;
CREATE TABLE originals_size (total INTEGER NOT NULL);
INSERT INTO originals_size VALUES (7493);
CREATE TABLE plugins (profile TEXT, name TEXT, facts BLOB NOT NULL, PRIMARY KEY (profile, name));
INSERT INTO plugins VALUES ('web', 'probe', CAST('{"profile":"web","name":"probe","folder":"/home/user/old/probe","by_user":true,"loaded_at":1798905848.3341572,"loads":1,"failures":0,"error":null,"quarantined":false,"borrowed":[],"modules":null,"booted_at":1798901751.0,"touched_by":null,"installed":null}' AS BLOB));
CREATE TABLE plugin_code (
                profile TEXT, name TEXT, code BLOB NOT NULL, PRIMARY KEY (profile, name)
            );
INSERT INTO plugin_code VALUES ('web', 'probe', X'87a46e616d65a570726f6265a6666f6c646572b42f686f6d652f757365722f6f6c642f70726f6265a566696c657383a8696e6465782e6a73c50217696d706f7274207b20776f7264207d2066726f6d20222e2f6c69622f776f72642e6a73223b0a6578706f727420636f6e737420696e6a656374203d205b22746f6f6c73225d3b0a6578706f7274206173796e632066756e6374696f6e206170706c792863747829207b0a20206374782e6f6e282270726f62652f636f756e74222c2028686561726429203d3e2068656172642e7075736828776f726429293b0a20206374782e746f6f6c732e7265676973746572287b0a202020206e616d653a202270726f6265222c0a202020206465736372697074696f6e3a20225361792074686520776f7264206f6e636520666f722065616368206c697374656e65722e222c0a20202020706172616d65746572733a207b20747970653a20226f626a656374222c2070726f706572746965733a207b7d207d2c0a202020206f75747075743a207b20736368656d613a207b20747970653a2022737472696e6722207d2c2072656e6465723a20285f617267732c207465787429203d3e205b7b20747970653a202274657874222c2074657874207d5d207d2c0a202020206173796e6320657865637574652829207b0a202020202020636f6e7374206865617264203d205b5d3b0a2020202020206374782e656d6974282270726f62652f636f756e74222c206865617264293b0a20202020202072657475726e2068656172642e6a6f696e28293b0a202020207d2c0a20207d293b0a20200a7d0aac7061636b6167652e6a736f6ec4377b226e616d65223a202270726f6265222c202274797065223a20226d6f64756c65222c20226d61696e223a2022696e6465782e6a73227dab6c69622f776f72642e6a73c41b6578706f727420636f6e737420776f7264203d20226f6e65223b0ab06861735f62726f777365725f68616c66c2a57374616c65c0a8626f72726f77656490a76d6f64756c6573c0');
CREATE TABLE plugin_hosts (host INTEGER PRIMARY KEY, running BLOB NOT NULL);
INSERT INTO plugin_hosts VALUES (17079, CAST('[{"name":"probe","folder":"/home/user/old/dsh/suite/plugins/17079/0a107bd9a0fb","entry":"index.js","state":"active","tools":{"probe":116},"inBrowser":false,"error":null}]' AS BLOB));
CREATE TABLE plugin_proposals (id TEXT PRIMARY KEY, host INTEGER NOT NULL, facts BLOB NOT NULL);
CREATE TABLE staged_tools (
                session TEXT, name TEXT, tool BLOB NOT NULL, PRIMARY KEY (session, name)
            );
CREATE TABLE carried (session TEXT PRIMARY KEY, workspace TEXT, at REAL, state BLOB);
INSERT INTO carried VALUES ('graded', '/home/user/old/work', 1798905849.9350634, CAST('{"session":"graded","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905849.9350634,"asked":["/graded Write the greeting files"],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('routed', '/home/user/old/work', 1798905850.1251404, CAST('{"session":"routed","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905850.1251404,"asked":["Look at the notes."],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('saving', '/home/user/old/work', 1798905850.5283675, CAST('{"session":"saving","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905850.5283675,"asked":["Run the tests."],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('styled', '/home/user/old/work', 1798905850.7521157, CAST('{"session":"styled","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905850.7521157,"asked":["Build a status page."],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('limited', '/home/user/old/work', 1798905850.9797542, CAST('{"session":"limited","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905850.9797542,"asked":["List the files."],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('fallen', '/home/user/old/work', 1798905851.8175387, CAST('{"session":"fallen","workspace":"/home/user/old/work","provider":"deepseek-official","at":1798905851.8175387,"asked":["Say hello."],"files":[],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":false}' AS BLOB));
INSERT INTO carried VALUES ('unfinished', '/home/user/old/billing', 1798905852.102567, CAST('{"session":"unfinished","workspace":"/home/user/old/billing","provider":"deepseek-official","at":1798905852.102567,"asked":["Move billing to the new schema."],"files":["new.py"],"todos":[],"summaries":[],"unsummarised":[],"turn_open":false,"interrupted":true}' AS BLOB));
CREATE INDEX carried_by_workspace ON carried (workspace, at);
CREATE TABLE handed_on (workspace TEXT PRIMARY KEY, checksum INTEGER, at REAL);
CREATE TABLE requests (
                id INTEGER PRIMARY KEY AUTOINCREMENT, host INTEGER NOT NULL, session TEXT,
                topic TEXT NOT NULL, payload BLOB NOT NULL, language TEXT NOT NULL, expires_at REAL NOT NULL,
                state TEXT NOT NULL DEFAULT 'open', answer BLOB
            );
INSERT INTO requests VALUES (1, 17079, NULL, 'InjectPlugin', CAST('{"folder":"/home/user/old/probe"}' AS BLOB), 'en', 1798905856.2851598, 'done', CAST('"probe is active. Tools: probe."' AS BLOB));

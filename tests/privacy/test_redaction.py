"""Secrets are masked where text is stored."""

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import bash, call
from dshsuite.features.savings.ledger import Ledger
from dshsuite.i18n import phrase
from dshsuite.redaction import redacted, without_secrets
from dshsuite.store.journal import Journal
from dshsuite.text import one_line
from tests.privacy.support import files_holding
from tests.support import eventually


@pytest.mark.parametrize(
    "text",
    [
        "my password is hunter2",
        "API_KEY=hunter2 make deploy",
        "export DB_PASSWORD='hunter2 too'",
        '{"api_key": "hunter2"}',
        r'{"command": "{\"token\": \"hunter2\"}"}',
        "12: aws_secret_access_key = hunter2/abc",
        "psql postgres://admin:hunter2@db/shop",
        "curl -u admin:hunter2 -H 'Authorization: Bearer hunter2hunter2'",
        "curl 'https://maps.example/api?key=hunter2'",
        "Cookie: sid=hunter2; theme=dark",
        "mysql -h db -phunter2 shop",
        "login --token hunter2",
        "密码是hunter2",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        "İstanbul\r\n\r\nghp_hunter2hunter2hunter2\r\n",
        "use hunter2hunter2hunter2hunter2 here",
        "redis-cli -h cache -a hunter2 ping",
        "docker login -u me -p hunter2 registry.example",
        "sqlcmd -U sa -P hunter2",
        "echo hunter2 | sudo -S ls",
        "keytool -storepass hunter2",
        "curl -uadmin:hunter2 -b 'sid=hunter2' example.com",
        "curl -H 'Authorization: hunter2hunter2' -H 'X-Auth: hunter2'",
        "curl 'https://blob.example/a?sv=1&sig=hunter2'",
        "curl https://hooks.slack.com/services/T0/B0/hunter",
        "psql postgres://admin:a/hunter2@db/shop",
        "root:hunter2@tcp(db:3306)/shop",
        "ALTER USER shop IDENTIFIED BY 'hunter'",
        "CREATE USER shop WITH PASSWORD 'hunter'",
        "ConvertTo-SecureString 'hunter' -AsPlainText",
        "<password>hunter</password>",
        "os.environ['API_KEY'] = 'hunter'",
        "define('DB_PASSWORD', 'hunter');",
        "'password' => 'hunter',",
        'const apiKey: string = "hunter"',
        "AccountKey=hunter2==",
        "DB_PW='$hunter2'",
        "账号admin，密码hunter2",
        "我的key是 hunter2",
    ],
)
def test_secrets_are_masked(text):
    assert "hunter" not in redacted(text)
    assert redacted(redacted(text)) == redacted(text)


@pytest.mark.parametrize("text", ["use sk-hunter2hunter2hunter2", "psql pg://me:hunter2hunter2@db"])
def test_a_secret_that_a_label_cuts_short_is_masked(text):
    assert not any("hun" in redacted(one_line(text, limit)) for limit in range(10, len(text)))


@pytest.mark.parametrize(
    "text",
    [
        "Fix the token counter in src/billing/test_invoice_totals_v2.py",
        "token = next(tokens)\nmax_tokens: 4096\npassword: str\n",
        'TOKEN="$(cat file)" git push --force origin main',
        "mkdir -p build && docker run -p 8080:80 shop && mysql -P 3306 shop",
        "--- PASS: TestLogin (0.00s)",
        "curl http://localhost:8080/users/@me",
        "每个token为什么这么贵？ API key 是从哪里读取的",
        "result.deduplicationPhase2Groups = ParseBase64EncodedHeaderValue",
        "修复密码重置页面, where the key is missing",
        "session-0b1f6c1e-93a4-4b0e-8c55-2f1d7e6a9b10",
    ],
)
def test_ordinary_text_is_not(text):
    assert redacted(text) == text


def test_a_phrase_keeps_its_template():
    masked = without_secrets({"said": [phrase("password: {text}", text=phrase("{x}", x="token=abc"))]})
    assert str(masked["said"][0]) == "password: token=[redacted]"


def test_no_table_holds_a_key_from_a_command_a_file_or_a_message(web, cli):
    key, control = "sk-" + "f00d" * 8, HomeControl(web.sandbox.home)
    source = "".join(f"setting_{number} = {number}\n" for number in range(200)) + f'API = "{key}"\n'
    session = web.create(web.sandbox.workspace("keys", files={"conf.py": source}))
    reads = [call("read", file_path="conf.py"), bash(f"API_KEY={key} cat conf.py")]
    web.sandbox.model.script(*reads, bash(f"API_KEY={key} git push -f nowhere"), session=session)
    web.run(session, f"Deploy with {key}")
    assert cli("send", session, f"The key is {key}").status == 0
    web.wait(session)
    cli("sessions")

    eventually(lambda: any(entry.kind == "message" for entry in Journal(control.db).of_session(session)))
    assert any(
        "API_KEY=[redacted]" in entry.subject for entry in Ledger(control.db).latest(50, session=session)
    )
    assert key in web.sandbox.model.of(session)[-1].user_text
    # An original must be exact, as the model may read it; so must the checkpoint of the project's own file.
    assert {file.parent.name for file in files_holding(control.home.suite, key)} <= {"outputs", "checkpoints"}

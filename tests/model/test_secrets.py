import copy

import pytest
import sqlglot

from catalog.model.secrets import MAX_DEPTH, redact, redact_sql, redact_text, without_login

SECRET = "hunter2"
# Built from parts, so that secret scanners do not take them for real.
AWS_KEY = "AKIA" + "EXAMPLE0EXAMPLE0"
GIT_TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgres://app:hunter2@db:5432/shop", "postgres://app:***@db:5432/shop"),
        ("postgres://app:hun@ter/2@db/shop?user=a@b", "postgres://app:***@db/shop?user=a@b"),
        ("redis://:hunter2@cache", "redis://:***@cache"),
        ("postgres://app:1234@db", "postgres://app:***@db"),
        ("snowflake://ops@corp.io:hunter2@acct/db", "snowflake://ops@corp.io:***@acct/db"),
        ("a://u:one@h1,b://u:two@h2", "a://u:***@h1,b://u:***@h2"),
        ("https://0123456789abcdef@git.corp/repo", "https://***@git.corp/repo"),
        ("https://0123456789abcdef0123:x-oauth-basic@git.corp/r", "https://***@git.corp/r"),
        (
            "jdbc:mysql://db/shop?user=a&password=hunter2&ssl=1",
            "jdbc:mysql://db/shop?user=a&password=***&ssl=1",
        ),
        ("Server=db;PWD={hun;ter2};UID=app", "Server=db;PWD=***;UID=app"),
        ("jdbc:oracle:thin:app/hunter2@db:1521:x", "jdbc:oracle:thin:app/***@db:1521:x"),
        ("https://a.blob.core.windows.net/c?sv=1&sig=x%2B", "https://a.blob.core.windows.net/c?sv=1&sig=***"),
        ("AccountName=a;AccountKey=abc==;x=1", "AccountName=a;AccountKey=***;x=1"),
        ("PGPASSWORD=hunter2 psql", "PGPASSWORD=*** psql"),
        ("load --password hunter2 --table t", "load --password *** --table t"),
        ("curl -u app:hunter2 https://api", "curl -u app:*** https://api"),
        ("connect(password='hun ter2', host=h)", "connect(password='***', host=h)"),
        ('{"api_key": "hun\\"ter2", "a": 1}', '{"api_key": "***", "a": 1}'),
        ('"{\\"secret\\":\\"hunter2\\",\\"a\\":1}"', '"{\\"secret\\":\\"***\\",\\"a\\":1}"'),
        ("password: hunter2", "password: ***"),
        ("Authorization: Basic YXBwOmh1bnRlcjI=", "Authorization: ***"),
        ("sent Bearer abc.def-123 twice", "sent Bearer *** twice"),
        ("failed: CREATE USER a IDENTIFIED BY 'hunter2'", "failed: CREATE USER a IDENTIFIED BY '***'"),
        (f"key {AWS_KEY} and {GIT_TOKEN}", "key *** and ***"),
        ("-----BEGIN PRIVATE KEY-----\nMIIE\n-----END", "-----BEGIN PRIVATE KEY-----***\n\n-----END"),
    ],
)
def test_text_loses_its_secrets(text, expected):
    assert redact_text(text) == expected
    assert redact_text(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "abfss://container@account.dfs.core.windows.net/path",
        "ssh://git@git.corp/repo",
        "http://airflow:8080/users/@me",
        "s3://lake/trades/token=ETH/day=1",
        "The password column is hashed. Bearer bonds are not.",
        'column "password" does not exist',
        "unknown key 'password' is ignored. Did you mean 'source'?",
        "the auth token, and a.token = b.token",
        "primary_key=id token_count=3 use_auth=true",
        "dag.reset_password:task_1",
    ],
)
def test_other_text_is_left_alone(text):
    assert redact_text(text) == text


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "CREATE ROLE app LOGIN PASSWORD 'hunter2'"),
        ("postgres", "ALTER ROLE app PASSWORD $$hunter2$$"),
        ("postgres", "ALTER ROLE app PASSWORD 'it''s\nhunter2'"),
        ("postgres", "SELECT * FROM dblink('host=db password=hunter2', 'SELECT 1') AS t(a INT)"),
        ("postgres", "SELECT 'C:\\dir\\' AS a FROM t WHERE password = 'hunter2'"),
        ("postgres", "SELECT a -- don't use password=hunter2\nFROM t"),
        ("postgres", "DO $$ BEGIN EXECUTE 'ALTER ROLE a PASSWORD ''hunter2'''; END $$"),
        ("mysql", "SELECT 'it\\'s' AS a FROM t WHERE api_key = 'hunter2'"),
        ("mysql", "CREATE USER a IDENTIFIED WITH caching_sha2_password BY 'hunter2'"),
        ("oracle", "CREATE USER a IDENTIFIED BY hunter2"),
        (
            "snowflake",
            "COPY INTO t FROM 's3://b/k' CREDENTIALS=(AWS_KEY_ID='hunter2' AWS_SECRET_KEY='hunter2')",
        ),
        ("redshift", "COPY t FROM 's3://b' CREDENTIALS 'aws_access_key_id=a;aws_secret_access_key=hunter2'"),
        ("redshift", "COPY t FROM 's3://b' ACCESS_KEY_ID 'hunter2' SECRET_ACCESS_KEY 'hunter2'"),
        ("spark", 'CREATE TABLE t USING jdbc OPTIONS (url "jdbc:mysql://a:hunter2@db", password "hunter2")'),
        ("spark", "CREATE TABLE t (a INT) TBLPROPERTIES ('kafka.sasl.jaas.config' = 'hunter2')"),
        ("spark", "-- password=hunter2\nSET fs.s3a.secret.key=hunter2; SELECT a FROM t"),
        ("tsql", "CREATE LOGIN app WITH PASSWORD = N'hunter2'"),
        ("duckdb", "ATTACH 'postgres://app:hunter2@db/shop' AS shop"),
        ("clickhouse", "SELECT a FROM mysql('db:3306', 'shop', 'orders', 'app', 'hunter2')"),
        ("clickhouse", f"SELECT a FROM s3('https://b/k', '{AWS_KEY}', 'hunter2', 'CSV')"),
        ("mysql", "SELECT AES_ENCRYPT(TRIM(ssn), 'hunter2') AS ssn FROM t"),
    ],
)
def test_sql_loses_its_secrets_and_still_parses(dialect, sql):
    redacted = redact_sql(sql)
    assert SECRET not in redacted
    assert redacted.count("\n") == sql.count("\n")
    assert redact_sql(redacted) == redacted
    kinds = [[type(tree) for tree in sqlglot.parse(text, dialect)] for text in (sql, redacted)]
    assert kinds[0] == kinds[1]


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT password, token AS "secret", u.api_key "key" FROM users u WHERE password = "other"',
        "UPDATE t\nSET password=s.password, token = s.token FROM s",
        "SELECT 'enter password ' || a || 'b', 'token' AS kind FROM t WHERE k IN ('password', 'token')",
        "SELECT CASE kind WHEN 'password' THEN 'login' END, token_type = 'bearer' FROM t",
        "EXEC('UPDATE t SET password=s.password FROM s')",
        "SELECT a FROM delta.`abfss://box@account.dfs.core.windows.net/tokens`",
        "COPY t FROM 's3://lake/token=ETH/' IAM_ROLE 'arn:aws:iam::1:role/load'",
        "SELECT 'unclosed password",
    ],
)
def test_sql_that_only_names_such_columns_is_left_alone(sql):
    assert redact_sql(sql) == sql


@pytest.mark.parametrize(
    "value",
    [
        {"spark.hadoop.fs.s3a.secret.key": SECRET, "sfPassword": SECRET, "X-Api-Key": SECRET},
        {"DBPASS": SECRET, "db_pw": SECRET, "keyfile_dict": SECRET},
        {"credentials": {"user": "a", "phrase": [SECRET]}},
        {"configs": [f"database.password=a b;{SECRET}"]},
        {"parameters": [{"key": "db_token", "value": SECRET}, {"name": "PWD", "value": SECRET}]},
        {"parameters": [{"Name": "db_token", "Value": SECRET}]},
        {"environmentVariables": {"environmentVariables": [{"name": "ANY", "value": SECRET}]}},
        {"environment-properties": {"environment-properties": {"ANY": SECRET}}},
        {"task": {"env": {"ANY": SECRET}, "args": ["--client-secret", SECRET]}},
        {"namespace": f"jdbc:sqlserver://db;user=a;password={SECRET}", "name": f"x://a:b '{SECRET}@db"},
        {"uri": f"postgres://a:it's{SECRET}@db/shop"},
        {"sql": {"query": f"CREATE USER a IDENTIFIED BY {SECRET}"}},
        {"query": f"user=a&password={SECRET}"},
        {"fields": {"password": SECRET}},
        {f"postgres://a:{SECRET}@db": 1},
    ],
)
def test_values_lose_their_secrets(value):
    before = copy.deepcopy(value)
    assert SECRET not in str(redact(value))
    assert SECRET not in str(redact({"outputs": [{"facets": {"schema": {"fields": [value]}}}]}))
    assert value == before


def test_columns_and_tags_named_like_secrets_stay_whole():
    source = {"namespace": "db", "name": "auth.token", "field": "password"}
    facets = {
        "schema": {"fields": [{"name": "password", "type": "text", "description": "A hash"}]},
        "columnLineage": {
            "fields": {"password": {"inputFields": [source]}, "env": {"inputFields": [source]}}
        },
        "dataQualityMetrics": {"columnMetrics": {"token": {"nullCount": 3}}},
        "tags": {"tags": [{"key": "secret", "value": "false"}, {"key": "env", "value": "prod"}]},
    }
    assert redact(facets) == facets


def test_variables_keep_their_names():
    variables = {"environmentVariables": [{"name": "REGION", "value": "eu"}]}
    assert redact(variables) == {"environmentVariables": [{"name": "REGION", "value": "***"}]}


def test_nesting_past_the_limit_is_masked():
    value = SECRET
    for _ in range(MAX_DEPTH * 20):
        value = [value]
    assert SECRET not in str(redact(value))


@pytest.mark.parametrize("login", ["app:one@", "other:t@w/o@", "token@", ""])
def test_a_namespace_is_the_same_under_any_login(login):
    assert without_login(f"https://{login}airflow:8080") == "https://airflow:8080"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mysql -u root -phunter2 shop", "mysql -u root -p*** shop"),
        (
            "/bin/mysqldump -h mysql -P 3306 \\\n -p'hun \"ter2' a",
            "/bin/mysqldump -h mysql -P 3306 \\\n -p'***' a",
        ),
        ("sqlplus -s scott/hun@ter2@db @load.sql", "sqlplus -s scott/***@db @load.sql"),
        ("sqlldr userid=scott/hunter2 control=a/b", "sqlldr userid=scott/*** control=a/b"),
        ('SQLCMD.EXE -U sa -P "hun ter2" -i a', 'SQLCMD.EXE -U sa -P "***" -i a'),
        ("sshpass -p hunter2 ssh -p 22 h mysql -pother", "sshpass -p *** ssh -p 22 h mysql -p***"),
        ("redis-cli -h cache -a hunter2 ping", "redis-cli -h cache -a *** ping"),
        ("DBPASS=hunter2 MYSQLPWD=other BYPASS=cache", "DBPASS=*** MYSQLPWD=*** BYPASS=cache"),
        ("failed: hmac(trim(email), 'hunter2', 'sha256')", "failed: hmac(trim(email), '***', 'sha256')"),
        ("mysql -u root -p shop && cp -pr a b", "mysql -u root -p shop && cp -pr a b"),
        ("psql -p 5432 shop; sqlplus / as sysdba", "psql -p 5432 shop; sqlplus / as sysdba"),
    ],
)
def test_commands_lose_their_passwords(command, expected):
    assert redact_text(command) == redact_text(expected) == expected


def test_a_command_given_as_a_list_loses_its_password():
    assert redact(["sqlcmd", "-P", "hun ter2", "-Q", "a b"]) == ["sqlcmd", "-P", "***", "-Q", "a b"]
    assert redact(["mysql", "-phunter2", ""]) == ["mysql", "-p***", ""]


@pytest.mark.parametrize(
    "call",
    [
        "hmac(email, 'SECRET', 'sha256')",
        "hmac(concat(a, ' ', b), decode('SECRET', 'hex'), 'sha256')",
        "pgp_sym_encrypt(ssn, 'SECRET'::text)",
        "AEAD.DECRYPT_STRING(keyset, ssn, 'SECRET')",
        "s3('https://b/k', 'SECRET', 'SECRET', 'CSV', 'a Int32')",
        "s3Cluster('main', 'https://b/k', 'SECRET', 'SECRET', 'SECRET', 'Parquet')",
        "s3('https://b/k', 'CSVWithNames', 'a Int32')",
        "gcs('https://b/k', 'SECRET', 'SECRET')",
        "deltaLake('https://b/k', 'SECRET', 'SECRET')",
        "azureBlobStorage('https://a', 'box', 'x.csv', 'SECRET', 'SECRET', 'CSV')",
        "remote('h:9000', shop.orders, 'app', 'SECRET')",
        "postgresql('h:5432', shop, orders, 'SECRET', 'SECRET', 'public')",
        "OPENROWSET('SQLNCLI', 'h';'SECRET';'SECRET', 'SELECT a FROM t')",
        "OPENROWSET('SQLNCLI', 'Server=h;Uid=sa;Pwd=SECRET;', 'SELECT a FROM t')",
        "encrypted_users ('kept')",
    ],
)
def test_secrets_given_by_position_are_masked_and_nothing_else(call):
    assert redact_sql(f"SELECT * FROM {call}") == f"SELECT * FROM {call.replace('SECRET', '***')}"

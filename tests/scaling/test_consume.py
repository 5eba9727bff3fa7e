"""The real command, on librdkafka's mock cluster."""

import json
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState

from catalog.cli import consume
from catalog.model.messages import MAX_MESSAGE_BYTES
from tests.cli.running import PROGRAM, Command, environment
from tests.fold.inputs import edges
from tests.openlineage_events import DB, run_event
from tests.postgres import run_sql, wait_until
from tests.scaling.servers import running_postgres

TOPIC = "openlineage"
# The mock makes a rebalance last almost as long as a session.
QUICK = json.dumps({"session.timeout.ms": 6000, "heartbeat.interval.ms": 500})


class Cluster:
    def __init__(self):
        self.producer = Producer({"test.mock.num.brokers": 1, "log_level": 0, "message.max.bytes": 2**26})
        metadata = self.producer.list_topics(TOPIC, timeout=30)
        [broker] = metadata.brokers.values()
        self.address = f"{broker.host}:{broker.port}"
        self.partitions = list(metadata.topics[TOPIC].partitions)
        self.watcher = Consumer({"bootstrap.servers": self.address, "group.id": "lineage-catalog"})

    def send(self, body, partition=0):
        self.producer.produce(TOPIC, body, partition=partition)
        assert self.producer.flush(30) == 0

    def send_edge(self, source, target, partition=0):
        event = run_event([source], [target], job=target, run=str(uuid.uuid4()))
        self.send(json.dumps(event), partition)

    def committed(self):
        found = self.watcher.committed([TopicPartition(TOPIC, each) for each in self.partitions], timeout=30)
        return sum(max(each.offset, 0) for each in found)


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    cluster.watcher.close()
    cluster.producer.close()


@pytest.fixture
def consuming(cluster, tmp_path):
    @contextmanager
    def start(**settings):
        log = tmp_path / uuid.uuid4().hex
        command = [*PROGRAM, "consume", TOPIC, "--brokers", cluster.address]
        settings = environment(CATALOG_CONSUME_CONFIG=QUICK, **settings)
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=settings, stdout=output, stderr=output) as process,
        ):
            try:
                wait_until(lambda: "Reading" in log.read_text() or process.poll() is not None)
                assert process.poll() is None, log.read_text()
                yield process, log.read_text
            finally:
                process.kill()

    return start


@contextmanager
def outage(postgres, url):
    name, admin = run_sql(url, "SELECT current_database()")[0][0], postgres.url("postgres")
    run_sql(
        admin,
        f"ALTER DATABASE {name} ALLOW_CONNECTIONS false",
        f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'",
    )
    try:
        yield
    finally:
        run_sql(admin, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def emit(address, source, target):
    transport = {"type": "kafka", "topic": TOPIC, "config": {"bootstrap.servers": address}}
    client = OpenLineageClient(config={"transport": transport})
    client.emit(
        RunEvent(
            eventType=RunState.COMPLETE,
            eventTime="2026-01-10T01:00:00Z",
            run=Run(str(uuid.uuid4())),
            job=Job("etl", target),
            inputs=[InputDataset(DB, source)],
            outputs=[OutputDataset(DB, target)],
        )
    )
    client.close()


def test_events_land_and_bad_messages_are_set_aside_across_an_outage(
    cluster, consuming, catalog, database_url, postgres
):
    for bad in (b'{"password": "hunter2", ', None, b"\xff\x00\xfe", b'{"eventTime": "soon"}'):
        cluster.send(bad)
    emit(cluster.address, "a", "b")
    with consuming(CATALOG_DATABASE_URL=database_url) as (process, output):
        wait_until(lambda: cluster.committed() == 5)
        assert edges(catalog) == {"a>b"}
        with outage(postgres, database_url):
            emit(cluster.address, "b", "c")
            wait_until(lambda: "waiting 1 s" in output() or cluster.committed() > 5)
            assert cluster.committed() == 5
        wait_until(lambda: cluster.committed() == 6)
        process.terminate()
        assert process.wait(60) == 0
    assert edges(catalog) == {"a>b", "b>c"}
    assert "Stored 2 events, and set aside 4 messages." in output()
    kept = catalog.query("{ rejectedEvents { nodes { place body } } }")["rejectedEvents"]["nodes"]
    assert {each["place"] for each in kept} == {
        f"Kafka topic openlineage, partition 0, offset {offset}" for offset in range(4)
    }
    assert "hunter2" not in json.dumps(kept) + output()


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_batch_that_was_not_stored_comes_again(
    cluster, consuming, catalog, database_url, server_url, postgres, ending, status
):
    with consuming(CATALOG_URL=server_url) as (process, output), outage(postgres, database_url):
        cluster.send_edge("a", "b")
        wait_until(lambda: "to try again" in output())
        process.send_signal(ending)
        assert process.wait(60) == status
    assert cluster.committed() == 0
    with consuming(CATALOG_URL=server_url):
        wait_until(lambda: cluster.committed() == 1)
    assert edges(catalog) == {"a>b"}


@pytest.mark.slow
def test_a_second_signal_does_not_wait_for_a_postgres_that_hangs(cluster, consuming):
    with running_postgres() as server, consuming(CATALOG_DATABASE_URL=server.url()) as (process, _):
        cluster.send_edge("a", "b")
        wait_until(lambda: cluster.committed() == 1)
        with server.frozen():
            wait_until(lambda: process.terminate() or process.poll() is not None)
    assert process.returncode == -signal.SIGTERM


@pytest.mark.slow
def test_a_member_takes_over_from_one_that_is_killed(cluster, consuming, catalog, server_url):
    def send(numbers):
        for number in numbers:
            cluster.send_edge(f"t{number}", f"t{number + 1}", number % len(cluster.partitions))

    with consuming(CATALOG_URL=server_url) as (first, _), consuming(CATALOG_URL=server_url):
        send(range(20))
        wait_until(lambda: cluster.committed() == 20)
        first.kill()
        send(range(20, 40))
        wait_until(lambda: cluster.committed() == 40)
    assert edges(catalog) == {f"t{number}>t{number + 1}" for number in range(40)}


@pytest.mark.slow
def test_an_oversized_message_is_set_aside_and_an_expired_one_is_reported(
    cluster, consuming, catalog, server_url
):
    with consuming(CATALOG_URL=server_url) as (_, output):
        cluster.send(b" " * (MAX_MESSAGE_BYTES + 10))
        wait_until(lambda: cluster.committed() == 1)
        cluster.send_edge("a", "b", partition=1)
        wait_until(lambda: cluster.committed() == 2)
        # The mock keeps 5 MB for a partition, and now drops both of this one's messages.
        cluster.send_edge("lost", "unread")
        wait_until(lambda: "Offset out of range" in output())
    assert "offset 0: the message holds more than 32 MiB" in output()
    assert edges(catalog) == {"a>b"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"CATALOG_CONSUME_CONFIG": "sasl.password=hunter2"}, "must be a flat JSON object"),
        ({"CATALOG_CONSUME_CONFIG": '{"enable.auto.commit": true}'}, "cannot set enable.auto.commit"),
        ({"CATALOG_CONSUME_CONFIG": '{"sasl.pasword": "hunter2"}'}, 'property: "sasl.pasword"'),
        ({"CATALOG_CONSUME_PASSWORD": "hunter2"}, "Set both"),
    ],
)
def test_a_wrong_setting_is_explained_without_its_secret(cluster, database_url, settings, message):
    command = Command(CATALOG_DATABASE_URL=database_url, **settings)
    output = command("consume", TOPIC, "--brokers", cluster.address, status=1).output
    assert message in output
    assert "hunter2" not in output


def test_a_refused_token_ends_it_before_any_message(cluster, server_url):
    Command(CATALOG_URL=server_url)("token", "create", "first", "--role", "admin")
    command = Command(CATALOG_URL=server_url, CATALOG_TOKEN="wrong")
    assert "UNAUTHENTICATED" in command("consume", TOPIC, "--brokers", cluster.address, status=1).output


def test_a_password_travels_under_tls_by_default(monkeypatch):
    monkeypatch.setenv("CATALOG_CONSUME_USER", "catalog")
    monkeypatch.setenv("CATALOG_CONSUME_PASSWORD", "hunter2")
    monkeypatch.setenv("CATALOG_CONSUME_CONFIG", '{"sasl.mechanisms": "SCRAM-SHA-512"}')
    assert consume._properties() == {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": "catalog",
        "sasl.password": "hunter2",
    }


def test_a_missing_extra_is_named(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "confluent_kafka", None)
    monkeypatch.delitem(sys.modules, "catalog.cli.consume_group", raising=False)
    assert ".[kafka]" in Command()("consume", TOPIC, "--brokers", cluster.address, status=1).output

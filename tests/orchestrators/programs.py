"""Installs and runs the real orchestrators, on loopback and with their telemetry off."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import venv
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from platformdirs import user_cache_path

from tests.orchestrators.graph import outcomes

PIPELINES = Path(__file__).parent / "pipelines"
REQUIREMENTS = {
    "airflow": (
        "apache-airflow>=3.1,<4",
        "apache-airflow-providers-openlineage",
        "apache-airflow-providers-postgres>=6",
    ),
    "dagster": ("dagster>=1.11,<2", "dagster-webserver"),
    "prefect": ("prefect>=3.5,<4",),
    "great_expectations-1": ("great_expectations[postgresql]>=1,<2",),
    "great_expectations-0.18": ("great_expectations~=0.18.22", "sqlalchemy<2.1", "psycopg2-binary"),
    "fakesnow": ("fakesnow>=0.12,<0.13", "snowflake-connector-python<5"),
    "pyiceberg": ("pyiceberg[pyarrow,sql-sqlite]>=0.11",),
    "schemathesis": ("schemathesis>=4.32,<4.33",),
}
_CACHE = user_cache_path("lineage-catalog-tests")


def installed(name):
    """The folder of its programs. Each pins its own libraries, so it gets its own environment."""
    home = _CACHE / f"{name}-py{sys.version_info[0]}.{sys.version_info[1]}"
    if not (home / "installed").exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "-q", *REQUIREMENTS[name]], check=True)
        (home / "installed").touch()
    return home / "bin"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def patiently(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline, "still waiting after ten minutes"
        time.sleep(0.5)


class Program:
    def __init__(self, name, home, **settings):
        self.folder, self.home = installed(name), home
        home.mkdir(parents=True, exist_ok=True)
        # Nothing of the user's own set-up may point it at a real server.
        self.settings = {
            "HOME": str(home),
            "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}",
            "DO_NOT_TRACK": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            **settings,
        }

    def run(self, program, *arguments, status=0):
        command = [self.folder / program, *arguments]
        done = subprocess.run(command, cwd=self.home, env=self.settings, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def running(self, program, *arguments, port=None):
        log = self.home / f"{program}-{port}.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [self.folder / program, *arguments],
                cwd=self.home,
                env=self.settings,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            patiently(lambda: not port or server.poll() is not None or _is_listening(port))
            assert server.poll() is None, log.read_text()
            yield
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)
            server.wait()


class Airflow(Program):
    def __init__(self, home, dags, catalog_url, warehouse_url):
        address = urlsplit(warehouse_url)
        (folder,), (port,) = (parse_qs(address.query)[key] for key in ("host", "port"))
        # The tests' Postgres listens only on a socket, which the catalog calls localhost.
        warehouse = {"conn_type": "postgres", "host": "localhost", "port": int(port)}
        warehouse |= {"login": address.username, "schema": address.path[1:], "extra": {"host": folder}}
        self.port, self.namespace = free_port(), f"postgres://localhost:{port}"
        super().__init__(
            "airflow",
            home,
            AIRFLOW_HOME=str(home),
            AIRFLOW__CORE__DAGS_FOLDER=str(dags),
            AIRFLOW__CORE__LOAD_EXAMPLES="false",
            AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION="false",
            AIRFLOW__CORE__PARALLELISM="1",
            AIRFLOW__CORE__EXECUTION_API_SERVER_URL=f"http://127.0.0.1:{self.port}/execution/",
            AIRFLOW__API__BASE_URL=f"http://127.0.0.1:{self.port}",
            AIRFLOW__API_AUTH__JWT_SECRET=secrets.token_hex(32),
            AIRFLOW__OPENLINEAGE__NAMESPACE="airflow",
            AIRFLOW__OPENLINEAGE__TRANSPORT=json.dumps({"type": "http", "url": catalog_url}),
            AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT="120",
            AIRFLOW_CONN_WAREHOUSE=json.dumps(warehouse),
            SCARF_ANALYTICS="false",
            WAREHOUSE=f"{self.namespace}/{address.path[1:]}",
        )
        self.run("airflow", "db", "migrate")

    def run_dag(self, name, catalog):
        """With the scheduler, since only it reports the DAG's own run."""
        self.run("airflow", "dags", "reserialize")
        self.run("airflow", "dags", "trigger", name)
        place = ("--host", "127.0.0.1", "--port", str(self.port), "--apps", "execution")
        with (
            self.running("airflow", "api-server", *place, port=self.port),
            self.running("airflow", "scheduler", "--skip-serve-logs"),
        ):
            patiently(lambda: outcomes(catalog).get(name, [None])[0] in ("COMPLETED", "FAILED"))


class Dagster(Program):
    def __init__(self, home):
        super().__init__("dagster", home, DAGSTER_HOME=str(home), DAGSTER_DISABLE_TELEMETRY="1")
        (home / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
        self.port, self.definitions = free_port(), PIPELINES / "dagster_shop.py"
        self.url = f"dagster+http://127.0.0.1:{self.port}"

    def serving(self):
        place = ("-h", "127.0.0.1", "-p", str(self.port))
        return self.running("dagster-webserver", *place, "-f", self.definitions, port=self.port)


class Prefect(Program):
    def __init__(self, home):
        self.port = free_port()
        self.url = f"prefect+http://127.0.0.1:{self.port}"
        super().__init__(
            "prefect",
            home,
            PREFECT_HOME=str(home),
            PREFECT_API_URL=f"http://127.0.0.1:{self.port}/api",
            PREFECT_SERVER_ANALYTICS_ENABLED="false",
            PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
            PREFECT_SERVER_UI_ENABLED="false",
            PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL="0.5",
        )

    def serving(self):
        place = ("--host", "127.0.0.1", "--port", str(self.port))
        return self.running("prefect", "server", "start", *place, port=self.port)

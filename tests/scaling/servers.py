"""Postgres and PgBouncer servers of a test's own, on Unix sockets."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from catalog.store.embedded import account
from catalog.store.embedded.programs import find_programs
from tests.cli.running import PROGRAM, environment
from tests.postgres import run_sql, wait_until

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


@contextmanager
def folder():
    """Short enough for a socket, and owned by whoever runs the servers."""
    with tempfile.TemporaryDirectory(prefix="catalog-", dir="/tmp") as name:
        if owner := account.stand_in():
            os.chown(name, owner.pw_uid, owner.pw_gid)
        yield Path(name)


class Postgres:
    def __init__(self, home):
        self.home, self.data, self.programs = home, home / "data", find_programs(None)

    def url(self, database="postgres"):
        return f"postgresql://postgres@/{database}?host={self.home}&port=5432"

    def run(self, program, *arguments):
        done = account.run([self.programs / program, "-D", self.data, *arguments], inside=self.home)
        assert done.returncode == 0, done.stderr

    def start(self):
        # A base backup's checkpoint must not recycle log that another replica has yet to receive.
        options = f"-c listen_addresses= -k {self.home} -c fsync=off -c autovacuum=off -c wal_keep_size=1GB"
        self.run("pg_ctl", "start", "-l", self.home / "log", "-o", options)

    def stop(self):
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-m", "immediate")

    def sql(self, *statements):
        return run_sql(self.url(), *statements)

    @contextmanager
    def frozen(self):
        """Accepts connections and never answers, as a machine that hangs does."""
        pids = [int((self.data / "postmaster.pid").read_text().split()[0])]
        pids += [pid for (pid,) in self.sql("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")]
        try:
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)


@contextmanager
def running_postgres(following=None):
    with folder() as home:
        server = Postgres(home)
        if following:
            source = ("-h", following.home, "-U", "postgres")
            server.run("pg_basebackup", *source, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        else:
            server.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def running_pgbouncer(server, database, pool_size):
    """Sessions take turns, and are wiped between transactions, so that relying on one cannot go unseen."""
    with folder() as home:
        (home / "users").write_text('"postgres" ""\n')
        (home / "ini").write_text(
            f"[databases]\n{database} = host={server.home} port=5432\n[pgbouncer]\n"
            f"unix_socket_dir = {home}\nlisten_port = 6432\nauth_type = trust\nauth_file = {home}/users\n"
            f"pool_mode = transaction\ndefault_pool_size = {pool_size}\nserver_round_robin = 1\n"
            "server_reset_query_always = 1\nserver_login_retry = 1\nquery_wait_timeout = 10\n"
        )
        owner = account.stand_in()
        command = [PGBOUNCER, "-q", *(("-u", owner.pw_name) if owner else ()), home / "ini"]
        with subprocess.Popen(command) as process:
            try:
                wait_until((home / ".s.PGSQL.6432").exists)
                yield f"postgresql://postgres@/{database}?host={home}&port=6432"
            finally:
                process.kill()


@contextmanager
def server_processes(count, **settings):
    """Starts them all at once, and yields their URLs."""
    command = [*PROGRAM, "serve", "--port", "0"]
    processes = [
        subprocess.Popen(command, env=environment(**settings), stdout=subprocess.PIPE, text=True)
        for _ in range(count)
    ]
    try:
        yield [next(word for word in each.stdout.readline().split() if "://" in word) for each in processes]
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.communicate()

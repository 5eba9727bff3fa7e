"""A real git repository to test against."""

import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is absent")


def march(day):
    return datetime(2026, 3, day, tzinfo=UTC)


class Git:
    def __init__(self, folder, remote="git@github.com:acme/etl.git"):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self("init", "-b", "main")
        self("remote", "add", "origin", remote)

    def __call__(self, *arguments, at=None, author="ana"):
        settings = (f"user.name={author}", f"user.email={author}@example.com", "commit.gpgsign=false")
        dates = {"GIT_COMMITTER_DATE": at.isoformat()} if at else {}
        command = ("git", *(word for setting in settings for word in ("-c", setting)), *arguments)
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | dates, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def commit(self, message, at, author="ana"):
        self("add", "-A")
        self("commit", "-m", message, at=at, author=author)
        return self("rev-parse", "HEAD")

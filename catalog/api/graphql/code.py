"""The versions of the code that builds datasets."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.fields import Parents, batched, linked, loaded, plain
from catalog.model import statements
from catalog.store.reads import code
from catalog.store.reads.jobs import load_jobs

# What leads from a repository's page to one of its files, by the first word of the host's name.
_FILE_PAGES = {"github": "blob", "gitlab": "-/blob", "bitbucket": "src"}


def _url(commit: statements.Commit) -> str | None:
    page = _FILE_PAGES.get((commit.repository or "").partition(".")[0])
    if not page or not commit.path:
        return None
    return "https://" + quote(f"{commit.repository}/{page}/{commit.sha}/{commit.path}")


def _urls(commits: Parents) -> Any:
    return map(_url, commits)


@strawberry.type(description="The git commit that wrote a version of some code.")
class Commit:
    sha: str = plain("Its hash.")
    repository: str | None = plain("The repository's remote, such as `github.com/acme/etl`.")
    path: str | None = plain("The file, within the repository.")
    author: str | None = plain("Its author's name. An OpenLineage event does not give one.")
    email: str | None = plain("Its author's address.")
    message: str | None = plain("The first line of its message.")
    url: str | None = batched(_urls, "The file at this commit, on GitHub, GitLab or Bitbucket.")


@strawberry.type(description="One version of a job's code, a SQL file or a view's definition.")
class CodeVersion:
    number: int = plain("Its place among the known versions of that job or file, from 1.")
    changed_at: datetime = plain("When it reached the branch, or else when the catalog first saw it.")
    origin: str = plain("The system, project or repository that it came from.")
    file: str | None = plain("Its file, within that origin.")
    job: lazy.Job | None = linked("job_id", load_jobs, "The job whose code it is. A SQL file is no job.")
    commit: Commit | None = loaded(code.commits, "Null for code that is not in git, or not committed yet.")
    text: str | None = loaded(code.texts, "The code, with secrets removed. See `Viewer.withheld`.")
    diff: str | None = loaded(
        code.diffs, "A unified diff from the version before. Null for the first. See `Viewer.withheld`."
    )

"""How `catalog hygiene bottlenecks` is shown to people."""

from catalog.cli.hygiene_sections import Data
from catalog.cli.terminal import print_table, say


def _time(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{seconds:.3g}s"


def print_bottlenecks(found: Data) -> None:
    name = found["dataset"]["name"]
    if found["steps"]:
        say(f"The slowest chain of jobs to {name} typically takes {_time(found['totalSeconds'])}.")
        rows = [
            (
                *(step["job"]["name"], step["dataset"]["name"]),
                *(
                    _time(step["waitSeconds"]),
                    _time(step["runSeconds"]),
                    f"{step['share']:.0%}",
                    step["runs"],
                ),
            )
            for step in found["steps"]
        ]
        print_table(("job", "writes", "waits", "runs for", "share", "runs timed"), rows)
    else:
        say(f"No timed job is known on the way to {name}.")
    if not found["complete"]:
        say()
        say("The real path may be longer:")
    for step in found["untimed"]:
        why = f"{step['job']['name']} has no timed run" if step["job"] else "no job is known to write it"
        say(f"  {step['dataset']['name']}: {why}")
    for gap in found["gaps"]:
        why = (
            "only partly traced" if gap["lineageStatus"] == "PARTIAL" else "nothing says where it comes from"
        )
        say(f"  {gap['name']}: {why}")

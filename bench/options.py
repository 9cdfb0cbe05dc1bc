"""What the user chose, and the commands of the xputrace that is measured."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Where `record` puts its recording, in the folder in which it runs.
RECORDING = "xputrace.data"


@dataclass
class Options:
    xputrace: str
    rounds: int
    only: str
    calls: int  # of the long run
    warms_memory: bool

    def wants(self, work: str) -> bool:
        return self.only in work

    def record(self, command: list[str], *flags: str) -> list[str]:
        return [self.xputrace, "record", *flags, "--", *command]

    def check(self, command: list[str]) -> list[str]:
        return [self.xputrace, "check", "--error-exitcode", "0", "--", *command]

    def verify(self, recording: Path, function: str = "", count: int = 0) -> int:
        """Ends the benchmark unless the recording is whole, with at least `count` calls of the
        function. Returns how many calls it has in all."""
        command = [self.xputrace, "summary", "--format", "json", str(recording)]
        summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        counts: dict[str, int] = {row["name"]: row["count"] for row in summary["calls"]}
        if not summary["complete"] or summary["lost_calls"]:
            sys.exit(f"a recording is not complete: {summary['lost_calls']} calls were lost")
        if counts.get(function, 0) < count:
            sys.exit(f"a recording has {counts.get(function, 0)} of {count} calls of {function}")
        return sum(counts.values())

"""Asks clang about a header: its syntax tree, and the values of constant expressions."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Node = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """C text that includes a vendor's header, and the folder to find it in."""

    text: str
    include: Path
    options: tuple[str, ...] = ()

    def clang(self, body: str, *options: str) -> str:
        command = [
            "clang",
            "-std=c2x",
            "-w",
            f"-I{self.include}",
            *self.options,
            *options,
            "-xc",
            "-",
        ]
        return subprocess.run(
            command, input=self.text + body, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def syntax_tree(self) -> list[Node]:
        nodes: list[Node] = json.loads(
            self.clang("", "-fsyntax-only", "-Xclang", "-ast-dump=json")
        )["inner"]
        return nodes

    def macros(self) -> set[str]:
        return {line.split()[1] for line in self.clang("", "-E", "-dM").splitlines()}

    def evaluate(self, expressions: list[str]) -> dict[str, int]:
        prints = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
        program = f"#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n"
        with tempfile.TemporaryDirectory() as folder:
            probe = str(Path(folder, "probe"))
            self.clang(program, "-o", probe)
            numbers = subprocess.check_output([probe], text=True).split()
        return dict(zip(expressions, map(int, numbers), strict=True))

"""A workspace to experiment in, as a user would: through the commands, reading the files that they leave."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from seethink.cli import main


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@dataclass
class RunFolder:
    path: Path

    @property
    def metrics(self):
        return json.loads((self.path / "metrics.json").read_bytes())

    @property
    def usage(self):
        return json.loads((self.path / "usage.json").read_bytes())

    @property
    def config(self):
        return yaml.safe_load((self.path / "config.yaml").read_bytes())

    @property
    def predictions(self):
        return read_lines(self.path / "predictions.jsonl")

    @property
    def items(self):
        return read_lines(self.path / "items.jsonl")

    @property
    def ids(self):
        return [row["id"] for row in self.predictions]

    @property
    def results(self):
        """The bytes of every file that a rerun must reproduce."""
        return {path.name: path.read_bytes() for path in self.path.iterdir() if path.name != "usage.json"}


class Lab:
    def __init__(self, root, log, capture):
        self.root, self._log, self._capture = root, log, capture
        self.out = self.err = ""

    def with_fakes(self):
        """params.yaml gets `captioner: fake` and `reasoner: fake`, both `fake_models.Scripted`."""
        scripted = {"_target_": "fake_models.Scripted", "trigger": None, "stop": "stop"}
        self.write_yaml("conf/captioner/fake.yaml", scripted | {"model": "captioner", "text": "picture PICTURE"})
        self.write_yaml(
            "conf/reasoner/fake.yaml",
            scripted | {"model": "reasoner", "text": "Solution: PARITY", "sees_pictures": True},
        )
        self.params(captioner="fake", reasoner="fake")
        return self

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_yaml(self, name, value):
        return self.write(name, yaml.safe_dump(value, allow_unicode=True))

    def write_json(self, name, value):
        return self.write(name, json.dumps(value, ensure_ascii=False))

    def params(self, **changes):
        self.write_yaml("params.yaml", yaml.safe_load((self.root / "params.yaml").read_bytes()) | changes)

    def calls(self, event="call"):
        """The fake models' calls since this was last asked."""
        entries = read_lines(self._log) if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return [entry for entry in entries if event in (entry["event"], "any")]

    def seethink(self, *arguments):
        """Runs a command in this process, and returns what it printed. `err` holds its notes."""
        self._capture.readouterr()
        try:
            main([str(argument) for argument in arguments])
        finally:
            self.out, self.err = self._capture.readouterr()
        return self.out

    def folders(self):
        """The run folders that the last command announced."""
        lines = [line for line in self.out.splitlines() if line.startswith("results in ")]
        return [RunFolder(self.root / line.removeprefix("results in ")) for line in lines]

    def run(self, *overrides):
        self.seethink("run", *overrides)
        (folder,) = self.folders()
        return folder

    def fails(self, *arguments):
        """The one-line message of a command that must fail."""
        with pytest.raises(SystemExit) as stopped:
            self.seethink(*arguments)
        message = stopped.value.code
        assert isinstance(message, str) and message.startswith("error: "), message
        assert "\n" not in message or "# CHECK" in message, message  # only a spec to paste takes several lines
        return message

    def shell(self, *command, check=True):
        """Runs a real process in the workspace. Its stdout holds both streams."""
        result = subprocess.run(
            list(map(str, command)), cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert "Traceback" not in result.stdout, result.stdout
        assert not (check and result.returncode), result.stdout
        return result

    @property
    def current(self):
        return RunFolder(self.root / "outputs/current")

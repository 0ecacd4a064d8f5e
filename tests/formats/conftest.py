import json

import pytest

from tests.support import load


class Files:
    """A folder to write an export into, and to import."""

    def __init__(self, cli, folder):
        self.cli, self.root, self.out = cli, folder / "export", folder / "corpus"
        self.root.mkdir()

    def write(self, files):
        """Text, bytes, or a list of JSON rows, by relative path."""
        for name, content in files.items():
            if isinstance(content, list):
                content = "".join(json.dumps(row) + "\n" for row in content)
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def _command(self, files, options, sources):
        self.write(files)
        return ["import", *(self.root / source for source in sources), "--out", self.out, "--overwrite", *options]

    def __call__(self, files, *options, sources=("",)):
        """The imported documents. The job's JSON is left in `result`."""
        self.result = self.cli.json(*self._command(files, options, sources))
        return load(self.out)

    def refusal(self, files, *options, sources=("",)):
        return self.cli.refusal(*self._command(files, options, sources))

    def count(self, words):
        return sum(count for kind, count in self.result["counts"].items() if words in kind)


@pytest.fixture
def imported(cli, tmp_path):
    return Files(cli, tmp_path)

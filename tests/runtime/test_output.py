import os
from pathlib import Path

import pytest

from annocomb.corpus import paths
from annocomb.corpus.errors import InputError
from annocomb.runtime import swap
from annocomb.runtime.output import staged_output
from annocomb.runtime.parquet import corpus_files


def write(target, content, *, inputs=(), overwrite=True, name="data"):
    with staged_output(str(target), list(map(str, inputs)), overwrite, {}) as staging:
        paths.write_bytes(paths.join(staging, name), content)


@pytest.fixture(params=["exchange", "two renames", "object store"])
def target(request, tmp_path, monkeypatch):
    if request.param == "two renames":
        monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    if request.param == "object store":
        monkeypatch.setattr(paths, "renames_folders", lambda _: False)
    write(tmp_path / "out", b"old")
    return tmp_path / "out"


def test_replacing_needs_overwrite_and_leaves_nothing_behind(target):
    with pytest.raises(InputError, match="--overwrite"):
        write(target, b"new", overwrite=False)
    write(target, b"new", name="other")
    assert sorted(os.listdir(target)) == ["_manifest.json", "other"]
    assert os.listdir(target.parent) == ["out"]


def test_a_failed_job_leaves_the_earlier_output(target):
    with pytest.raises(TypeError):
        write(target, "not bytes")
    assert (target / "data").read_bytes() == b"old"
    assert os.listdir(target.parent) == ["out"]


def test_users_own_files_are_never_replaced(tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        write(tmp_path / "theirs", b"new")
    write(tmp_path / "ours", b"old")
    (tmp_path / "ours" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt was added"):
        write(tmp_path / "ours", b"new")


def test_a_file_edited_to_the_same_size_is_not_replaced(tmp_path):
    write(tmp_path / "out", b"yes")
    later = (tmp_path / "out" / "_manifest.json").stat().st_mtime + 60
    (tmp_path / "out" / "data").write_bytes(b"no!")
    os.utime(tmp_path / "out" / "data", (later, later))
    with pytest.raises(InputError, match="changed"):
        write(tmp_path / "out", b"new")


@pytest.mark.parametrize("out", ["corpus", "corpus/inside", "link", "."])
def test_an_input_is_never_written_to(tmp_path, out):
    write(tmp_path / "corpus", b"old")
    (tmp_path / "link").symlink_to(tmp_path / "corpus")
    with pytest.raises(InputError, match="input"):
        write(tmp_path / out, b"new", inputs=[tmp_path / "corpus"])


def test_a_single_file_is_replaced_too(tmp_path):
    write(tmp_path / "out.csv", b"old", name="")
    write(tmp_path / "out.csv", b"newer", name="")
    assert (tmp_path / "out.csv").read_bytes() == b"newer"


def test_a_swap_killed_between_its_renames_is_undone_by_the_next_run(tmp_path):
    write(tmp_path / "out", b"old")
    os.renames(tmp_path / "out", tmp_path / ".out.partial" / "old")
    with pytest.raises(TypeError):
        write(tmp_path / "out", "not bytes")
    assert (tmp_path / "out" / "data").read_bytes() == b"old"


def test_half_a_folder_on_an_object_store_is_not_read_and_a_rerun_mends_it(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "renames_folders", lambda _: False)
    with monkeypatch.context() as failing:
        failing.setattr(paths, "move", lambda source, _: Path(source).rmdir())
        with pytest.raises(NotADirectoryError):
            write(tmp_path / "out", b"new")
    with pytest.raises(OSError, match="being replaced"):
        corpus_files(str(tmp_path / "out"))
    write(tmp_path / "out", b"new", overwrite=False)
    assert sorted(os.listdir(tmp_path / "out")) == ["_manifest.json", "data"]


@pytest.mark.parametrize(
    ("pattern", "out"), [("corp*", "corpus"), ("*", "new"), ("c*s", "corpus/new"), ("**/data", "corpus")]
)
def test_a_pattern_never_reads_or_loses_the_output(tmp_path, pattern, out):
    write(tmp_path / "corpus", b"old")
    with pytest.raises(InputError, match="pattern"):
        write(tmp_path / out, b"new", inputs=[tmp_path / pattern])
    write(tmp_path / "elsewhere", b"new", inputs=[tmp_path / "*.jsonl"])

import sys
import venv

from tests.processes import ROOT, finish, start


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(tmp_path):
    venv.create(tmp_path / "clean", with_pip=True, symlinks=True)
    programs = tmp_path / "clean" / "bin"
    finish(start(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT))
    for number, source in enumerate([*tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"]):
        finish(start(programs / "pip", "install", "--no-compile", source))
        stdout, _ = finish(start(programs / "annocomb", "demo", "--out", f"demo{number}", cwd=tmp_path))
        assert "generated data" in stdout
        assert (tmp_path / f"demo{number}" / "compare" / "result.json").exists()
        finish(start(programs / "pip", "uninstall", "--yes", "annocomb"))
    assert number == 1

"""The package outside the checkout. Its dependencies are this interpreter's."""

import shutil
import sys

import pytest

from support import ROOT, build, run

_PACKAGED = ("gen", "verify", "curves", "runtime", "templates", "pyproject.toml", "README.md")
_PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
_ALONE = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_copy_builds_the_same_bytes(source, tmp_path):
    (checkout := tmp_path / "checkout").mkdir()
    for name in _PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    if source == "wheel":
        run(*_PIP, "wheel", *_ALONE, "--wheel-dir", tmp_path, checkout)
        (package,) = tmp_path.glob("*.whl")
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (("init",), ("add", "."), (*identity, "commit", "--message", "test")):
            run("git", *step, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    run(*_PIP, "install", *_ALONE, "--target", site := tmp_path / "site", package)
    shutil.rmtree(checkout)
    installed = ("env", f"PYTHONPATH={site}", sys.executable)
    assert str(site) in run(*installed, "-c", "import ecgen; print(ecgen.__file__)", cwd=tmp_path)
    run(*installed, site / "bin" / "ecgen", "build", "secp160r1", "--target", "cortex-m4", cwd=tmp_path)
    folder = tmp_path / "out" / "secp160r1" / "cortex-m4"
    assert (folder / "manifest.json").read_text() == (build("secp160r1", "cortex-m4") / "manifest.json").read_text()
    assert "0 failed" in run(*installed, site / "bin" / "ecgen", "test", folder, "--only", "field")
    run(*installed, site / "bin" / "ecgen", "verify", folder, "--only", "fe_add", "--only", "fe_from_bytes")

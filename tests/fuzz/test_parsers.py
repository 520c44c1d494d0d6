"""libFuzzer on the readers of messages, certificates, records, keys and DER. `make fuzz` runs these."""

from pathlib import Path

import pytest

from support import build, run

RUNS = 200_000


@pytest.mark.slow
@pytest.mark.parametrize(("curve", "profile"), [("p256", "noise"), ("k163", "compact")])
def test_no_input_breaks_a_parser(curve, profile, tmp_path):
    folder = build(curve, "x86-64", prefix="e", handshake=profile)
    library = (path for path in folder.glob("*.[cS]") if path.name != "e_handshake.c")  # parsers.c includes that
    sources = [Path(__file__).with_name("parsers.c"), *library]
    flags = ("-O2", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all")
    run("clang", *flags, f"-I{folder}", *sources, "-o", tmp_path / "fuzzer")
    said = run("setarch", "-R", tmp_path / "fuzzer", f"-runs={RUNS}", "-seed=1", "-max_len=300", cwd=tmp_path)
    assert f"Done {RUNS} runs" in said

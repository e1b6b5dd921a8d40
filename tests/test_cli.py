"""The command as its users meet it."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from curvesmith.cli import main
from curvesmith.dsl import load_kernel
from curvesmith.generator import generate
from curvesmith.output import stale_files
from curvesmith.verify import gate

ROOT = Path(__file__).parents[1]
FILES = ["f.c", "f.h", "f.json", "f_asm.S"]


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "my field.curve"
    path.write_text("field f { polynomial = x^17 + x^3 + 1 }\n")
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(capsys):
    def command(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return command


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_gen_writes_four_files_and_an_honest_manifest(run, out):
    assert run("gen", "K-163", "--target", "ATmega128", "--set=api=field,point", "-o", out)[0] == 0
    assert list(contents(out)) == ["k163.c", "k163.h", "k163.json", "k163_asm.S"]
    manifest = json.loads((out / "k163.json").read_text())
    statuses = {name: entry["status"] for name, entry in manifest["functions"].items()}
    assert manifest["format"] == 1
    assert manifest["spec"]["kernel"]["scalar"] == "tnaf(window = 5)"
    assert set(statuses.values()) == {"proved"}
    assert {"k163_fe_mul", "k163_fe_inv", "k163_tau_recode"} < set(statuses)


def test_gen_needs_no_compiler_and_gives_the_same_bytes(spec, tmp_path):
    for seed in ("1", "2"):
        cache = str(tmp_path / f"cache{seed}")
        environment = {"PATH": "", "PYTHONHASHSEED": seed, "CURVESMITH_CACHE": cache}
        command = ["gen", spec, "--target", "atmega328p", "-o", tmp_path / seed]
        subprocess.run([sys.executable, "-m", "curvesmith", *command], env=environment, check=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_kernels_share_a_folder_and_are_verified_together(run, spec, out):
    out.mkdir()
    (out / "notes.json").write_text("{")
    assert run("gen", spec, "-o", out)[0] == 0
    assert run("gen", spec, "-o", out, "--prefix", "Avr", "--target", "atmega128")[0] == 0
    code, text = run("verify", out)
    assert code == 0
    assert "f_fe_mul" in text
    assert "Avr_fe_mul" in text
    assert (out / "notes.json").read_text() == "{"


def test_gen_replaces_its_own_files_and_no_others(run, spec, out):
    assert run("gen", spec, "-o", out)[0] == 0
    assert run("gen", spec, "-o", out, "--set", "word=8")[0] == 0
    (out / "f.c").write_text("int mine;\n")
    before = contents(out)
    code, text = run("gen", spec, "-o", out)
    assert (code, contents(out)) == (1, before)
    assert "f.c is in the way" in text


def test_gen_check(run, spec, out):
    assert (run("gen", spec, "-o", out, "--check")[0], out.exists()) == (5, False)
    run("gen", spec, "-o", out)
    assert run("gen", spec, "-o", out, "--check") == (0, "")
    assert run("gen", spec, "-o", out, "--check", "--set", "word=16")[0] == 5


def test_a_wrong_spec_exits_1_with_its_place(run, spec, out):
    spec.write_text("field f {\n  polynomial = x^163 + x^7 + x^6 + 1\n}\n")
    for command in (("gen", spec, "-o", out), ("check", spec), ("bench", spec)):
        code, text = run(*command)
        assert code == 1
        assert f"{spec}:2:16" in text
    assert not out.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("gen", "k163"),
        ("frobnicate",),
        ("gen", "k163", "-o", "out", "--set", "word"),
        ("gen", "k163", "-o", "out", "--no-verify"),
        *(("gen", "k163", "-o", "out", "--prefix", p) for p in ("", "a b", "../x", "1x", "string")),
    ],
)
def test_a_wrong_command_line_exits_2(run, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(*arguments)[0] == 2
    assert not list(tmp_path.iterdir())


def test_check_says_what_is_weak_and_finds_conflicts(run, spec):
    code, text = run("check", "k163")
    assert code == 0
    assert "curve k163 is valid" in text
    assert "800-186" in text
    spec.write_text("use k163\nkernel k {\n  curve = k163\n  mul = comb(window = 4)\n}\n")
    code, text = run("check", spec)
    assert code == 1
    assert "timing = variable" in text


def test_check_refuses_an_empty_spec_and_takes_one_of_targets_alone(run, spec):
    spec.write_text("# nothing yet\n")
    code, text = run("check", spec)
    assert code == 1
    assert "no kernel, curve or field" in text
    spec.write_text("target mote : atmega128 { extensions = gfmul }\n")
    assert run("check", spec) == (0, "target mote is valid\n")


def test_list(run):
    code, text = run("list")
    assert code == 0
    assert all(word in text for word in ("sect571r1", "atmega328p", "itoh_tsujii"))


def test_bench_json(run, spec):
    code, text = run("bench", spec, "--target", "atmega128", "--json")
    if code == 6 and not os.environ.get("CI"):
        pytest.skip(text)
    figures = json.loads(text)
    assert list(figures) == ["format", "target", "method", "flash", "ram", "cycles"]
    assert figures["method"] == "simulator"
    assert figures["cycles"]["fe_mul"]["min"] == figures["cycles"]["fe_mul"]["max"] > 0


def test_bench_names_a_missing_package(run, spec, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code, text = run("bench", spec, "--target", "atmega128")
    assert code == 6
    assert "gcc-avr" in text


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: (out / "f.json").unlink(), "cannot read"),
        (lambda out: (out / "f_asm.S").unlink(), "cannot read"),
        (lambda out: (out / "f.json").write_text("{\n  nonsense"), "f.json:2:3"),
        (lambda out: (out / "f.json").write_text("[]"), "not the manifest"),
        (lambda out: (out / "f.json").write_text('{"format": 99}'), "upgrade"),
        (lambda out: [(out / name).unlink() for name in FILES], "no output of curvesmith"),
    ],
)
def test_verify_of_a_damaged_folder_exits_1(run, spec, out, damage, message):
    run("gen", spec, "-o", out)
    damage(out)
    code, text = run("verify", out)
    assert code == 1
    assert message in text


def test_verify_misses_no_function_that_the_manifest_lists(run, spec, out):
    run("gen", spec, "-o", out)
    manifest = json.loads((out / "f.json").read_text())
    manifest["functions"]["f_ladder_step"] = {}
    (out / "f.json").write_text(json.dumps(manifest))
    code, text = run("verify", out)
    assert (code, "f_ladder_step" in text) == (4, True)


def test_the_cache_saves_proofs_and_cannot_harm(run, spec, out, tmp_path, monkeypatch):
    cache, calls, prove = tmp_path / "cache", [], gate.outcomes
    monkeypatch.setenv("CURVESMITH_CACHE", str(cache))
    monkeypatch.setattr(gate, "outcomes", lambda *a: calls.append(a) or prove(*a))
    run("gen", spec, "-o", out)
    written = contents(out)
    assert (run("gen", spec, "-o", tmp_path / "elsewhere")[0], len(calls)) == (0, 1)
    assert (run("verify", out)[0], len(calls)) == (0, 2)
    for entry in cache.iterdir():
        entry.write_text(entry.read_text().replace("proved", "tested"))
    assert (run("gen", spec, "-o", out)[0], len(calls)) == (0, 3)
    monkeypatch.setenv("CURVESMITH_CACHE", str(spec))
    assert (run("gen", spec, "-o", out)[0], len(calls)) == (0, 4)
    assert contents(out) == written


def test_progress_shows_on_a_terminal(spec, out):
    terminal, stderr = pty.openpty()
    command = [sys.executable, "-m", "curvesmith"]
    done = subprocess.run([*command, "gen", spec, "-o", out], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    process = subprocess.Popen(
        [*command, "verify", out], stderr=stderr, env={**os.environ, "TERM": "xterm"}
    )
    os.close(stderr)
    shown = b""
    with pytest.raises(OSError, match="Input/output"):
        while True:
            shown += os.read(terminal, 4096)
    os.close(terminal)
    assert process.wait() == 0
    assert b"proving f_fe_" in shown


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux's /proc")
def test_a_killed_gen_leaves_no_folder_and_no_worker(out, tmp_path):
    command = [sys.executable, "-m", "curvesmith", "gen", "b283", "-o", out]
    environment = {**os.environ, "CURVESMITH_CACHE": str(tmp_path / "cache")}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while process.poll() is None and not children.read_text():
        time.sleep(0.01)
    process.kill()
    # The pipe closes only once every worker has gone.
    assert process.communicate(timeout=300)[1] == b""
    assert (process.returncode, out.exists()) == (-signal.SIGKILL, False)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("generated/*/*.json")), ids=lambda p: p.parent.name
)
def test_the_checked_in_sources_are_current(path):
    prefix, _, target = path.parent.name.partition("-")
    files = generate(load_kernel(prefix, target=target), prefix).files
    assert not stale_files(path.parent, files), "run `make generated`"


@pytest.mark.full
def test_the_checked_in_examples_are_current():
    script = ROOT / "scripts" / "regenerate.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, f"{done.stderr}\nrun `make generated`"

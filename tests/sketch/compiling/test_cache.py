"""When a kernel is compiled, and where its machine code is kept."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from samples import INVENTED

import storyfold
from storyfold.sketch.arrays.hash_sets import distinct
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.source import source_digest

NOTICE = "Compiling for this machine"
PART = """
from storyfold.sketch.compiling.source import kernel_part

STEP = 1

@kernel_part
def following(number: int) -> int:
    return number + STEP
"""
KERNELS = """
from part import following
from storyfold.sketch.compiling import kernel as running
from storyfold.sketch.compiling.kernel import kernel

@kernel
def twice_following(number: int) -> int:
    return 2 * following(number)

@kernel
def negative(number: int) -> int:
    return -number

running._allowance.is_spent = True
running._SMALL_CALL = -1  # so that every call waits
"""


@pytest.fixture
def run(tmp_path):
    """Runs a script in a new process, with an empty cache and two modules of its own."""
    (tmp_path / "part.py").write_text(PART)
    (tmp_path / "kernels.py").write_text(KERNELS)

    def ran(script="import kernels; print(kernels.twice_following(10))", **variables):
        own = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONDONTWRITEBYTECODE": 1, **variables}
        result = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in own.items()},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
        return result

    return ran


def test_a_kernel_is_compiled_once_and_that_is_said(run):
    first, second = run(), run()
    assert first.stdout == second.stdout == "22\n"
    assert first.stderr.count(NOTICE) == 1
    assert second.stderr == ""


@pytest.mark.parametrize(
    ("old", "new", "answer"), [("STEP = 1", "STEP = 5", 30), ("number +", "number -", 18)]
)
def test_an_edit_in_another_file_is_never_missed(run, tmp_path, old, new, answer):
    run()
    part = tmp_path / "part.py"
    before = part.stat()
    part.write_text(PART.replace(old, new))
    os.utime(part, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run().stdout == f"{answer}\n"


def test_a_part_may_move_to_another_module(run, tmp_path):
    run()
    (tmp_path / "part.py").rename(tmp_path / "moved.py")
    (tmp_path / "kernels.py").write_text(KERNELS.replace("from part", "from moved"))
    assert run().stdout == "22\n"


def test_the_folder_may_be_deleted_under_a_running_program(run, tmp_path):
    script = """
        import shutil, kernels
        from storyfold.sketch.compiling.cache import kernel_cache

        kernel_cache.fill(kernels.running.imported_kernels())
        shutil.rmtree("cache")
        print(kernels.negative(3))
    """
    assert run(script).stdout == "-3\n"
    assert list(tmp_path.glob("cache/storyfold/negative-*"))


def test_under_a_lock_no_call_waits(run, tmp_path):
    script = """
        import kernels

        with kernels.running.never_waiting():
            print(kernels.negative(3))
    """
    assert run(script).stdout == "-3\n"
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("call", ["minhash(texts[:20], num_perm=4096)", "simhash(texts)"])
def test_few_values_that_are_much_work_run_compiled_if_they_can(run, call):
    script = f"""
        import sys, storyfold

        texts = [f"short text {{number}}" for number in range(500)]
        storyfold.{call}
        print("numba" in sys.modules)
    """
    assert run(script, NUMBA_CACHE_DIR=os.environ["NUMBA_CACHE_DIR"]).stdout == "True\n"


def test_ctrl_c_reaches_a_thread_that_waits_for_the_compiler(run):
    script = """
        import os, signal, time, kernels
        from concurrent.futures import ThreadPoolExecutor
        from storyfold.sketch.compiling import workers

        signal.signal(signal.SIGINT, signal.default_int_handler)
        started = workers._started

        def interrupted(folder):
            worker = started(folder)
            worker.send_signal(signal.SIGINT)
            return worker

        workers._started = interrupted
        print(repr(ThreadPoolExecutor().submit(kernels.negative, 3).exception()))
    """
    assert run(script).stdout == "KeyboardInterrupt()\n"


def test_a_kernel_may_name_no_global_that_could_change_unseen():
    def reads_a_path() -> int:
        return len(INVENTED)

    with pytest.raises(TypeError, match="cannot use INVENTED"):
        source_digest(reads_a_path)


def test_a_damaged_file_is_made_again(run, tmp_path):
    run()
    (file,) = tmp_path.glob("cache/storyfold/twice_following-*")
    file.write_bytes(file.read_bytes()[:-100])
    assert run().stdout == "22\n"
    assert run().stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="others have no XDG_CACHE_HOME")
def test_without_the_variable_code_goes_to_the_users_cache_folder(run, tmp_path):
    run(NUMBA_CACHE_DIR="", XDG_CACHE_HOME=tmp_path / "home")
    assert list(tmp_path.glob("home/storyfold/twice_following-*.kernel"))


def test_a_folder_that_cannot_be_written_is_named_and_the_work_is_done(run, tmp_path):
    ran = run(NUMBA_CACHE_DIR=tmp_path / "part.py" / "cache")
    assert ran.stdout == "22\n"
    assert "part.py/cache/storyfold: it lacks compiled code" in ran.stderr
    assert "Set NUMBA_CACHE_DIR" in ran.stderr


def test_with_nowhere_to_write_no_worker_is_started_in_vain(run, tmp_path):
    script = """
        import tempfile, kernels
        from storyfold.sketch.compiling.cache import kernel_cache

        tempfile.tempdir = "part.py"
        print(kernels.negative(3), kernel_cache._workers)
    """
    assert run(script, NUMBA_CACHE_DIR=tmp_path / "part.py" / "cache").stdout == "-3 []\n"


def test_a_host_that_is_no_python_compiles_in_its_own_process(run):
    script = "import sys, kernels; sys.executable = '/bin/uwsgi'; print(kernels.negative(3))"
    assert run(script).stdout == "-3\n"
    assert run(script).stderr == ""


def test_threads_that_ask_together_share_the_workers(run):
    script = """
        from concurrent.futures import ThreadPoolExecutor
        import kernels
        from storyfold.sketch.compiling.cache import kernel_cache

        asked = [kernels.negative, kernels.twice_following] * 4
        print(sum(ThreadPoolExecutor(8).map(lambda kernel: kernel(1), asked)))
        print(len(kernel_cache._workers))
    """
    assert run(script).stdout.split() == ["12", "1"]


def test_a_small_call_runs_as_python_while_its_kernel_is_compiled(run):
    script = """
        import time, kernels

        kernels.running._SMALL_CALL = 0
        print(kernels.negative(3), kernels.negative._code)
        kernels.running._allowance.seconds = 60  # as after many such calls
        while kernels.negative._code is None:
            time.sleep(0.05)
            assert kernels.negative(3) == -3
    """
    assert run(script).stdout == "-3 None\n"


def test_with_the_jit_turned_off_kernels_run_as_python(run, tmp_path):
    ran = run(NUMBA_DISABLE_JIT=1)
    assert (ran.stdout, ran.stderr) == ("22\n", "")
    assert not (tmp_path / "cache").exists()


def test_a_small_file_is_grouped_without_numba(run, tmp_path):
    script = f"""
        import atexit, sys
        from storyfold.cli import main

        atexit.register(lambda: print("numba" in sys.modules))
        main(["group", {str(INVENTED)!r}, "-o", "out.csv", "-o", "out.html"])
    """
    ran = run(script)
    assert ran.stdout.endswith("False\n")
    assert NOTICE not in ran.stderr
    assert not (tmp_path / "cache").exists()


def test_a_large_job_spends_no_time_as_python_first(run):
    script = """
        import storyfold
        from storyfold.sketch.compiling import kernel

        sizes = []
        as_python = kernel.Kernel._uncompiled

        def counted(self, arguments):
            sizes.append(self._parameters.work_in(arguments))
            return as_python(self, arguments)

        kernel.Kernel._uncompiled = counted
        storyfold.group([{"title": f"Story {number}"} for number in range(300)])
        print(sizes)
    """
    assert run(script, NUMBA_CACHE_DIR=os.environ["NUMBA_CACHE_DIR"]).stdout == "[]\n"


def test_the_compile_command_leaves_no_kernel_out(run):
    script = """
        import atexit
        from storyfold.cli import main
        from storyfold.sketch.compiling.kernel import imported_kernels

        atexit.register(lambda: print(len(imported_kernels())))
        main(["compile"])
    """
    ran = run(script, NUMBA_CACHE_DIR=os.environ["NUMBA_CACHE_DIR"])  # filled before all tests
    sources = Path(storyfold.__file__).parent.rglob("*.py")
    assert int(ran.stdout) == sum(path.read_text("utf-8").count("\n@kernel\n") for path in sources)
    assert "already compiled" in ran.stderr


def test_the_compile_command_fails_if_it_can_keep_nothing():
    environment = os.environ | {"NUMBA_CACHE_DIR": str(INVENTED / "cache")}
    command = [sys.executable, "-m", "storyfold", "compile"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "cannot be kept there" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_machine_code_is_given_no_array_that_it_would_misread():
    every_other = np.array([7, 0, 7, 0, 9, 0], np.uint64)[::2]
    assert distinct(Ragged(every_other, np.array([0, 3]))).values.tolist() == [7, 9]
    with pytest.raises(TypeError, match="int32"):
        distinct(Ragged(every_other, np.array([0, 3], np.int32)))

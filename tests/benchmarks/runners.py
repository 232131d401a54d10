"""Starts Tessera and each peer in a process of its own, and reads its figures."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LAUNCHER = str(ROOT / "tessera")
CLIENT = {"PYTHONPATH": str(ROOT / "python"), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}

# Some machines pin OpenBLAS to an old kernel, which would slow either side for no fault of its own.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def output_of(*command: str, extra: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    environment = ENVIRONMENT | (extra or {})
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done


def tessera(*arguments: str) -> dict[str, Any]:
    return dict(json.loads(output_of(LAUNCHER, *arguments, "--device", "cpu", "--json").stdout))


def peak_bytes(*arguments: str) -> int:
    command = [LAUNCHER, *arguments, "--device", "cpu"]
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def java_figures(main_class: str, *arguments: str) -> dict[str, float]:
    # MLlib keeps its blocks on the heap, and the simulation its whole graph.
    extra = ONE_BLAS_THREAD | {"TESSERA_JAVA_OPTS": "-Xmx8g"}
    done = output_of(LAUNCHER, "run", f"dev.tessera.bench.{main_class}", *arguments, extra=extra)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def numpy_gflops(operation: str, order: int, precision: str) -> float:
    script = str(HERE / "numpy_peer.py")
    return float(output_of(sys.executable, script, operation, str(order), precision).stdout)


def starpu_example(name: str, *arguments: str, scheduler: str) -> str:
    found = next(Path("/usr/lib").glob(f"*/starpu/examples/{name}"), None)
    if found is None:
        sys.exit("StarPU's examples are missing. On Debian: apt-get install starpu-examples")
    done = output_of(str(found), *arguments, extra=ONE_BLAS_THREAD | {"STARPU_SCHED": scheduler})
    return done.stdout + done.stderr


def starpu_task_micros(tasks: int, handles: int) -> float:
    """With whichever of its two cheapest schedulers does better."""
    arguments = ("-i", str(tasks), "-b", str(handles))
    outputs = (starpu_example("tasks_overhead", *arguments, scheduler=s) for s in ("lws", "eager"))
    return min(float(re.findall(r"Per task: ([\d.]+)", text)[0]) for text in outputs)


def starpu_cholesky_gflops(order: int) -> float:
    """With the best of several tile counts."""
    outputs = (
        starpu_example("cholesky_implicit", "-size", str(order), "-nblocks", count, scheduler="dmdas")
        for count in ("6", "8", "12", "16")
    )
    return max(float(re.findall(rf"{order}\s+\S+\s+([\d.]+)", text)[0]) for text in outputs)

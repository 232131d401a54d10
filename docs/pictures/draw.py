"""Makes the manual's pictures again. Needs Graphviz, Chromium, Matplotlib and PySpark."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
COLOURS = {"potrf": "#e69f00", "trsm": "#56b4e9", "syrk": "#4cbf9f", "gemm": "#d9a0c1"}


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def graph(name: str, lines: list[str]) -> None:
    style = 'node [shape=box, style="rounded,filled", fillcolor="#f3f6f9", fontname=Helvetica, fontsize=12]'
    run(
        "dot",
        "-Tsvg",
        "-o",
        HERE / name,
        stdin=run("tred", stdin="digraph {" + "\n".join([style, *lines]) + "}"),
    )


def modules() -> None:
    folders = {pom.parent.name: pom.read_text() for pom in sorted(ROOT.glob("*/pom.xml"))}
    product = [name for name in folders if name not in ("tests", "examples")]
    uses = [
        (user, used)
        for user in product
        for used in product
        if user != used and f"<artifactId>{used}<" in folders[user]
    ]
    graph("modules.svg", [f'"{user}" -> "{used}"' for user, used in [("python", "cli"), *uses]])


def cholesky() -> None:
    """Each task waits for the last writer of each tile that it touches; it writes the first."""
    lines, writers = ["rankdir=LR; ranksep=0.25; nodesep=0.15"], dict[tuple[int, int], str]()

    def submit(codelet: str, *tiles: tuple[int, int]) -> None:
        task = f"t{len(lines)}"
        lines.append(
            f'{task} [label="{codelet}\\n{tiles[0][0]},{tiles[0][1]}", fillcolor="{COLOURS[codelet]}"]'
        )
        lines.extend(f"{writers[tile]} -> {task}" for tile in tiles if tile in writers)
        writers[tiles[0]] = task

    for k in range(4):
        submit("potrf", (k, k))
        for i in range(k + 1, 4):
            submit("trsm", (i, k), (k, k))
            submit("syrk", (i, i), (i, k))
            for j in range(k + 1, i):
                submit("gemm", (i, j), (i, k), (j, k))
    graph("graph.svg", lines)


def trace(folder: Path) -> None:
    file = folder / "trace.json"
    run(ROOT / "tessera", "cholesky", "--size=6144", "--tile=768", "--master=local[2]", "--trace", file)
    tasks = [event for event in json.loads(file.read_text())["traceEvents"] if event["name"] in COLOURS]
    start, lanes = min(task["ts"] for task in tasks), sorted({task["tid"] for task in tasks})
    figure, axes = plt.subplots(figsize=(9, 1.7), layout="constrained")
    for name, colour in COLOURS.items():
        own = [task for task in tasks if task["name"] == name]
        cores = [f"core {lanes.index(task['tid'])}" for task in own]
        lefts = [(task["ts"] - start) / 1e6 for task in own]
        axes.barh(
            cores,
            [task["dur"] / 1e6 for task in own],
            left=lefts,
            color=colour,
            edgecolor="white",
            label=name,
        )
    axes.set_xlabel("seconds")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(HERE / "trace.png", dpi=90)


def screenshot(url: str, name: str, height: int) -> None:
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    quiet = [
        "--headless",
        "--disable-background-networking",
        "--disable-component-update",
        "--hide-scrollbars",
    ]
    run("chromium", *sandbox, *quiet, f"--window-size=1200,{height}", f"--screenshot={HERE / name}", url)


def advice(folder: Path) -> None:
    page = folder / "advice.html"
    run(
        ROOT / "tessera",
        "advise",
        "cholesky",
        "--size=100000",
        "--precision=fp32",
        "--deadline=60",
        "--html",
        page,
    )
    screenshot(page.as_uri(), "advice.png", 900)


def readme_and_tab() -> None:
    sys.path.insert(0, str(ROOT / "python"))
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    builder = SparkSession.builder.master("local[2]").appName("a fit").config("spark.tessera.device", "cpu")
    builder.config("spark.driver.extraClassPath", str(ROOT / "cli/target/tessera.jar"))
    spark = builder.config("spark.plugins", "dev.tessera.TesseraPlugin").getOrCreate()
    figure, (given, fitted) = plt.subplots(1, 2, figsize=(7, 2.8), layout="constrained", sharey=True)
    names: dict[str, Any] = {"spark": spark}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0], names)
    data = names["data"].toPandas()
    given.scatter(data.x, data.y, c=data.z, s=9)
    given.set(title="the DataFrame", xlim=(0, 1), ylim=(0, 1))
    fitted.set_title("the fitted mean")
    figure.savefig(HERE / "readme.png", dpi=90)
    screenshot(f"{spark.sparkContext.uiWebUrl}/tessera/?instanceType=c5.xlarge", "tab.png", 900)
    spark.stop()


def main() -> None:
    modules()
    cholesky()
    with tempfile.TemporaryDirectory() as folder:
        trace(Path(folder))
        advice(Path(folder))
    readme_and_tab()


if __name__ == "__main__":
    main()

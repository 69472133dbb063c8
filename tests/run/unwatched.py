"""`python -m tests.run.unwatched ARGUMENTS` is `lab ARGUMENTS` on a scripted model that a test can hold up.

From its 90th request on it waits until the file `go` exists, and says so with the file `held`. With `api` for the
arguments it calls the Python API instead. While the file `aborts` holds a count above 0, llama.cpp aborts there.
"""

import ctypes
import os
import sys
import time
from pathlib import Path

import lab
from lab.cli import main
from lab.run import engines, night, patience
from lab.terminal import progress
from tests.scripted import ScriptedEngine, good_reviewer


class Held(ScriptedEngine):
    def generate(self, block, on_progress):
        if len(self.requests) >= 90 and Path("aborts").exists() and (left := int(Path("aborts").read_text())):
            from lab.engine.local.native.library import ggml

            while 40 * len(list(Path().glob("runs/*/blocks/*.gz"))) < len(self.requests):
                time.sleep(0.02)  # the block before is still being stored
            Path("aborts").write_text(str(left - 1))
            ggml("ggml_abort", None, ctypes.c_char_p, ctypes.c_int, ctypes.c_char_p)(b"ggml-cuda.cu", 1, b"CUDA error")
        while len(self.requests) >= 90 and not Path("go").exists():
            Path("held").touch()
            on_progress(1, 0)
            time.sleep(0.02)
        return super().generate(block, on_progress)


if __name__ == "__main__":
    engine, execve = Held(good_reviewer), os.execve
    if Path("aborts").exists():
        engine.identity = engine.identity.model_copy(update={"engine": "llama.cpp"})
    engines.open_engine = lambda *_: engine
    patience.sleep = lambda _: None
    os.execve = lambda python, words, env: execve(python, [*words[:3], __spec__.name, *words[4:]], env)
    engines.outlook_for = lambda *_: None
    night._FIRST_REPORT_SECONDS = 0
    progress._FIRST_LINE_SECONDS = progress._LONGEST_SILENCE_SECONDS = 0
    if sys.argv[1:] == ["api"]:
        lab.run_study(verbose=True)
    else:
        main(prog_name="lab")

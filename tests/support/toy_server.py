"""A server for `serve` to start: toy_server.py PORT WEIGHTS [HOW]. It replies with the text in its weights."""

import os
import subprocess
import sys
from pathlib import Path

from faulty_server import Answer, FaultyServer, completion, failure

port, weights, *how = sys.argv[1:]
print("loading", weights, os.environ.get("TOY_API_KEY"))
if "fails" in how:
    sys.exit("no such architecture")
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
with Path(os.environ["TOY_STARTS"]).open("a") as starts:
    print(weights, os.getpid(), child.pid, file=starts)


def script(request):
    if "dies" in how and request.number == 3:
        print("out of memory", flush=True)
        os._exit(3)
    return completion(Path(weights).read_text())


server = FaultyServer(int(port))
server.script, server.pages = script, {"/health": failure(503) if "hangs" in how else Answer({})}
server.serve_forever()

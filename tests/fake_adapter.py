"""An adapter for `cfg.dominators` on small graphs, which misbehaves as its arguments say.

fake_adapter.py DECLARATION_AS_JSON [TRIGGER:MISDEED]...
"""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time

ASKED = itertools.count()
HOSTILE = "</pre><script>document.title='run'</script> ]]> \x1b[31m\x00 [red] ``` @you $(x) \u202e"


def reachable(graph, without=None):
    seen, pending = set(), [0]
    while pending:
        if (block := pending.pop()) != without and block not in seen:
            seen.add(block)
            pending += graph[block]
    return seen


def dominators(graph):
    live = reachable(graph)
    below = {block: live - reachable(graph, block) - {block} for block in live}
    idom = [None] * len(graph)
    for block in sorted(live, key=lambda each: -len(below[each])):
        for other in below[block]:
            idom[other] = block
    return idom


TRIGGERS = {
    "hello": lambda graph: graph is None,
    "always": lambda graph: graph is not None,
    "self-loop": lambda graph: graph and any(block in graph[block] for block in reachable(graph)),
    "repeated-edge": lambda graph: graph and any(len(set(each)) < len(each) for each in graph),
    "dead-block": lambda graph: graph and len(reachable(graph)) < len(graph),
    "rarely": lambda graph: graph and len(graph[0]) == 3 and len(reachable(graph)) == 4,
    "in-the-end": lambda graph: next(ASKED) > 3000,
    "rarely-at-random": lambda graph: graph and len(graph) > 8 and sum(map(sum, graph)) % 97 == 13,
    "nearly-always": lambda graph: graph and len(graph) > 2,
    "at-random": lambda graph: graph and len(graph) > 4 and random.random() < 0.02,
}


def reply(request, **fields):
    print(json.dumps({"id": request["id"], **fields}), flush=True)


def forever(write):
    while True:
        write()


def orphan():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    os._exit(1)


def swell():
    kept = b"x" * (300 << 20)
    time.sleep(len(kept))


def stall_once(request, right):
    if not os.path.exists("stalled"):
        open("stalled", "w").close()
        time.sleep(600)
    reply(request, answer=right)


MISDEEDS = {
    "stall-once": stall_once,
    "slow": lambda request, right: [time.sleep(1.5), reply(request, answer=right)],
    "wrong": lambda request, right: reply(request, answer={"idom": [1, *right["idom"][1:]]}),
    "short": lambda request, right: reply(request, answer={"idom": []}),
    "error": lambda request, right: reply(request, error=HOSTILE),
    "decline": lambda request, right: reply(request, unsupported="too hard"),
    "exit": lambda request, right: sys.exit("giving up"),
    "segfault": lambda request, right: os.kill(os.getpid(), signal.SIGSEGV),
    "orphan": lambda request, right: orphan(),
    "swell": lambda request, right: swell(),
    "hang": lambda request, right: time.sleep(600),
    "echo": lambda request, right: print(json.dumps(request), flush=True),
    "garbage": lambda request, right: print("debug: hello there", flush=True),
    "mistyped": lambda request, right: reply(request, answer={"idom": "none"}),
    "flood": lambda request, right: forever(lambda: sys.stdout.write("x" * 65536)),
    "chatter": lambda request, right: forever(lambda: print("y" * 100)),
    "out-of-turn": lambda request, right: reply({"id": request["id"] + 7}, answer=right),
    "twice": lambda request, right: [reply(request, answer=right) for _ in range(2)],
    "noisy": lambda request, right: [
        print("z" * 999, file=sys.stderr),
        reply(request, answer=right),
    ],
}


def main(declared, *faults):
    declaration = {
        "protocol": 1,
        "name": "fake",
        "operations": ["cfg.dominators"],
        "limits": {"cfg.blocks": 4},
    } | json.loads(declared)
    for line in sys.stdin:
        request = json.loads(line)
        graph = request.get("case", {}).get("successors")
        right = {"idom": dominators(graph)} if graph else declaration
        for trigger, misdeed in (fault.split(":") for fault in faults):
            if TRIGGERS[trigger](graph):
                MISDEEDS[misdeed](request, right)
                break
        else:
            reply(request, answer=right)


if __name__ == "__main__":
    main(*sys.argv[1:])

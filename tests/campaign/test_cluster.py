import json
import subprocess
import sys

import pytest
from command_line import fake, wait_until

pytest.importorskip("distributed")

FAULTY = fake("self-loop:wrong", limits={"cfg.blocks": 8})


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, each in a folder of its own."""
    processes = []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command.append("--dashboard-address=127.0.0.1:0")
        folder = tmp_path_factory.mktemp("dask")
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return folder / "scheduler.json"

    try:
        announcement = dask("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        wait_until(lambda: announcement.exists() and announcement.read_text().endswith("}"))
        address = json.loads(announcement.read_text())["address"]
        for _ in range(2):
            dask("worker", address, "--nthreads=1", "--no-nanny")
        yield address, *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def cases_reported(cli):
    return cli.report()["cases"] if (cli.out / "report.json").exists() else 0


def test_a_campaign_outlives_a_worker_and_resumes_after_its_scheduler(cli, cluster):
    address, scheduler, worker, _ = cluster
    command = ("fuzz", FAULTY, "--suite=cfg", "--seed=1")
    running = cli.start(*command, "--for=10m", "--scheduler", address)
    wait_until(lambda: cases_reported(cli))
    worker.kill()
    for _ in range(2):
        before = cases_reported(cli)
        wait_until(lambda before=before: cases_reported(cli) > before)
    wait_until(lambda: any(each["shrunk"] for each in cli.report()["findings"]))
    scheduler.kill()
    assert "lost the scheduler" in cli.finish(running, status=3)
    (finding,) = cli.report()["findings"]
    assert finding["shrunk"]
    cli(*command, "--for=1s", "--jobs=1", status=1)
    assert [each["path"] for each in cli.report()["findings"]] == [finding["path"]]

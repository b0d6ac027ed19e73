"""Grids on a real Dask scheduler with two worker processes, on loopback."""

import os
import signal
import socket
import threading

import distributed
import pytest
from samples import stored, wait_until

from dglsize import InputError, train
from dglsize.studies import cluster as on_dask
from dglsize.studies import grid, store

pytestmark = [pytest.mark.filterwarnings("ignore:MUTAG"), pytest.mark.xdist_group("cluster")]
GRID = {"backbone": ["gcn", "gat"], "strategy": ["none", "sia"], "seeds": 2, "epochs": 3}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its workers have a home of their own, as they would on other machines."""
    elsewhere = tmp_path_factory.mktemp("workers")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, env={"DGLSIZE_HOME": str(elsewhere)}, **options) as c,
        distributed.Client(c, set_as_default=False) as client,
    ):
        yield client
    assert not list(elsewhere.iterdir())


def busy(client):
    counts = client.run(lambda dask_worker: dask_worker.state.executing_count, on_error="ignore")
    return [address for address, count in counts.items() if count]


@pytest.mark.parametrize("given_as", ["address", "client"])
def test_the_records_are_those_of_a_local_grid(
    given_as, client, mutag, home, tmp_path, monkeypatch
):
    train(mutag, **GRID, scheduler=client.scheduler.address if given_as == "address" else client)
    monkeypatch.setenv("DGLSIZE_HOME", str(tmp_path / "local"))
    train(mutag, **GRID, jobs=1)
    assert len(stored(home)) == 8
    assert stored(home) == stored(tmp_path / "local")
    assert client.status == "running"


def test_an_interrupt_stops_the_workers_too(client, mutag, monkeypatch):
    def interrupted(*args, **options):
        wait_until(lambda: busy(client))
        raise KeyboardInterrupt

    monkeypatch.setattr(grid, "wait", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(mutag, seeds=1, epochs=10**8, patience=10**8, scheduler=client)
    wait_until(lambda: not busy(client))


def test_a_worker_with_other_code_is_refused(client, mutag, monkeypatch):
    monkeypatch.setattr(store, "method_checksum", lambda: "other code")
    with pytest.raises(InputError, match="same version"):
        train(mutag, seeds=1, epochs=1, scheduler=client)


def test_the_workers_say_that_they_lack_a_device(client, mutag):
    with pytest.raises(InputError, match=r"seed 0.*cuda:99 is not available"):
        train(mutag, seeds=1, epochs=1, device="cuda:99", scheduler=client)


def test_a_grid_outlives_kill_9_of_a_worker(client, mutag, home):
    processes, killed = client.run(os.getpid), []

    def kill_a_busy_one():
        killed.append(processes[wait_until(lambda: busy(client))[0]])
        os.kill(killed[0], signal.SIGKILL)

    (killer := threading.Thread(target=kill_a_busy_one)).start()
    runs = train(mutag, **GRID | {"epochs": 30}, scheduler=client)
    killer.join()
    assert (len(killed), len(stored(home)), set(runs["epochs"])) == (1, 8, {30})


def test_a_scheduler_that_is_not_there_is_named(mutag, monkeypatch):
    monkeypatch.setattr(on_dask, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach the Dask scheduler"):
            train(mutag, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")

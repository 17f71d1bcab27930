"""A real Redis Cluster of three nodes."""

from contextlib import ExitStack
from string import ascii_lowercase

import pytest

from autocomplete_app import sync
from autocomplete_app.models import Title
from tests.faults.scene import Visitors, ask, await_whole, stock
from tests.index.oracle import run_oracle
from tests.servers import Redis, free_port, until
from tests.site import COUNT_ALL, Site

SLOTS = [(0, 5460), (5461, 10922), (10923, 16383)]


@pytest.fixture(scope="module")
def nodes():
    options = ["cluster-enabled yes", "cluster-node-timeout 2000"]
    options += ["cluster-require-full-coverage no"]
    with ExitStack() as stack:
        buses = [free_port() for _ in SLOTS]
        nodes = [stack.enter_context(Redis(*options, f"cluster-port {bus}")) for bus in buses]
        for epoch, (node, slots) in enumerate(zip(nodes, SLOTS, strict=True), 1):
            node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", epoch)
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        for node in nodes[1:]:
            node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
        for node in nodes:
            until(lambda node=node: is_whole(node))
        yield nodes


def is_whole(node):
    info = node.client.execute_command("CLUSTER", "INFO")
    return b"cluster_state:ok" in info and b"cluster_slots_ok:16384" in info


def ways_on(node, generation):
    keys = node.client.scan_iter(f"*:{generation}:*:prefixes")
    return sum(node.client.zcard(key) for key in keys)


@pytest.fixture(scope="module")
def site(nodes):
    variables = {"REDIS_URL": nodes[0].url, "REDIS_CLUSTER": "true", "AUTOCOMPLETE_PARTITIONS": "3"}
    with Site(**variables, **COUNT_ALL) as site:
        stock(site)
        site.run("sync.rebuild()")
        yield site


@pytest.fixture
def clustered(nodes, app, settings):
    """This process's app, on the cluster."""
    factory = "autocomplete_app.index.cluster.ClusterConnectionFactory"
    cache = {"LOCATION": nodes[0].url, "OPTIONS": {"CONNECTION_FACTORY": factory}}
    settings.CACHES = {**settings.CACHES, "autocomplete": settings.CACHES["autocomplete"] | cache}
    settings.AUTOCOMPLETE_PARTITIONS = 3


def test_the_index_equals_the_oracle_on_a_cluster(nodes, clustered, tiny_lists):
    run_oracle(examples=3, steps=12)
    assert all(ways_on(node, sync.status().generation) for node in nodes)


def test_nodes_share_alike_though_every_title_begins_early_in_the_alphabet(nodes, clustered):
    Title.objects.bulk_create(Title(title=a + b) for a in "abcdef" for b in ascii_lowercase)
    sync.rebuild()
    ways = [ways_on(node, sync.status().generation) for node in nodes]
    assert min(ways) > 0.8 * max(ways)


@pytest.mark.parametrize(("number", "fault", "cure"), [(0, "kill", "start"), (2, "freeze", "thaw")])
def test_losing_a_node_under_load_costs_no_list_and_no_click(nodes, site, number, fault, cure):
    await_whole(site)
    with Visitors(site) as visitors:
        getattr(nodes[number], fault)()
        try:
            site.await_health("degraded")
            site.run(f"Title.objects.create(title='During the {fault}')")
            visitors.go_on(30)
        finally:
            getattr(nodes[number], cure)()
        site.everywhere(lambda: ask(site, fault) == [f"During the {fault}"])
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)


def test_one_reindex_changes_the_number_of_partitions_without_downtime(nodes, site):
    await_whole(site)
    old = site.run("sync.status().generation")
    with Visitors(site) as visitors:
        site.manage("autocomplete_reindex", AUTOCOMPLETE_PARTITIONS="6")
        until(lambda: not any(ways_on(node, old) for node in nodes))
    visitors.assert_every_list_was_right()
    visitors.assert_each_click_counted_once()
    await_whole(site)
    assert site.run("sync.status().partitions") == 6

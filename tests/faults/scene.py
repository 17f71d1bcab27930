"""A small catalogue, and visitors who keep using it while something breaks."""

import threading
import time
from collections import Counter

import requests

from tests.servers import until

INT = ["Interstellar", "Interceptor", "Interstate 60"]
TEAS = [f"Tea {number:03}" for number in range(199, 194, -1)]


def stock(site):
    """Replace the site's catalogue. "Into the Heck" would lead for `int` if it were not blocked."""
    titles = {"Into the Heck": 99, "Interstellar": 9, "The Dark Knight": 5, "Clicked": 0}
    titles |= {"Interceptor": 0, "Interstate 60": 0} | {f"Tea {n:03}": n for n in range(200)}
    site.run("[BlockRule.objects.exclude(term='heck').delete(), Title.objects.all().delete()]")
    site.run("BlockRule.objects.get_or_create(term='heck')")
    site.run(
        f"len(Title.objects.bulk_create(Title(title=t, popularity=p) for t, p in {titles}.items()))"
    )
    site.everywhere(lambda: ask(site, "int") == INT)
    await_whole(site)


def await_whole(site):
    """Only an index finds a later word."""
    site.everywhere(lambda: ask(site, "knight") == ["The Dark Knight"])
    site.await_clean_index()


def ask(site, query, **parameters):
    return site.suggest(query, **parameters)


def id_of(site, title):
    return site.run(f"Title.objects.get(title={title!r}).pk")


def picks_of(site, title):
    return round(site.picks(title=title))


class Visitors:
    """Types, and clicks on "Clicked", in the background: for two minutes at the very most."""

    def __init__(self, site, click=True):
        self.site, self.done = site, threading.Event()
        self.lists, self.clicks = Counter(), Counter()
        self.title_id = id_of(site, "Clicked")
        self.picks_before = picks_of(site, "Clicked")
        jobs = [(self._type, self.lists)] + [(self._click, self.clicks)] * click
        self.threads = [threading.Thread(target=self._repeat, args=job) for job in jobs]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        self.go_on()
        return self

    def __exit__(self, *error):
        self.done.set()
        for thread in self.threads:
            thread.join()

    def go_on(self, lists=10):
        target = self.lists.total() + lists
        until(lambda: self.lists.total() >= target)

    def assert_every_list_was_right(self, *also):
        assert self.lists["right"] and set(self.lists) <= {"right", *also}, self.lists

    def assert_each_click_counted_once(self, *also):
        """A click whose connection was cut may or may not have been stored."""
        assert self.clicks[204] and set(self.clicks) <= {204, *also}, self.clicks
        counted = picks_of(self.site, "Clicked") - self.picks_before
        assert self.clicks[204] <= counted <= self.clicks[204] + self.clicks["cut"]

    def _repeat(self, job, outcomes):
        deadline = time.monotonic() + 120
        while not self.done.wait(0.02) and time.monotonic() < deadline:
            try:
                outcomes[job()] += 1
            except requests.RequestException as error:
                outcomes["refused" if "Connection refused" in str(error) else "cut"] += 1
            except AssertionError as error:
                outcomes[str(error)] += 1

    def _type(self):
        lists = ask(self.site, "int"), ask(self.site, "tea")
        return "right" if lists == (INT, TEAS) else str(lists)

    def _click(self):
        return self.site.click(self.title_id)

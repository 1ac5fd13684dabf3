"""A generated archive for all three jobs, and the random operations that a user applies to it."""

import os
import shutil
from contextlib import suppress
from datetime import timedelta

import backnumber
from archives import DAYS, build_interrupting_progress, render_page_jpeg

LAYOUT_SETTINGS = [
    {},
    {"eras": 3},
    {"method": "paper"},
    {"period": "month"},
    {"all_editions": True},
]
ALIGN_SETTINGS = [{}, {"method": "paper"}, {"days_after": 3}]
KINDS = ("scans", "newscasts", "papers", "sources")
SUBDIRECTORIES = ("a", "b")
_TOWNS = ["Kelderay", "Tarnsey", "Averholm", "Hestery"]
_EVENTS = ["warehouse fire", "ferry strike", "school flood"]
_NUMBERS = ["two", "six", "ten"]  # of one length, so that an edit can keep a file's size
_ITEM_COUNT = len(_TOWNS) * len(_EVENTS)


def get_news_day(index):
    return f"1998-03-{4 + index % 3:02}"


def build_file(kind, index, variant):
    """Return the source-relative path and the content of one generated file."""
    town, event = _TOWNS[index % 4], _EVENTS[index // 4 % 3]
    number, day, directory = _NUMBERS[variant], get_news_day(index), SUBDIRECTORIES[index % 2]
    if kind == "scans":
        scan_day = DAYS[index % len(DAYS)] + timedelta(index // len(DAYS))
        title = "Post" if index % 6 == 5 else "Herald"
        data = render_page_jpeg(scan_day, variant)
        return f"{directory}/{title}-{scan_day}.jpg", data[:999] if variant == 2 else data
    if kind == "newscasts":
        text = f"id,date,title\ns{index},{day},{town} {event} hurts {number}\n"
    elif kind == "papers":
        body = f"The {event} at {town} hurt {number} people on the quay."
        text = f"id,date,headline,body\na{index},{day},{town} {event},{body}\n"
    else:
        text = (
            f"{town} was settled by {number} farmers in the year {900 + index}. "
            f"In a later century {town} had a {event}, number {index} in the parish record.\n"
        )
    return f"{directory}/{index}.{'txt' if kind == 'sources' else 'csv'}", text.encode()


class History:
    """Applies operations to one store, and can build a fresh store from the final state."""

    def __init__(self, root, random, scheduler):
        self.root, self.random, self.scheduler = root, random, scheduler
        self.store = root / "store"
        self.sources = {kind: root / kind for kind in KINDS}
        self.corrections = []  # oldest first
        self.extra_sources = set()
        self.log = []
        self.template = root / "sections.txt"
        self.template.write_text("History: settled, century, parish\n")
        for kind in KINDS:
            for index in range(_ITEM_COUNT):
                self._write_file(self.sources[kind], kind, index, 0)

    def apply_random_operation(self):
        operations = [
            *[self.edit_and_run] * 3,
            self.run_on_subdirectory,
            self.run_through_link,
            self.move_source,
            self.move_store,
            self.change_corrections,
            self.add_or_forget_source,
        ]
        operation, kind = self.random.choice(operations), self.random.choice(KINDS)
        self.log.append(f"{operation.__name__} {kind}")
        operation(kind)

    def edit_and_run(self, kind):
        for _ in range(self.random.randint(1, 3)):
            self._edit_file(kind)
        self._run_randomly(kind, self.sources[kind])

    def run_on_subdirectory(self, kind):
        self._edit_file(kind)
        self._run_randomly(kind, self.sources[kind] / self.random.choice(SUBDIRECTORIES))

    def run_through_link(self, kind):
        link = self.root / f"link-{len(self.log)}"
        link.symlink_to(self.sources[kind] / self.random.choice(["", *SUBDIRECTORIES]))
        self._run_randomly(kind, link)

    def move_source(self, kind):
        self.run_job(kind, self.sources[kind], self.store)
        self.sources[kind] = self.sources[kind].rename(self.root / f"{kind}-{len(self.log)}")
        self._edit_file(kind)
        self._run_randomly(kind, self.sources[kind])
        self.run_job(kind, self.sources[kind], self.store)

    def move_store(self, kind):
        self.store = self.store.rename(self.root / f"store-{len(self.log)}")
        backnumber.collect_garbage(self.store, scheduler=self.scheduler)

    def change_corrections(self, kind):
        """Pass a new corrections file, pass an earlier one again, or forget an earlier one."""
        path = self.root / f"corrections-{self.random.choice('abc')}.csv"
        if path in self.corrections:
            self.corrections.remove(path)
            if self.random.random() < 0.4:
                return backnumber.forget(self.store, path, scheduler=self.scheduler)
        if not path.exists() or self.random.random() < 0.5:
            verdict = self.random.choice(["a0,confirmed", "a3,confirmed", "a0,rejected", ",yes"])
            path.write_text(f"date,story_id,article_id,verdict\n1998-03-04,s0,{verdict}\n")
        self.corrections.append(path)
        return backnumber.run_align(out=self.store, corrections=path, scheduler=self.scheduler)

    def add_or_forget_source(self, kind):
        directory = self.root / f"extra-{kind}"
        if directory in self.extra_sources:
            self.extra_sources.remove(directory)
            backnumber.forget(self.store, directory, scheduler=self.scheduler)
            shutil.rmtree(directory)
        else:
            self.extra_sources.add(directory)
            self._write_file(directory, kind, _ITEM_COUNT + 5, 0)
            self.run_job(kind, directory, self.store)

    def run_job(self, kind, location, store, **options):
        options |= {"scheduler": self.scheduler, "allow_removals": True}
        if kind == "scans":
            backnumber.run_layout(location, store, **options)
        elif kind == "sources":
            backnumber.write_overviews(_TOWNS, location, store, template=self.template, **options)
        else:
            backnumber.run_align(out=store, **{kind: location}, **options)

    def write_dossiers(self, store):
        subjects = ["warehouse", "Tarnsey"]
        backnumber.write_overviews(subjects, store, store, model="news", scheduler=self.scheduler)

    def finish(self):
        """Read every source once more, and return a fresh store of the same sources."""
        fresh_store = self.root / "store-fresh"
        for store in (self.store, fresh_store):
            for directory in sorted(self.extra_sources):
                self.run_job(directory.name.removeprefix("extra-"), directory, store)
            for kind in ("scans", "sources"):
                self.run_job(kind, self.sources[kind], store)
            self.run_job(
                "newscasts", self.sources["newscasts"], store, papers=self.sources["papers"]
            )
        # The first store must have kept these up to date by itself.
        for path in self.corrections:
            backnumber.run_align(out=fresh_store, corrections=path, scheduler=self.scheduler)
        self.write_dossiers(fresh_store)
        return fresh_store

    def _run_randomly(self, kind, location):
        """Run with random settings, a random date range and a random interruption."""
        choose, options = self.random.choice, {}
        if kind == "scans":
            options = choose(LAYOUT_SETTINGS) | choose([{}, {}, {"from_date": "1916"}])
        elif kind == "sources":
            options = {"words": choose([30, 800])}
        else:
            options = choose(ALIGN_SETTINGS) | choose([{}, {}, {"to_date": "1998-03-04"}])
        if self.random.random() < 0.4:
            options |= {"progress": build_interrupting_progress(self.random.randint(1, 10))}
        with suppress(KeyboardInterrupt):
            self.run_job(kind, location, self.store, **options)

    def _edit_file(self, kind):
        """Add, remove or rewrite a file. A rewrite may restore the mtime."""
        index, variant = self.random.randrange(_ITEM_COUNT + 2), self.random.randrange(3)
        path = self.sources[kind] / build_file(kind, index, variant)[0]
        status = path.stat() if path.exists() else None
        if status and len(list(path.parent.iterdir())) > 3 and self.random.random() < 0.3:
            path.unlink()
            return
        self._write_file(self.sources[kind], kind, index, variant)
        if status and self.random.random() < 0.5:
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _write_file(self, source, kind, index, variant):
        name, data = build_file(kind, index, variant)
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(data)

"""The Python API behind the explorer's screens. Marked text is a list of strings, of which every second is a match."""

import threading
from dataclasses import asdict, replace
from typing import Any, get_args

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import make_focus
from termweave.service.analysis.results import Filters, ranked
from termweave.service.api.base import Phrases, retry_on_rebuild
from termweave.service.api.expanding import Expanding
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import runs, saved
from termweave.service.expansion.naming import free_name, saved_name
from termweave.service.expansion.options import Among, Model, Order, Width
from termweave.service.expansion.saved import Saved
from termweave.service.expansion.spec import ExpansionSpec, Judgement
from termweave.service.review import audit, reading, triage
from termweave.service.review.found import found_occurrences, found_set
from termweave.service.search.query import Operation, either, listed, parse, write
from termweave.service.storage.settings import require_at_least, require_choice

_RECENT = 30
"""How many verdicts on documents an outline lists."""
_naming = threading.Lock()


class Desk(Expanding):
    """The methods of `Workspace` that each fill one part of a screen."""

    @retry_on_rebuild
    def hits(
        self,
        /,
        query: str,
        *,
        name: str | None = None,
        among: Among | None = None,
        top: int = 20,
        offset: int = 0,
        **filters: Any,
    ) -> dict[str, Any]:
        """Give the `total` of a `search`, how many are `distinct`, and some `rows` with marked titles and snippets.

        `among` keeps to what the last run of `name` has "found", or to what lies "beyond" its focus from Cypher.
        """
        require_at_least("top", top, 0)
        require_at_least("offset", offset, 0)
        (corpus, build), parsed = self._builds.open(), parse(query)
        occurrences, _ = ranked(corpus, build, parsed, Filters(**filters))
        if among is not None:
            occurrences = occurrences.filter(
                self._among(corpus, build, name, among)[occurrences["document"].to_numpy()]
            )
        return reading.page_of(corpus, build, occurrences, parsed, self._in_force(name), top=top, offset=offset)

    @retry_on_rebuild
    def read(self, id: str, *, query: str | None = None, name: str | None = None) -> dict[str, Any]:
        """Give a document's `title` and `text` with what `query` matches marked, its `verdict` and its `places`."""
        return reading.document(*self._builds.open(), id, parse(query) if query else None, self._in_force(name))

    @retry_on_rebuild
    def outline(
        self, /, seeds: Phrases = (), *, name: str | None = None, exclude: Phrases = (), **choices: Any
    ) -> dict[str, Any]:
        """Describe an expansion and its verdicts, without computing its queries.

        It is the one of that `name`, or else the one saved with these seeds, or else a new one, whose `name` is None.
        `searched` has the seeds and exclusions with the words that are stated to be the same.
        """
        snapshot = self._graph.snapshot()
        corpus, build = snapshot.corpus, snapshot.build
        if name is None:
            self._require_seeds(seeds)
            name = saved_name(self._folder, build, listed(seeds))
        kept = Saved("", [], [], []) if name is None else saved.load(self._folder, name)
        spec = ExpansionSpec().revised(seeds, exclude, **choices) if name is None else kept.spec()
        focus = make_focus(build, spec.seeds, spec.exclude)
        documents = [item for item in spec.judgements if item.kind == "document"]
        shown = [*(item for item in spec.judgements if item.kind == "term"), *documents[-_RECENT:]]
        disputed = {item.number for item in kept.disputes()}
        titled = reading.judged_occurrences(corpus, build, documents[-_RECENT:])
        titles = dict(titled.select("hash", "title").iter_rows())
        return {
            "name": name,
            **{key: getattr(spec, key) for key in ("seeds", "exclude", "model", "width")},
            "searched": {"seeds": focus.seeds, "exclude": focus.exclude},
            "has_focus": bool(spec.focus),
            "seed_forms": build.vocabulary.gather(focus.entries).to_list(),
            "seed_hits": build.units.hits(focus.seeded & ~focus.excluded),
            "runs": len(kept.runs),
            "accepted": sum(item.accepted for item in documents),
            "rejected": sum(not item.accepted for item in documents),
            "verdicts": [
                asdict(item) | {"title": titles.get(item.hash), "disputed": item.number in disputed}
                for item in sorted(shown, key=lambda item: -item.number)
            ],
            "audit": _last_audit(kept),
        }

    @retry_on_rebuild
    def proposals(
        self, /, seeds: Phrases = (), *, name: str | None = None, exclude: Phrases = (), **choices: Any
    ) -> dict[str, Any]:
        """Give the `rows` of `expand`, and any `note` on them. Nothing is saved."""
        expansion = self._expansion(seeds, name, exclude, **choices)
        return {"rows": expansion.rows.to_dicts(), "note": expansion.note}

    def keep(self, seeds: Phrases, *, exclude: Phrases = (), **choices: Any) -> str:
        """Return the name of the expansion of these seeds. If none is saved, save one with these choices."""
        self._require_seeds(seeds)
        with _naming:
            name = saved_name(self._folder, self._builds.open()[1], listed(seeds))
            if name is None:
                name = free_name(listed(seeds), {taken.casefold() for taken in saved.names(self._folder)})
                self.expand(seeds, name=name, exclude=exclude, **choices)
        return name

    @retry_on_rebuild
    def revise(
        self, name: str, *, exclude: Phrases | None = None, model: Model | None = None, width: Width | None = None
    ) -> int:
        """Save a run of an expansion, and return its number. A given choice replaces the last; all else stands."""
        spec = saved.load(self._folder, name).spec()
        spec = spec if exclude is None else replace(spec, exclude=listed(exclude))
        topic = self._topic_of(spec.revised((), (), model=model, width=width))
        runs.add_run(name, self._expanded(topic, name))
        self._graph.publish()
        return len(saved.runs_up_to(self._folder, name))

    @retry_on_rebuild
    def queue(
        self,
        seeds: Phrases = (),
        *,
        name: str | None = None,
        exclude: Phrases = (),
        order: Order = "likely",
        top: int = 1,
    ) -> dict[str, Any]:
        """Give the next `rows` to judge, and a `query` whose matches help to read them. An audit's rows are blind."""
        require_choice("order", order, get_args(Order))
        require_at_least("top", top, 1)
        if order == "audit":
            if name is None:
                raise InputError("An audit belongs to a saved expansion. Give its name.")
            sample = audit.unjudged(self._builds.open()[0], saved.load(self._folder, name))
            return {"rows": sample.select("id", "hash").head(top).to_dicts(), "query": None, "left": len(sample)}
        topic = self._topic(seeds, name, exclude)
        if order == "likely":
            rows = triage.likeliest(topic, new=False, count=top, filters=Filters())
        else:
            rows = triage.most_doubtful(topic, top)
        wanted = [*topic.focus.seeds, *topic.accepted_terms, *topic.ranking.anchors]
        shown = rows.select("id", "hash", "snippet", "why", "like", "copies")
        return {"rows": shown.to_dicts(), "query": write(either(wanted)) if wanted else None, "left": None}

    @retry_on_rebuild
    def found(
        self,
        /,
        seeds: Phrases = (),
        *,
        name: str | None = None,
        exclude: Phrases = (),
        since_run: int | None = None,
        top: int = 20,
        offset: int = 0,
        **choices: Any,
    ) -> dict[str, Any]:
        """Give a page of the found set as `hits` does, and a `query` for its marks.

        It is that of today's queries or, for `name@number`, that of a saved run.
        """
        if name is not None and "@" in name:
            run = saved.find_run(self._folder, name)
        else:
            run = runs.new_run(self._expansion(seeds, name, exclude, **choices))
        kept = Saved("", [], [], []) if name is None else saved.load(self._folder, name.partition("@")[0])
        (corpus, build), query = self._builds.open(), Operation("OR", tuple(run.queries()))
        occurrences = found_occurrences(corpus, build, kept, run, since_run=since_run)
        page = reading.page_of(corpus, build, occurrences, query, kept.in_force(), top=top, offset=offset)
        return page | {"query": write(query) if query.operands else None}

    @retry_on_rebuild
    def judged(self, name: str, *, accepted: bool, top: int = 20, offset: int = 0) -> dict[str, Any]:
        """Give a page of the documents with this verdict as `hits` does, the latest first."""
        (corpus, build), spec = self._builds.open(), saved.load(self._folder, name).spec()
        judgements = [item for item in spec.judgements if item.kind == "document" and item.accepted == accepted]
        occurrences = reading.judged_occurrences(corpus, build, judgements)
        query = either(spec.seeds) if spec.seeds else None
        page = reading.page_of(corpus, build, occurrences, query, judgements, top=top, offset=offset)
        return page | {"query": None if query is None else write(query)}

    def _among(self, corpus: Corpus, build: Build, name: str | None, among: Among) -> Mask:
        require_choice("among", among, get_args(Among))
        if name is None:
            raise InputError("`among` means some documents of a saved expansion. Give its name.")
        run = saved.find_run(self._folder, name)
        if among == "beyond":
            return ~corpus.among(run.spec.focus)
        return found_set(corpus, build, run, self._in_force(name)).is_found

    def _in_force(self, name: str | None) -> tuple[Judgement, ...]:
        return () if name is None else saved.load(self._folder, name).in_force()

    def _require_seeds(self, seeds: Phrases) -> None:
        if not seeds:
            raise InputError("Give a seed: a word or phrase that marks what you are after.")
        make_focus(self._builds.open()[1], seeds)


def _last_audit(kept: Saved) -> dict[str, Any] | None:
    """Give its `run` and `size`, and whether that run is still the one to hand over."""
    if not (audits := kept.events("audit")):
        return None
    run = audits[-1]["run"]
    stands = run == len(kept.runs) and kept.to_hand_over() == kept.runs[-1].spec.judgements
    return {"run": run, "size": len(audits[-1]["sample"]), "stands": stands}

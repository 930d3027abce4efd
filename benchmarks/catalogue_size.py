"""The subset query on 10,000 formulas beside rdflib's default store, and the memory that 100,000 take.

The formulas are random ones over the ontology's concepts, the commoner concepts far more often, each seen once.
"""

import random
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import rdflib

from harvester import Catalogue
from harvester.catalogue import Revision, Sighting, triples
from harvester.catalogue.catalogue import subset_query
from harvester.catalogue.turtle import Database
from harvester.concepts import load_ontology
from harvester.concepts.ontology import QUANTITIES
from harvester.formula.expression import Column
from harvester.formula.operations import call

CONCEPTS = [each.name for each in load_ontology().concepts.values() if each.kind in QUANTITIES]
LOADING = """
import sys, time
from harvester import Catalogue
started = time.perf_counter()
Catalogue.open(sys.argv[1]).query(["income", "loan_amount"])
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(f"{time.perf_counter() - started:.1f} s, {int(peak) >> 10} MB")
"""


def write_catalogue(path: Path, size: int) -> Path:
    chance, weights = random.Random(0), [1 / (rank + 20) for rank in range(len(CONCEPTS))]
    harvested = {}
    for number in range(size // 20):
        revision = Revision(f"https://example.invalid/{number}/project", f"{number:040}")
        header = tuple(dict.fromkeys(chance.choices(CONCEPTS, weights, k=16)))
        harvested[revision] = []
        for line in range(20):
            tree, *others = map(Column, chance.sample(header, chance.choice([1, 2, 2, 3])))
            for other in [*others, number * 20 + line + 2]:
                tree = call(chance.choice(["add", "sub", "mul", "div"]), tree, other)
            harvested[revision].append(
                Sighting(revision, "model.py", None, line, f"made_{line}", tree, headers=(header,))
            )
    Database(path).replace(harvested)
    return path


def compare(catalogue: Catalogue, default: rdflib.Graph, concepts: list[str]) -> None:
    query = subset_query(concepts)
    ways = (
        lambda: catalogue.select(query),
        lambda: list(default.query(query, initNs=triples.PREFIXES)),
        lambda: catalogue.query(concepts),
    )
    [found] = {len(way()) for way in ways}
    ours, theirs, whole = (1000 * min(timeit.repeat(way, number=1, repeat=5)) for way in ways)
    print(f"{found} answers: {ours:.1f} ms, and on rdflib's store {theirs:.0f} ms ({theirs / ours:.0f} times)")
    print(f"  {whole:.1f} ms with the answers read into objects", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_catalogue(Path(folder, "small.ttl"), 10_000)
        catalogue, default = Catalogue.open(path), rdflib.Graph().parse(path)
        for concepts in (CONCEPTS[:20], random.Random(1).sample(CONCEPTS, 20)):
            compare(catalogue, default, concepts)
        large = write_catalogue(Path(folder, "large.ttl"), 100_000)
        print(f"100,000 formulas ({large.stat().st_size >> 20} MB of Turtle) load in ", end="", flush=True)
        subprocess.run([sys.executable, "-c", LOADING, large], check=True)


if __name__ == "__main__":
    main()

import pytest

from harvester.catalogue import Revision, Sighting
from harvester.catalogue.lifting import lift
from harvester.concepts import load_ontology
from harvester.formula.expression import Column, Kind
from harvester.formula.families import family_of
from harvester.formula.operations import call

A, B, T = Column("loan_amount"), Column("income"), Column("t", Kind.TEXT)
RATIO = call("div", A, B)
FAMILIES = [
    [
        RATIO,
        call("mul", 100, RATIO),
        call("div", A, call("add", B, 1e-6)),
        call("div", call("fill", A, call("mean", A)), call("div", B, 12)),
        call("where", call("gt", B, 0), RATIO, 0),
        call("round", call("minimum", RATIO, 5), 2),
        call("div", call("sub", RATIO, call("mean", RATIO)), call("std", RATIO)),
    ],
    [call("div", B, A)],
    [call("add", A, B), call("row_sum", B, A), call("add", call("add", B, A), 1)],
    [call("add", A, call("mul", B, 12))],
    [call("log", A), call("log1p", A), call("log10", call("add", A, 1))],
    [call("mul", A, A), call("pow", A, 2)],
    [
        call("cut", A, [0, 5, 9], None, "left"),
        call("where", call("lt", A, 3), "low", call("where", call("lt", A, 7), "mid", "high")),
    ],
    [call("gt", A, 5), call("indicator", call("le", A, 9))],
    [call("maximum", call("sub", A, 40), 0)],
    [T, call("category_code", T), call("eq", call("lower", T), "yes"), call("map", T, {"a": 1})],
]


def test_variants_of_one_idea_are_one_family_and_other_ideas_are_not():
    keys = [set(map(family_of, members)) for members in FAMILIES]
    assert [len(each) for each in keys] == [1] * len(FAMILIES)
    assert len(set.union(*keys)) == len(FAMILIES)


def family(*repositories):
    """Each repository is its owner and name, the name that it gives the ratio, and its other formulas' powers."""
    sightings = []
    for line, (place, name, powers) in enumerate(repositories):
        revision = Revision(f"https://github.com/{place}")
        trees = {name: RATIO} | {f"p{power}": call("pow", A, power) for power in powers}
        sightings += [Sighting(revision, "a.py", None, line, column, tree) for column, tree in trees.items()]
    return next(each.family for each in lift(sightings, load_ontology()) if each.tree == RATIO)


@pytest.mark.parametrize(
    ("repositories", "support"),
    [
        ([("a/x", "lti", []), ("b/x", "lti", [])], 2),
        ([("a/x", "lti", []), ("A/y", "burden", [])], 1),
        ([("a/x", "lti", [2, 3, 4]), ("b/x", "lti", [2, 3, 4, 5]), ("c/x", "lti", [7, 8, 9])], 2),
    ],
)
def test_copies_and_one_owners_repositories_count_once(repositories, support):
    assert family(*repositories).support == support


def test_a_family_is_named_as_most_independent_authors_name_it():
    copies = [(f"{owner}/x", "lti", [2, 3, 4]) for owner in "abc"]
    assert family(*copies, ("d/x", "NEW_LOAN_BURDEN", []), ("e/x", "LoanBurden", [])).name == "loan_burden"
    assert family(("a/x", "f1", [])).name == "loan_amount_per_income"

"""The catalogue that ships in the package."""

from pathlib import Path

import pytest
from support import cli, cli_json, evaluate, ranged_table

from harvester import Catalogue
from harvester.catalogue import lifting, triples, turtle
from harvester.concepts import load_ontology
from harvester.files import PACKAGE
from harvester.sources.listing import read_list
from harvester.suggestions import suggest
from harvester.tables import Table


@pytest.fixture(scope="module")
def store():
    return turtle.load(PACKAGE / "catalogue/bundled.ttl")


def test_its_concepts_are_those_of_this_ontology(store):
    derived_by = triples.Reader(store).properties(triples.CATALOGUE)["derivedBy"]
    assert derived_by == [lifting.fingerprint(load_ontology())], "see 'The bundled catalogue' in docs/database.md"


def test_it_comes_from_the_listed_commits(store):
    revisions, sightings = turtle.records(store)
    listed = {(each.url, each.rev) for each in read_list(Path(__file__).parents[1] / "repos.yaml")}
    assert {(each.url, each.commit) for each in revisions} == listed
    assert len({each.revision for each in sightings}) >= 250 and len({each.tree for each in sightings}) >= 2200


def test_a_table_in_japanese_gets_its_bmi():
    table = ranged_table(身長=(1.5, 1.9), 体重=(45.0, 100.0), 年齢=(20, 80))
    found = suggest(Table(table), Catalogue.open()).best_first
    bmi = next(each for each in found if each.name == "bmi")
    assert evaluate(bmi.tree, table).tolist() == pytest.approx((table.体重 / table.身長**2).tolist())


def test_a_query_takes_synonyms_and_suggests_near_misses():
    answer = cli_json("query", "salary", "principal", "incmoe")
    assert "loan_amount / income" in [each["expression"] for each in answer["formulas"]]
    assert all(set(each["concepts"]) <= {"income", "loan_amount", "salary", "principal"} for each in answer["formulas"])
    assert "income" in answer["unknown"]["incmoe"]
    assert "coapplicant_income" in [each["concept"] for each in answer["near_misses"]]
    assert "did you mean" in cli("query", "incmoe").stderr

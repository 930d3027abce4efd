import itertools

import pytest
import rdflib
from rdflib.namespace import PROV
from support import cli_json, refusal, write_database

from harvester import Catalogue, HarvesterError
from harvester.catalogue.lifting import fingerprint
from harvester.concepts import load_ontology
from harvester.formula.expression import Column
from harvester.formula.operations import call

LOAN, INCOME, ODD = Column("LoanAmount"), Column("ApplicantIncome"), Column("o'k \"}> \\ 収入\n")
TREES = {
    "ratio": call("div", LOAN, INCOME),
    "pounds": call("mul", LOAN, 0.45359237),
    "odd": call("sub", INCOME, ODD),
    "twice": call("add", LOAN, Column("loan_amt")),
}


@pytest.fixture
def database(tmp_path):
    return write_database(tmp_path / "db.ttl", TREES)


def test_a_query_gives_exactly_the_subsets(database):
    catalogue = Catalogue.open(database)
    everything = catalogue.query()
    concepts = sorted({concept for formula in everything for concept in formula.concepts})
    for given in itertools.chain.from_iterable(itertools.combinations(concepts, size) for size in range(4)):
        assert catalogue.query(given) == [each for each in everything if set(each.concepts) <= set(given)]
    assert [each.expression for each in catalogue.query({"Loan Amt"})] == [
        "loan_amount * 0.45359237",
        "loan_amount + `loan_amount #2`",
    ]


def test_sightings_come_back_exactly(database):
    assert {
        each.column: each.tree for formula in Catalogue.open(database).query() for each in formula.sightings
    } == TREES


def test_the_file_is_plain_turtle_with_provenance_and_no_blank_nodes(database, tmp_path):
    graph = rdflib.Graph().parse(database)
    assert len(list(graph.subjects(PROV.wasDerivedFrom))) == len(TREES)
    assert not any(isinstance(term, rdflib.BNode) for triple in graph for term in triple)
    assert write_database(tmp_path / "again.ttl", dict(reversed(TREES.items()))).read_bytes() == database.read_bytes()


def test_concepts_are_derived_anew_under_another_ontology(database):
    expected = Catalogue.open(database).query({"income", "loan_amount"})
    database.write_text(
        database.read_text().replace(fingerprint(load_ontology()), "older").replace("concept:income", "concept:wage")
    )
    assert Catalogue.open(database).query({"income", "loan_amount"}) == expected


def test_writing_keeps_other_repositories_and_a_users_own_triples(database):
    with database.open("a") as file:
        file.write('<urn:mine:note> <urn:mine:says> "keep me" .\n')
    write_database(database, {"ratio": TREES["ratio"]}, url="https://example.invalid/other")
    write_database(database, {"pounds": TREES["pounds"]})
    assert sorted(each.sightings[0].column for each in Catalogue.open(database).query()) == ["pounds", "ratio"]
    assert "keep me" in database.read_text()


def test_several_databases_are_one_catalogue(database, tmp_path):
    other = write_database(tmp_path / "other.ttl", {"again": TREES["ratio"]}, url="https://example.invalid/other")
    first = cli_json("query", "income", "loan_amount", "--db", database, "--db", other)["formulas"][0]
    assert (first["expression"], len(first["sightings"])) == ("loan_amount / income", 2)


def test_sparql_of_ones_own(database):
    assert cli_json("query", "--db", database, "--sparql", "SELECT (COUNT(?f) AS ?n) { ?f a h:Formula }") == {
        "rows": [{"n": "4"}]
    }
    assert "SPARQL" in refusal("query", "--db", database, "--sparql", "DELETE WHERE { ?a ?b ?c }")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:-20], "not valid Turtle"),
        (lambda text: "<urn:a> <urn:b> <urn:c> .", "not a harvester database"),
        (lambda text: text.replace("formatVersion 1", "formatVersion 2"), "has format 2"),
        (lambda text: text.replace("div", "exec"), "is damaged"),
        (lambda text: text.replace("h:program", "h:other"), "has no 'program'"),
    ],
)
def test_a_malformed_database_is_refused_and_left_alone(database, tmp_path, damage, said):
    database.write_text(damaged := damage(database.read_text()))
    with pytest.raises(HarvesterError, match=said):
        Catalogue.open(database).query()
    assert said in refusal("harvest", tmp_path, "--db", database)
    assert database.read_text() == damaged

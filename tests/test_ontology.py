from pathlib import Path

import pyshacl
import pytest
import rdflib

from harvester import HarvesterError
from harvester.concepts import load_ontology, matcher_for
from harvester.concepts.ontology import bundled_files

SHAPES = str(Path(__file__).parents[1] / "ontology/shapes.ttl")
ONTOLOGY = load_ontology()
PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix h: <urn:harvester:term:> .\n"


def test_the_ontology_has_the_shapes_that_it_should():
    graph = rdflib.Graph()
    for path in bundled_files():
        graph.parse(path)
    conforms, _, report = pyshacl.validate(graph, shacl_graph=SHAPES)
    assert conforms, report[:3000]
    assert len(ONTOLOGY.concepts) > 500


def test_the_shapes_catch_a_careless_concept():
    graph = rdflib.Graph().parse(data=PREFIXES + '<urn:harvester:concept:x> a skos:Concept ; h:knd "money" .')
    assert not pyshacl.validate(graph, shacl_graph=SHAPES)[0]


def test_no_concept_is_broader_than_itself_or_of_another_kind_than_its_broader():
    for concept in ONTOLOGY.concepts.values():
        for broader in concept.broader:
            assert concept.name not in ONTOLOGY.served_by(broader)
            assert ONTOLOGY.concepts[broader].kind == concept.kind, concept.name


def test_every_label_finds_its_concept():
    matcher = matcher_for(ONTOLOGY)
    for concept in ONTOLOGY.concepts.values():
        for label in concept.labels:
            found = matcher.candidates(label)
            assert concept in [each.concept for each in found if each.score == found[0].score], label


def test_units_convert():
    units = ONTOLOGY.units
    pairs = [
        (212, "fahrenheit", "celsius"),
        (6, "foot", "cm"),
        (1, "acre", "square_foot"),
        (1200, "per_year", "per_month"),
    ]
    assert [units[a].convert(value, units[b]) for value, a, b in pairs] == pytest.approx([100, 182.88, 43560, 100])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<x> skos:prefLabel", "not valid Turtle"),
        ('<x> skos:prefLabel "x" ; h:kind "cash" .', "use one of"),
        ('<x> skos:prefLabel "x" ; h:unit <furlong> .', "no file defines"),
        ('<x> skos:prefLabel "x" ; h:low 1 .', "needs a number for h:high"),
        ("<x> <y> <z> .", "defines no concept"),
    ],
)
def test_a_mistake_in_ones_own_ontology_is_named(tmp_path, text, said):
    (path := tmp_path / "own.ttl").write_text(PREFIXES + text)
    with pytest.raises(HarvesterError, match=said):
        load_ontology([path])

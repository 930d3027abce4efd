"""What a column means: the SKOS ontology, and the matching of a table's columns against it."""

from harvester.concepts.matching import Match, Matcher, home_fields, matcher_for
from harvester.concepts.names import is_opaque, slug
from harvester.concepts.ontology import Concept, Ontology, Unit, load_ontology
from harvester.concepts.values import Profile

__all__ = [
    "Concept",
    "Match",
    "Matcher",
    "Ontology",
    "Profile",
    "Unit",
    "home_fields",
    "is_opaque",
    "load_ontology",
    "matcher_for",
    "slug",
]
